#pragma once

#include <kermes/mpi.hpp>

#include "collectives/transport.hpp"

namespace kermes::detail {

/// MPI counts in int, so longer messages go in pieces of at most `piece_bytes`, a multiple of 8.
std::shared_ptr<Transport> mpi_transport(MPI_Comm ranks, std::size_t piece_bytes = std::size_t(1) << 30);

}  // namespace kermes::detail
