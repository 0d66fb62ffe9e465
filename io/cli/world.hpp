#pragma once

#include <kermes/communicator.hpp>

namespace kermes::cli {

/// The processes of this job. MPI can start only once in a launched shell, so it runs only for work that several
/// ranks share. Otherwise each process is alone.
class World {
 public:
  explicit World(bool shares_work);
  World(World const&) = delete;
  World& operator=(World const&) = delete;
  ~World();

  bool is_first() const { return rank_ == 0; }
  int ranks_on_this_machine() const { return local_ranks_; }
  Communicator communicator(Split split) const;

  /// Prints the message once. If the other ranks do not fail too, it ends the job rather than let them wait.
  void report_failure(std::string const& message) const;

 private:
  bool launched_ = false;
  int rank_ = 0;
  int local_ranks_ = 1;
};

}  // namespace kermes::cli
