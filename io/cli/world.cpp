#include "cli/world.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <kermes/error.hpp>
#include <string_view>
#include <thread>

#ifdef KERMES_MPI
#include <kermes/mpi.hpp>
#endif

namespace kermes::cli {
namespace {

bool has_other_ranks() {
  auto const names = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE"};
  if (std::none_of(names.begin(), names.end(), [](char const* name) { return std::getenv(name); })) return false;
  for (char const* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
    if (char const* const size = std::getenv(name)) return std::string_view(size) != "1";
  // Slurm's count is of this job only if Slurm is its launcher.
  char const* const tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  char const* const job = std::getenv("PMIX_NAMESPACE");
  return !tasks || !job || std::string_view(tasks) != "1" || std::string_view(job).substr(0, 6) != "slurm.";
}

void print(std::string const& message) { std::cerr << "kermes: " + message + '\n'; }

}  // namespace

#ifdef KERMES_MPI

World::World(bool shares_work) : launched_(shares_work && has_other_ranks()) {
  if (!launched_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &local_ranks_);
  MPI_Comm_free(&machine);
}

World::~World() {
  if (launched_) MPI_Finalize();
}

Communicator World::communicator(Split split) const {
  return launched_ ? kermes::communicator(MPI_COMM_WORLD, split) : Communicator();
}

void World::report_failure(std::string const& message) const {
  if (is_first()) print(message);
  if (!launched_) return;
  // All other traffic is on duplicates, so this barrier meets only ranks that have failed.
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  auto const deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (std::chrono::steady_clock::now() < deadline) {
    int all_failed = 0;
    MPI_Test(&barrier, &all_failed, MPI_STATUS_IGNORE);
    if (all_failed != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (!is_first()) print(detail::text("rank ", rank_, ": ", message));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

#else

World::World(bool shares_work) : launched_(shares_work && has_other_ranks()) {}

World::~World() = default;

Communicator World::communicator(Split /*split*/) const {
  if (launched_) detail::fail("this build has no MPI; run it without a launcher, or build with -DKERMES_MPI=ON");
  return {};
}

void World::report_failure(std::string const& message) const { print(message); }

#endif

}  // namespace kermes::cli
