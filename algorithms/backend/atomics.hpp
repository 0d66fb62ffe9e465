#pragma once

#include <kermes/backend/platform.hpp>

#if defined(__CUDA_ARCH__) && !defined(KERMES_PORTABLE_KERNELS)
#define KERMES_CUDA_PASS
#endif

namespace kermes::detail {

/// Adds to a sum in global memory. Only the unsigned 64-bit add is native on every device.
KOKKOS_FORCEINLINE_FUNCTION void add_atomically(std::int64_t* sum, std::int64_t value) {
  Kokkos::atomic_add(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(value));
}

/// Adds to a counter in the team's scratch and returns its earlier value.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t team_add(Team const&, std::uint32_t* counter, std::uint32_t value) {
  if constexpr (Team::is_host) {
    *counter += value;
    return *counter - value;
  } else {
#ifdef KERMES_CUDA_PASS
    return atomicAdd(counter, value);
#else
    return Kokkos::atomic_fetch_add(counter, value);
#endif
  }
}

/// Adds to a sum in the team's scratch. Devices have only 32-bit adds there, so the carry goes separately.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void team_add(Team const& team, std::int64_t* sum, std::int64_t value) {
  if constexpr (Team::is_host) {
    *sum = std::int64_t(std::uint64_t(*sum) + std::uint64_t(value));
  } else {
    auto* halves = reinterpret_cast<std::uint32_t*>(sum);
    auto const low = std::uint32_t(value);
    bool const carry = team_add(team, halves, low) + low < low;
    team_add(team, halves + 1, std::uint32_t(std::uint64_t(value) >> 32) + carry);
  }
}

}  // namespace kermes::detail
