#include "cli/world.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <kermes/error.hpp>
#include <thread>

#ifdef KERMES_MPI
#include <kermes/mpi.hpp>
#endif

namespace kermes::cli {
namespace {

bool has_launcher() {
  auto const names = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE"};
  return std::any_of(names.begin(), names.end(), [](char const* name) { return std::getenv(name) != nullptr; });
}

void print(std::string const& message) { std::cerr << "kermes: " + message + '\n'; }

}  // namespace

#ifdef KERMES_MPI

World::World() : launched_(has_launcher()) {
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

World::World() : launched_(has_launcher()) {}

World::~World() = default;

Communicator World::communicator(Split /*split*/) const {
  if (launched_) detail::fail("this build has no MPI; run it without a launcher, or build with -DKERMES_MPI=ON");
  return {};
}

void World::report_failure(std::string const& message) const { print(message); }

#endif

}  // namespace kermes::cli
