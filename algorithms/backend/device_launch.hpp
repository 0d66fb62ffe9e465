#pragma once

#include <kermes/detail/backend/caller_kernel.hpp>

#include "backend/cuda_graph.hpp"

#ifdef KERMES_TUNED_FOR_CUDA
#include "backend/cuda_launch.hpp"
#endif

// The device's side of launch.hpp.
namespace kermes::detail {

template <class Exec, class Body>
void for_each_on_device(Exec const& exec, char const* label, std::int64_t count, Body const& body) {
#ifdef KERMES_TUNED_FOR_CUDA
  if constexpr (launches_directly<Exec, Body>)
    launch_items(exec, label, count, body);
  else
#endif
  {
    note_unrecorded_work();
    run_caller_kernel(exec, label, count, body);
  }
}

template <class Exec, int Threads>
struct DeviceTeam {
  static constexpr int size = Threads;
  static constexpr bool is_host = false;
  typename Kokkos::TeamPolicy<Exec>::member_type const& member;

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return member.league_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }
};

template <class Exec, class Kernel, int Threads>
struct DeviceTeamKernel {
  Kernel kernel;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(typename Kokkos::TeamPolicy<Exec>::member_type const& member) const {
    using Scratch = typename Kernel::Scratch;
    void* scratch = member.team_scratch(0).get_shmem_aligned(1, 16);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isShared(scratch));  // or every access goes through a generic pointer
#endif
    kernel(DeviceTeam<Exec, Threads>{member}, *static_cast<Scratch*>(scratch));
  }
};

/// What one processor of the NVIDIA device that the build names holds.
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

/// A team's scratch, with what Kokkos keeps for its own reductions.
template <class Kernel>
constexpr int team_scratch_bytes = sizeof(typename Kernel::Scratch) + 8 * Kernel::threads + 64;

/// How many teams fit on such a processor, with the scratch that the driver keeps.
template <class Kernel>
constexpr int resident_teams(int threads, int scratch_bytes) {
  constexpr int team_bytes = team_scratch_bytes<Kernel> + 2048;
  return min(min(resident_threads<Kernel>, threads) / Kernel::threads, min(scratch_bytes / team_bytes, 16));
}

/// To CUDA, the second bound counts teams. Kokkos refuses a launch whose promised teams do not fit, and the card may be
/// smaller than the build's. To HIP, it would count the wavefronts of a vector unit.
template <class Kernel, int Threads>
#ifdef KOKKOS_ENABLE_CUDA
using TeamBounds = Kokkos::LaunchBounds<Threads, resident_teams<Kernel>(1024, 64 * 1024)>;
#else
using TeamBounds = Kokkos::LaunchBounds<Threads>;
#endif

/// Every device takes teams of this size.
constexpr int sure_team_threads = 256;

/// A larger team is halved until the device takes it.
template <int Threads, class Exec, class Kernel>
void launch_kokkos_teams(Exec const& exec, char const* label, int count, Kernel const& kernel,
                         std::size_t scratch_bytes) {
  DeviceTeamKernel<Exec, Kernel, Threads> const teams{kernel};
  auto const policy = [&](auto threads) {
    Kokkos::TeamPolicy<Exec, TeamBounds<Kernel, Threads>> plain(exec, count, threads);
    return without_host_wait(plain.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 32)));
  };
  if constexpr (Threads > sure_team_threads) {
    if (policy(Kokkos::AUTO).team_size_max(teams, Kokkos::ParallelForTag()) < Threads)
      return launch_kokkos_teams<Threads / 2>(exec, label, count, kernel, scratch_bytes);
  }
  Kokkos::parallel_for(label, policy(Threads), teams);
}

template <class Exec, class Kernel>
void for_each_team_on_device(Exec const& exec, char const* label, std::int64_t count, Kernel const& kernel,
                             std::size_t scratch_bytes) {
  static_assert(team_scratch_bytes<Kernel> <= 48 * 1024, "every device must have room for a team's scratch");
#ifdef KERMES_TUNED_FOR_CUDA
  if constexpr (launches_directly<Exec, Kernel>)
    launch_teams<resident_teams<Kernel>(processor_threads, processor_scratch_bytes)>(exec, label, count, kernel,
                                                                                     scratch_bytes);
  else
#endif
  {
    note_unrecorded_work();
    launch_kokkos_teams<Kernel::threads>(exec, label, int(count), kernel, scratch_bytes);
  }
}

}  // namespace kermes::detail
