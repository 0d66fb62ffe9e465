#pragma once

#include <kermes/mpi.hpp>

namespace kermes::test {

/// All ranks of the job. It is destroyed after MPI_Finalize, as a simulation's static would be.
inline Communicator const& world() {
  static Communicator const ranks = communicator(MPI_COMM_WORLD);
  return ranks;
}

}  // namespace kermes::test
