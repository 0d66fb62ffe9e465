#pragma once

#include <atomic>

#include "backend/device_launch.hpp"
#include "backend/host_scratch.hpp"
#include "backend/host_threads.hpp"
#include "backend/memory.hpp"
#include "backend/region.hpp"
#include "backend/tuning.hpp"
#include "backend/vector_isa.hpp"
#include "backend/views.hpp"

// Every kernel starts here, on the caller's instance, without a wait or an allocation.
namespace kermes::detail {

/// Each host thread starts on its own range of the tasks, so that it meets the same rows in its cache from launch to
/// launch. Then it helps with the others' ranges.
template <class Exec, class Task>
void for_each_host_task(Exec const& exec, char const* label, std::int64_t count, Task const& task) {
  bool const through_kokkos = can_launch_from_this_thread<Exec>();
  int const threads = through_kokkos ? exec.concurrency() : chosen_host_threads();
  if (count == 1 || (threads == 1 && !through_kokkos)) {
    for (std::int64_t i = 0; i < count; ++i) task(i);
    return;
  }
  constexpr int max_ranges = 64;
  struct alignas(64) Range {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  } ranges[max_ranges];
  int const used = min(threads, max_ranges);
  for (int r = 0; r < used; ++r) {
    ranges[r].next.store(count * r / used, std::memory_order_relaxed);
    ranges[r].end = count * (r + 1) / used;
  }
  auto const work = [&](int thread) {
    for (int step = 0; step < used; ++step) {
      Range& range = ranges[(thread + step) % used];
      while (range.next.load(std::memory_order_relaxed) < range.end)
        if (std::int64_t const i = range.next.fetch_add(1, std::memory_order_relaxed); i < range.end) task(i);
    }
  };
  if (through_kokkos)
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, threads, Kokkos::ChunkSize(1)), work);
  else
    run_on_chosen_threads([](void const* call, int thread) { (*static_cast<decltype(&work)>(call))(thread); }, &work);
}

/// Calls body(i) for each i below count. With `Vectorized`, a host runs it with its widest vectors.
template <bool Vectorized = false, class Exec, class Body>
void for_each(Exec const& exec, char const* label, std::int64_t count, Body const& body) {
  if (count <= 0) return;
  if constexpr (on_host<Exec>) {
    std::int64_t const block = max<std::int64_t>(count / (8 * exec.concurrency()), Vectorized ? 256 : 1);
    for_each_host_task(exec, label, divide_up(count, block), [&](std::int64_t task) {
      auto const run_block = [&] {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): stores cannot alias a local's pointers
        Body const local = body;
        for (std::int64_t i = task * block, end = min(i + block, count); i < end; ++i) local(i);
      };
      if constexpr (Vectorized)
        with_widest_host_vectors(run_block);
      else
        run_block();
    });
  } else {
    for_each_on_device(exec, label, count, body);
  }
}

/// A team's threads share scratch memory and barriers. On a host it has one.
struct HostTeam {
  static constexpr int size = 1;
  static constexpr bool is_host = true;
  int task;

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return task; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int rank() const { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {}
};

/// The team's threads share the calls body(i), for i from begin up to end.
template <class Team, class Index, class Body>
KOKKOS_FORCEINLINE_FUNCTION void team_for(Team const& team, Index begin, Index end, Body const& body) {
  for (Index i = begin + team.rank(); i < end; i += Team::size) body(i);
}

/// With `__restrict__` the compiler knows, as it would of a local, that a store to scratch changes nothing else.
template <class Kernel>
void run_host_team(Kernel const& kernel, int task, typename Kernel::Scratch* __restrict__ scratch) {
  kernel(HostTeam{task}, *scratch);
}

/// Runs `count` teams of a kernel: a struct with `threads`, a plain `Scratch` type (40 KiB at most on a device;
/// uninitialised) and operator()(team, scratch). A team may have fewer threads: `Team::size` tells. A device reserves
/// only the first `scratch_bytes` of the scratch.
template <class Exec, class Kernel>
void for_each_team(Exec const& exec, char const* label, std::int64_t count, Kernel const& kernel,
                   [[maybe_unused]] std::size_t scratch_bytes = sizeof(typename Kernel::Scratch)) {
  if (count <= 0) return;
  if constexpr (on_host<Exec>) {
    for_each_host_task(exec, label, count, [&](std::int64_t task) {
      using Scratch = typename Kernel::Scratch;
      if constexpr (sizeof(Scratch) <= HostScratch::max_on_stack) {
        alignas(HostScratch::alignment) Scratch scratch;
        kernel(HostTeam{int(task)}, scratch);
      } else {
        run_host_team(kernel, int(task), new (HostScratch::of_this_thread(sizeof(Scratch))) Scratch);
      }
    });
  } else {
    for_each_team_on_device(exec, label, count, kernel, scratch_bytes);
  }
}

template <class T>
struct Fill {
  T* to;
  T value;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const { to[i] = value; }
};

template <class Exec, class View>
void fill(Exec const& exec, View const& view, typename View::value_type const& value) {
  for_each(exec, "kermes::fill", std::int64_t(view.size()), Fill<typename View::value_type>{view.data(), value});
}

}  // namespace kermes::detail
