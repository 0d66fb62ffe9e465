#pragma once

#include <kermes/backend/platform.hpp>
#include <kermes/error.hpp>
#include <memory>

namespace kermes::detail {

/// Queues a run of launches that is the same each time. A backend that can replays it as one launch.
template <class Exec>
class Recording {
 public:
  /// `launch` neither waits nor allocates, and launches the same for the same `key`. A replay does not call it.
  template <class Launch>
  void run(Exec const& /*exec*/, void const* /*key*/, Launch const& launch) {
    launch();
  }
};

#if defined(KOKKOS_ENABLE_CUDA) && !defined(KERMES_PORTABLE_KERNELS)
template <>
class Recording<Kokkos::Cuda> {
 public:
  template <class Launch>
  void run(Kokkos::Cuda const& exec, void const* key, Launch const& launch) {
    cudaStream_t const stream = exec.cuda_stream();
    // A profiler wants to see each launch, and the legacy stream cannot be captured.
    if (key != key_ || Kokkos::Tools::profileLibraryLoaded() || !stream || stream == cudaStreamLegacy) {
      key_ = key;
      graph_.reset();
      return launch();
    }
    if (!graph_) capture(stream, launch);
    check(cudaGraphLaunch(graph_.get(), stream));
  }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) fail("CUDA could not replay a tree's kernels: ", cudaGetErrorString(status));
  }

  template <class Launch>
  void capture(cudaStream_t stream, Launch const& launch) {
    cudaGraph_t captured = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    try {
      launch();
    } catch (...) {
      if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
      throw;
    }
    check(cudaStreamEndCapture(stream, &captured));
    cudaGraphExec_t graph = nullptr;
    cudaError_t const status = cudaGraphInstantiateWithFlags(&graph, captured, 0);
    cudaGraphDestroy(captured);
    check(status);
    graph_.reset(graph, cudaGraphExecDestroy);
  }

  void const* key_ = nullptr;
  std::shared_ptr<CUgraphExec_st> graph_;
};
#endif

}  // namespace kermes::detail
