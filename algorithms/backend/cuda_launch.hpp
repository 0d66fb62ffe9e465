#pragma once

#include "backend/cuda_graph.hpp"

// The CUDA twins of the launches in device_launch.hpp. Kermes needs the entry points in its own hands to put them in a
// graph. They use the instance's stream and device, and tell Kokkos's tools.
namespace kermes::detail {

/// Kokkos passes a closure that is too large for a kernel's arguments through memory.
template <class Exec, class Closure>
constexpr bool launches_directly = std::is_same_v<Exec, Kokkos::Cuda> && sizeof(Closure) <= 4000;

template <int Threads>
struct CudaTeam {
  static constexpr int size = Threads;
  static constexpr bool is_host = false;
  int block, thread;

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return block; }
  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return thread; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};

template <class Body>
__global__ void run_items(Body const body, std::int64_t const count) {
  std::int64_t const step = std::int64_t(gridDim.x) * blockDim.x;
  for (std::int64_t i = std::int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += step) body(i);
}

/// `Resident` only limits the registers. The device runs as many teams at once as its own shared memory holds.
template <class Kernel, int Threads, int Resident>
__global__ __launch_bounds__(Threads, Resident) void run_teams(Kernel const kernel) {
  extern __shared__ uint4 team_scratch[];
  kernel(CudaTeam<Threads>{int(blockIdx.x), int(threadIdx.x)},
         *reinterpret_cast<typename Kernel::Scratch*>(team_scratch));
}

inline void launch_on(Kokkos::Cuda const& exec, char const* label, void* entry, std::int64_t blocks, int threads,
                      std::size_t scratch_bytes, void** arguments) {
  cudaKernelNodeParams launch = {};
  launch.func = entry;
  launch.gridDim = dim3(unsigned(blocks));
  launch.blockDim = dim3(unsigned(threads));
  launch.sharedMemBytes = unsigned(scratch_bytes);
  launch.kernelParams = arguments;

  bool const watched = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t event = 0;
  if (watched) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &event);
  check_cuda(cudaSetDevice(exec.cuda_device()), "choose the instance's device");
  check_cuda(cudaLaunchKernel(entry, launch.gridDim, launch.blockDim, arguments, scratch_bytes, exec.cuda_stream()),
             "launch a kernel");
  if (watched) Kokkos::Tools::endParallelFor(event);
  GraphBuilder::note(launch);
}

template <class Body>
void launch_items(Kokkos::Cuda const& exec, char const* label, std::int64_t count, Body body) {
  constexpr int threads = 128;
  void (*const entry)(Body, std::int64_t) = run_items<Body>;
  void* arguments[] = {&body, &count};
  launch_on(exec, label, reinterpret_cast<void*>(entry),
            min<std::int64_t>(divide_up<std::int64_t>(count, threads), INT32_MAX), threads, 0, arguments);
}

template <int Resident, class Kernel>
void launch_teams(Kokkos::Cuda const& exec, char const* label, std::int64_t count, Kernel kernel,
                  std::size_t scratch_bytes) {
  void (*const entry)(Kernel) = run_teams<Kernel, Kernel::threads, Resident>;
  void* arguments[] = {&kernel};
  launch_on(exec, label, reinterpret_cast<void*>(entry), count, Kernel::threads, scratch_bytes, arguments);
}

}  // namespace kermes::detail
