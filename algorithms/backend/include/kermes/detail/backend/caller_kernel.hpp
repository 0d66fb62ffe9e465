#pragma once

#include <kermes/detail/backend/platform.hpp>

// Launching a kernel that holds the caller's code, and so is compiled in the caller's program.
namespace kermes::detail {

/// False where Kokkos would refuse this thread, which then works alone.
template <class Exec>
bool can_launch_from_this_thread();

/// The hint keeps a large closure out of constant memory, whose reuse makes the host wait.
template <class Policy>
auto without_host_wait(Policy const& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Exec, class Body>
void run_caller_kernel(Exec const& exec, char const* label, std::int64_t count, Body const& body) {
  if constexpr (on_host<Exec>) {
    if (!can_launch_from_this_thread<Exec>()) {
      for (std::int64_t i = 0; i < count; ++i) body(i);
      return;
    }
  }
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, without_host_wait(Policy(exec, 0, count)), body);
}

}  // namespace kermes::detail
