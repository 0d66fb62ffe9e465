#pragma once

#include <kermes/detail/backend/platform.hpp>

// CUDA's and HIP's runtimes have the same calls under two prefixes. SYCL has no current device and no streams.
#if defined(KOKKOS_ENABLE_CUDA)
#define KERMES_GPU(name) cuda##name

namespace kermes::detail {
using GpuPointerAttributes = cudaPointerAttributes;
inline int gpu_of(Kokkos::Cuda const& exec) { return exec.cuda_device(); }
}  // namespace kermes::detail
#elif defined(KOKKOS_ENABLE_HIP)
#define KERMES_GPU(name) hip##name

namespace kermes::detail {
using GpuPointerAttributes = hipPointerAttribute_t;
inline int gpu_of(Kokkos::HIP const& exec) { return exec.hip_device(); }
}  // namespace kermes::detail
#endif
