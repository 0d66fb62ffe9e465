#pragma once

#include <atomic>
#include <kermes/backend/memory.hpp>
#include <kermes/backend/vector_isa.hpp>

// Every kernel starts here, on the caller's instance, without a wait or an allocation.
namespace kermes::detail {

// A thread that Kokkos would refuse works alone. Kokkos 5 aborts inside the caller's parallel region unless nesting
// is on, and Kokkos 3 takes OpenMP work only from the thread that initialised it.
template <class Exec>
bool can_launch_from_this_thread() {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
    if (omp_get_level() > (omp_get_max_active_levels() > 1 ? 1 : 0)) return false;
#if KOKKOS_VERSION < 30700
    return Kokkos::Impl::t_openmp_instance != nullptr;
#endif
  }
#endif
  return true;
}

// The hint keeps a large closure out of constant memory, whose reuse makes the host wait.
template <class Policy>
auto without_host_wait(Policy const& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Each host thread starts on its own range of the tasks, so that it meets the same rows in its cache from launch to
/// launch. Then it helps with the others' ranges.
template <class Exec, class Task>
void for_each_host_task(Exec const& exec, char const* label, std::int64_t count, Task const& task) {
  if (count == 1 || !can_launch_from_this_thread<Exec>()) {
    for (std::int64_t i = 0; i < count; ++i) task(i);
    return;
  }
  constexpr int most_ranges = 64;
  struct alignas(64) Range {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  } ranges[most_ranges];
  int const threads = exec.concurrency(), used = least(threads, most_ranges);
  for (int r = 0; r < used; ++r) {
    ranges[r].next.store(count * r / used, std::memory_order_relaxed);
    ranges[r].end = count * (r + 1) / used;
  }
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, threads, Kokkos::ChunkSize(1)), [&](int thread) {
    for (int step = 0; step < used; ++step) {
      Range& range = ranges[(thread + step) % used];
      while (range.next.load(std::memory_order_relaxed) < range.end)
        if (std::int64_t const i = range.next.fetch_add(1, std::memory_order_relaxed); i < range.end) task(i);
    }
  });
}

/// Calls body(i) for each i below count. With `Vectorized`, a host runs it with its widest vectors.
template <bool Vectorized = false, class Exec, class Body>
void for_each(Exec const& exec, char const* label, std::int64_t count, Body const& body) {
  if (count <= 0) return;
  if constexpr (on_host<Exec>) {
    std::int64_t const block = greatest<std::int64_t>(count / (8 * exec.concurrency()), Vectorized ? 256 : 1);
    for_each_host_task(exec, label, divide_up(count, block), [&](std::int64_t task) {
      auto const run_block = [&] {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): stores cannot alias a local's pointers
        Body const local = body;
        for (std::int64_t i = task * block, end = least(i + block, count); i < end; ++i) local(i);
      };
      if constexpr (Vectorized)
        with_widest_host_vectors(run_block);
      else
        run_block();
    });
  } else {
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for(label, without_host_wait(Policy(exec, 0, count)), body);
  }
}

/// Threads that share scratch memory and barriers: `DeviceThreads` on a device, one on a host.
template <class Exec, int DeviceThreads, bool OnHost = on_host<Exec>>
struct Team {
  static constexpr int size = DeviceThreads;
  static constexpr bool is_host = false;
  typename Kokkos::TeamPolicy<Exec>::member_type const& member;

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return member.league_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }
};

template <class Exec, int DeviceThreads>
struct Team<Exec, DeviceThreads, true> {
  static constexpr int size = 1;
  static constexpr bool is_host = true;
  int task;

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return task; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int rank() const { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {}
};

/// The team's threads share the calls body(i), for i from begin up to end.
template <class Team, class Index, class Body>
KOKKOS_FORCEINLINE_FUNCTION void share(Team const& team, Index begin, Index end, Body const& body) {
  for (Index i = begin + team.rank(); i < end; i += Team::size) body(i);
}

template <class Exec, class Kernel>
struct DeviceTeamKernel {
  Kernel kernel;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(typename Kokkos::TeamPolicy<Exec>::member_type const& member) const {
    using Scratch = typename Kernel::Scratch;
    void* scratch = member.team_scratch(0).get_shmem_aligned(1, 16);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isShared(scratch));  // or every access goes through a generic pointer
#endif
    kernel(Team<Exec, Kernel::threads>{member}, *static_cast<Scratch*>(scratch));
  }
};

/// What one processor of the device holds at least.
#if defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100)
constexpr int processor_threads = 2048, processor_scratch_bytes = 227 * 1024;
#elif defined(KOKKOS_ARCH_AMPERE80)
constexpr int processor_threads = 2048, processor_scratch_bytes = 163 * 1024;
#else
constexpr int processor_threads = 1024, processor_scratch_bytes = 64 * 1024;
#endif

/// How many of a kernel's threads should fit on one processor of a device, which limits their registers.
template <class Kernel, class = void>
inline constexpr int resident_threads = 1024;
template <class Kernel>
inline constexpr int resident_threads<Kernel, std::void_t<decltype(Kernel::resident_threads)>> =
    Kernel::resident_threads;

/// Runs `count` teams of a kernel: a struct with `threads`, a plain `Scratch` type (40 KiB at most on a device;
/// uninitialised) and operator()(team, scratch). A device reserves only the first `scratch_bytes` of the scratch.
template <class Exec, class Kernel>
void for_each_team(Exec const& exec, char const* label, std::int64_t count, Kernel const& kernel,
                   [[maybe_unused]] std::size_t scratch_bytes = sizeof(typename Kernel::Scratch)) {
  if (count <= 0) return;
  if constexpr (on_host<Exec>) {
    for_each_host_task(exec, label, count, [&](std::int64_t task) {
      alignas(64) typename Kernel::Scratch scratch;
      kernel(Team<Exec, Kernel::threads>{int(task)}, scratch);
    });
  } else {
    // Kokkos refuses a launch whose promised teams do not fit, with the scratch that it and the driver keep.
    constexpr int team_bytes = sizeof(typename Kernel::Scratch) + 8 * Kernel::threads + 2048;
    constexpr int resident_teams = least(least(resident_threads<Kernel>, processor_threads) / Kernel::threads,
                                         least(processor_scratch_bytes / team_bytes, 16));
    Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Kernel::threads, resident_teams>> policy(exec, int(count),
                                                                                           Kernel::threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 32));
    Kokkos::parallel_for(label, without_host_wait(policy), DeviceTeamKernel<Exec, Kernel>{kernel});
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
