#pragma once

#include <cstdint>

#include "backend/atomics.hpp"
#include "binning/coded_matrix.hpp"
#include "objectives/targets.hpp"

namespace kermes::detail {

struct Interval {
  double low, high;
};

/// The extremes of some values, as maxima that start at 0. A key loses its last bit, so as to be positive.
struct ValueRange {
  std::int64_t highest_key, lowest_key_inverted;

  KOKKOS_INLINE_FUNCTION void widen(double value) {
    auto const key = std::int64_t(wide_key_of(value) / 2);
    raise_to(&highest_key, key);
    raise_to(&lowest_key_inverted, INT64_MAX - key);
  }

  KOKKOS_INLINE_FUNCTION double lowest() const {
    return highest_key ? value_of_key(2 * std::uint64_t(INT64_MAX - lowest_key_inverted)) : 0;
  }
  KOKKOS_INLINE_FUNCTION double highest() const {
    return highest_key ? value_of_key(2 * std::uint64_t(highest_key)) : 0;
  }
  KOKKOS_INLINE_FUNCTION double middle() const { return lowest() / 2 + highest() / 2; }

  /// 0 for values so close that a constant and a slope, in doubles, could not tell them apart.
  KOKKOS_INLINE_FUNCTION double inverse_radius() const {
    double const radius = highest() / 2 - lowest() / 2;
    return radius > max(0x1p-42 * magnitude(middle()), 1e-250) ? 1 / radius : 0;
  }
};

/// Finds the ranges of some features over the rows that have weight.
struct WidenFeatureRanges {
  CodedMatrix x;
  RowWeights weights;
  ArrayView<std::int32_t const> features;
  int count;
  ArrayView<ValueRange> ranges;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    double const value = x.at(at / count, features[at % count]);
    if (is_finite(value) && weights(at / count) > 0) ranges[at % count].widen(value);
  }
};

}  // namespace kermes::detail
