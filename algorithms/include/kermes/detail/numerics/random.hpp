#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// The finaliser of SplitMix64: a bijection in which every input bit reaches every output bit.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t mix(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

enum class Purpose {
  bin_edges,
  rows,
  columns,
  ranking_pairs,
  sample_buffer,
  validity,
  audits,
  kept_rows,
  tabulate,
  dropout
};

/// Random numbers as a pure function of seed, round, purpose and identity.
class Random {
 public:
  Random() = default;
  KOKKOS_INLINE_FUNCTION Random(std::uint64_t seed, std::uint64_t round, Purpose purpose)
      : state_(mix(mix(mix(seed) + round) + std::uint64_t(purpose))) {}

  /// An independent stream for the thing with this identity.
  KOKKOS_FORCEINLINE_FUNCTION Random of(std::uint64_t identity) const { return Random(bits(identity)); }
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t bits(std::uint64_t identity) const { return mix(state_ ^ mix(identity)); }
  /// In [0, 1).
  KOKKOS_FORCEINLINE_FUNCTION double uniform(std::uint64_t identity) const {
    return double(std::int64_t(bits(identity) >> 11)) * 0x1p-53;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION explicit Random(std::uint64_t state) : state_(state) {}
  std::uint64_t state_ = 0;
};

}  // namespace kermes::detail
