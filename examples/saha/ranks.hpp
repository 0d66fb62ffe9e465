#pragma once

#include <kermes/communicator.hpp>
#include <vector>

#ifdef KERMES_MPI
#include <kermes/mpi.hpp>
#endif

// What the simulation needs of MPI. Without it there is one rank.
namespace saha {

#ifdef KERMES_MPI

class Ranks {
 public:
  Ranks(int& argc, char**& argv) {
    MPI_Init(&argc, &argv);
    all = kermes::communicator(MPI_COMM_WORLD);
  }
  Ranks(Ranks const&) = delete;
  Ranks& operator=(Ranks const&) = delete;
  ~Ranks() { MPI_Finalize(); }

  static double largest(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
  }

  /// Sends `values` to the rank `direction` away, and replaces them by those from the opposite side, if there is one.
  void shift(double* values, int count, int direction) const {
    auto const neighbour = [&](int rank) { return rank < 0 || rank >= all.size() ? MPI_PROC_NULL : rank; };
    std::vector<double> const outgoing(values, values + count);
    MPI_Sendrecv(outgoing.data(), count, MPI_DOUBLE, neighbour(all.rank() + direction), 0, values, count, MPI_DOUBLE,
                 neighbour(all.rank() - direction), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  /// All ranks' values, in rank order.
  std::vector<double> joined(std::vector<double> const& mine) const {
    int const count = int(mine.size());
    std::vector<int> counts(all.size());
    std::vector<int> starts(all.size() + 1);
    MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < all.size(); ++rank) starts[rank + 1] = starts[rank] + counts[rank];
    std::vector<double> whole(starts.back());
    MPI_Allgatherv(mine.data(), count, MPI_DOUBLE, whole.data(), counts.data(), starts.data(), MPI_DOUBLE,
                   MPI_COMM_WORLD);
    return whole;
  }

  kermes::Communicator all;
};

#else

struct Ranks {
  Ranks(int& /*argc*/, char**& /*argv*/) {}
  static double largest(double value) { return value; }
  static void shift(double* /*values*/, int /*count*/, int /*direction*/) {}
  static std::vector<double> joined(std::vector<double> const& mine) { return mine; }

  kermes::Communicator all;
};

#endif

}  // namespace saha
