#pragma once

#include <kermes/detail/numerics/elementary.hpp>
#include <kermes/detail/numerics/missing_markers.hpp>
#include <kermes/limits.hpp>
#include <kermes/transforms.hpp>

namespace kermes::detail {

/// A feature's range, cut into equal bins on the scale that the trees see, or nearly.
struct Axis {
  static constexpr int bits = 6;
  static constexpr int missing = 1 << bits;  // the bin after those of the range
  static constexpr int outside = missing + 1;
  static constexpr int bins = outside + 1;

  Scaling scaling;
  std::uint64_t lowest_key;
  std::uint64_t highest_key;
  double origin;
  double bins_per_unit;
  std::int32_t column;  // in the caller's row

  /// The bits of a double are a piecewise linear logarithm, which costs nothing.
  KOKKOS_FORCEINLINE_FUNCTION double coordinate(double raw) const {
    if (scaling.transform == Transform::none) return raw;
    double const x = has_sign(scaling.scale) ? scaling.offset - raw : raw - scaling.offset;
    if (scaling.transform == Transform::log) return double(max<std::int64_t>(bits_as<std::int64_t>(x), 0));
    double const knee = magnitude(scaling.scale);
    return with_sign_of(double(bits_as<std::int64_t>(magnitude(x) + knee) - bits_as<std::int64_t>(knee)), x);
  }

  KOKKOS_FORCEINLINE_FUNCTION int bin(double raw) const {
    if (wide_key_of(raw) - lowest_key > highest_key - lowest_key) return is_nan(raw) ? int(missing) : int(outside);
    return min(int((coordinate(raw) - origin) * bins_per_unit), missing - 1);
  }
};

/// Two or three features' bins, coarsened to 2^bits each.
struct Grid {
  std::int32_t features[3];  // -1 where unused
  std::int32_t bits;

  KOKKOS_FORCEINLINE_FUNCTION int axes() const { return 1 + int(features[1] >= 0) + int(features[2] >= 0); }
  KOKKOS_FORCEINLINE_FUNCTION int cells() const { return 1 << bits * axes(); }

  /// The row's cell, or -1 if it is in none.
  template <class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION int cell(BinOf const& bin_of) const {
    int index = 0;
    int any = 0;
    for (int axis = 0; axis < 3 && features[axis] >= 0; ++axis) {
      int const bin = bin_of(features[axis]);
      any |= bin;
      index |= bin >> (Axis::bits - bits) << bits * axis;
    }
    return any < Axis::missing ? index : -1;
  }
};

/// Rarities are in eighths of a bit.
constexpr int unseen_rarity = 255;

struct ValidityTables {
  std::int32_t features = 0;
  std::int32_t grid_count = 0;
  std::int32_t threshold = -1;
  Axis const* axes = nullptr;
  Grid const* grids = nullptr;
  std::uint8_t const* rarities = nullptr;  // of the bins of each axis, then of the cells of each grid
  MissingMarkers unmarked;

  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION int rarity(Row const& row) const {
    std::uint8_t bins[limits::fields];
    std::uint8_t const* table = rarities;
    int rarest = 0;
    for (int feature = 0; feature < features; ++feature, table += Axis::bins) {
      bins[feature] = std::uint8_t(axes[feature].bin(unmarked(feature, double(row[axes[feature].column]))));
      rarest = max<int>(rarest, table[bins[feature]]);
    }
    for (int g = 0; g < grid_count; table += grids[g++].cells()) {
      int const cell = grids[g].cell([&](int feature) { return bins[feature]; });
      if (cell >= 0) rarest = max<int>(rarest, table[cell]);
    }
    return rarest;
  }
};

}  // namespace kermes::detail
