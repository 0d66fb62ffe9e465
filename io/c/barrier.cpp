#include "c/barrier.hpp"

#include <cstdio>

#ifdef KERMES_MPI
#include <kermes/mpi.hpp>
#endif

namespace kermes::detail {
namespace {

thread_local char last_error[1024] = "";

Communicator communicator_from_fortran([[maybe_unused]] int handle) {
#ifdef KERMES_MPI
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  if (!started || stopped) fail("MPI is not running; make ranks between MPI_Init and MPI_Finalize");
  return communicator(MPI_Comm_f2c(handle));
#else
  fail("this Kermes was built without MPI; configure it with -DKERMES_MPI=ON");
#endif
}

}  // namespace

kermes_status failed(char const* message) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return KERMES_FAILED;
}

}  // namespace kermes::detail

using namespace kermes::detail;

char const* kermes_last_error() { return last_error; }

kermes_status kermes_ranks_from_fortran(int communicator, kermes_ranks** ranks) {
  return guarded([&] {
    required(ranks, "ranks");
    *ranks = new kermes_ranks{communicator_from_fortran(communicator)};
  });
}

void kermes_ranks_free(kermes_ranks* ranks) { delete ranks; }
