#pragma once

#include <memory>

#include "backend/cuda_graph.hpp"

namespace kermes::detail {

/// Queues a run of launches that is the same each time. A backend that can replays it as one launch.
template <class Exec>
class LaunchGraph {
 public:
  /// `launch` neither waits nor allocates, and launches the same for the same `key`. A replay does not call it.
  template <class Launch>
  void run(Exec const& /*exec*/, void const* /*key*/, Launch const& launch) {
    launch();
  }
};

#ifdef KERMES_TUNED_FOR_CUDA
template <>
class LaunchGraph<Kokkos::Cuda> {
 public:
  template <class Launch>
  void run(Kokkos::Cuda const& exec, void const* key, Launch const& launch) {
    // A profiler wants to see each launch.
    if (key != key_ || Kokkos::Tools::profileLibraryLoaded()) {
      *this = {};
      key_ = key;
      return launch();
    }
    if (graph_) {
      check_cuda(cudaSetDevice(exec.cuda_device()), "choose the instance's device");
      return check_cuda(cudaGraphLaunch(graph_.get(), exec.cuda_stream()), "replay a tree's kernels");
    }
    if (tried_) return launch();
    tried_ = true;
    GraphBuilder builder;
    launch();
    if (cudaGraphExec_t const graph = builder.instantiate()) graph_.reset(graph, cudaGraphExecDestroy);
  }

 private:
  void const* key_ = nullptr;
  bool tried_ = false;
  std::shared_ptr<CUgraphExec_st> graph_;
};
#endif

}  // namespace kermes::detail
