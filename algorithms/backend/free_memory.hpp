#pragma once

#include <unistd.h>

#include <limits>

#include "backend/gpu_runtime.hpp"

namespace kermes::detail {

/// The most that an allocation could get. A host grants more than it has, and fails only when that is used.
template <class Exec>
double available_bytes() {
  if constexpr (on_host<Exec>) return double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
#if defined(KERMES_GPU)
  if (std::size_t free = 0, total = 0; KERMES_GPU(MemGetInfo)(&free, &total) == KERMES_GPU(Success))
    return double(free);
#elif defined(KOKKOS_ENABLE_SYCL)
  auto const device = Kokkos::DefaultExecutionSpace().sycl_queue().get_device();
  return double(device.has(sycl::aspect::ext_intel_free_memory)
                    ? device.get_info<sycl::ext::intel::info::device::free_memory>()
                    : device.get_info<sycl::info::device::global_mem_size>());
#endif
  return std::numeric_limits<double>::max();
}

}  // namespace kermes::detail
