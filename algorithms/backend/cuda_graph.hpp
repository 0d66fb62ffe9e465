#pragma once

#include <kermes/detail/backend/platform.hpp>

#ifdef KERMES_TUNED_FOR_CUDA
#include <kermes/error.hpp>

namespace kermes::detail {

inline void check_cuda(cudaError_t status, char const* action) {
  if (status != cudaSuccess) fail("CUDA could not ", action, ": ", cudaGetErrorString(status));
}

/// While it lives, this thread's launches also become a chain of graph nodes. Capturing the stream would do the same,
/// but in every mode it makes a cudaDeviceSynchronize on another thread fail.
class GraphBuilder {
 public:
  GraphBuilder() {
    check_cuda(cudaGraphCreate(&graph_, 0), "make a graph");
    active_ = this;
  }
  GraphBuilder(GraphBuilder const&) = delete;
  GraphBuilder& operator=(GraphBuilder const&) = delete;
  ~GraphBuilder() {
    active_ = nullptr;
    cudaGraphDestroy(graph_);
  }

  static void note(cudaKernelNodeParams const& launch) {
    if (!active_) return;
    cudaGraphNode_t const before = active_->last_;
    check_cuda(
        cudaGraphAddKernelNode(&active_->last_, active_->graph_, before ? &before : nullptr, before ? 1 : 0, &launch),
        "add a kernel to a graph");
  }

  /// For any other work on the stream, which a replay would leave out.
  static void give_up() { active_ = nullptr; }

  /// Null if it gave up.
  cudaGraphExec_t instantiate() const {
    cudaGraphExec_t graph = nullptr;
    if (active_) check_cuda(cudaGraphInstantiateWithFlags(&graph, graph_, 0), "prepare a graph");
    return graph;
  }

 private:
  static inline thread_local GraphBuilder* active_ = nullptr;
  cudaGraph_t graph_ = nullptr;
  cudaGraphNode_t last_ = nullptr;
};

}  // namespace kermes::detail
#endif

namespace kermes::detail {

/// Call it before queuing work that no graph can hold. Launches around it are then not replayed.
inline void note_unrecorded_work() {
#ifdef KERMES_TUNED_FOR_CUDA
  GraphBuilder::give_up();
#endif
}

}  // namespace kermes::detail
