#pragma once

#include <unistd.h>

#include <kermes/detail/backend/platform.hpp>
#include <limits>

namespace kermes::detail {

/// The most that an allocation could get. A host grants more than it has, and fails only when that is used.
template <class Exec>
double available_bytes() {
  if constexpr (on_host<Exec>) return double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
#ifdef KOKKOS_ENABLE_CUDA
  if (std::size_t free = 0, total = 0; cudaMemGetInfo(&free, &total) == cudaSuccess) return double(free);
#endif
  return std::numeric_limits<double>::max();
}

}  // namespace kermes::detail
