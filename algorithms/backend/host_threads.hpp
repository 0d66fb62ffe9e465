#pragma once

#include <kermes/detail/backend/caller_kernel.hpp>

// How many threads a host kernel gets, for callers that do not own Kokkos and so cannot size its instances.
namespace kermes::detail {

/// While it lives, this thread's host kernels take `count` threads, at most those of Kokkos. They also get them where
/// Kokkos would refuse this thread. 0 leaves the choice to OpenMP's settings.
class HostThreads {
 public:
  explicit HostThreads(int count);
  HostThreads(HostThreads const&) = delete;
  HostThreads& operator=(HostThreads const&) = delete;
  ~HostThreads();

 private:
  int before_;
};

/// What a HostThreads has chosen for this thread, or else 1.
int chosen_host_threads();

/// Calls work(context, thread) for each thread, at once and without Kokkos.
void run_on_chosen_threads(void (*work)(void const*, int), void const* context);

/// Ends this thread's idle helpers. The child of a fork would otherwise wait for them for ever.
void release_host_threads();

}  // namespace kermes::detail
