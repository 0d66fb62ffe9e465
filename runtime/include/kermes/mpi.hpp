#pragma once

#ifndef KERMES_MPI
#error "This Kermes was built without MPI; configure it with -DKERMES_MPI=ON"
#endif

// Kermes links only MPI's C library.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <kermes/communicator.hpp>

namespace kermes {

/// The ranks of `ranks`, on a duplicate of it that all copies of the result share. The call is collective.
/// The result may outlive `ranks`, and may be destroyed after MPI_Finalize.
Communicator communicator(MPI_Comm ranks, Split split = Split::rows);

}  // namespace kermes
