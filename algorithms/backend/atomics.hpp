#pragma once

#include <kermes/detail/backend/platform.hpp>

#if defined(__CUDA_ARCH__) && !defined(KERMES_PORTABLE_KERNELS)
#define KERMES_CUDA_PASS
#endif

namespace kermes::detail {

/// Adds to a sum in global memory. The type matters: for `unsigned long long`, Kokkos 4 loops on compare-and-swap.
KOKKOS_FORCEINLINE_FUNCTION void add_atomically(std::int64_t* sum, std::int64_t value) {
  Kokkos::atomic_add(reinterpret_cast<std::uint64_t*>(sum), std::uint64_t(value));
}

KOKKOS_FORCEINLINE_FUNCTION std::int64_t fetch_add(std::int64_t* sum, std::int64_t value) {
  return std::int64_t(Kokkos::atomic_fetch_add(reinterpret_cast<std::uint64_t*>(sum), std::uint64_t(value)));
}

/// Keeps a maximum in global memory, comparing without sign. A look first spares most of the atomics.
KOKKOS_FORCEINLINE_FUNCTION void raise_to(std::int64_t* maximum, std::int64_t value) {
  auto* const current = reinterpret_cast<std::uint64_t*>(maximum);
  auto const offered = std::uint64_t(value);
  if (*static_cast<std::uint64_t volatile*>(current) < offered) Kokkos::atomic_fetch_max(current, offered);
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

/// Appends to a list in the team's scratch, which has one entry to spare: a host writes first and decides after.
template <class Team>
class Appender {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Appender(std::uint32_t* list, std::uint32_t& size) : list_(list), size_(size) {}

  KOKKOS_FORCEINLINE_FUNCTION void push_if(Team const& team, bool wanted, std::uint32_t value) {
    if constexpr (Team::is_host) {
      list_[own_size_] = value;
      own_size_ += wanted;
    } else if (wanted) {
      list_[team_add(team, &size_, 1)] = value;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const {
    if constexpr (Team::is_host) size_ = std::uint32_t(own_size_);
  }

 private:
  std::uint32_t* list_;
  std::uint32_t& size_;
  std::size_t own_size_ = 0;
};

}  // namespace kermes::detail
