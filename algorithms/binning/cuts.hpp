#pragma once

#include "binning/sample.hpp"

namespace kermes::detail {

/// A value between two others, that the upper reaches and the lower does not.
template <class Real>
KOKKOS_INLINE_FUNCTION Real midway(double below, double above) {
  auto const middle = Real(below / 2 + above / 2);
  return middle > below ? middle : Real(above);
}

/// The cuts of some columns. A cut is the lowest value of a bin; the first bin has none.
struct Cuts {
  std::int64_t const* offsets;  // the room between two is the most bins that the column may have
  std::uint64_t* wide_keys;
  std::uint32_t* keys;  // of no use for a double
  std::int32_t* counts;
  std::uint8_t* doubles;  // set already where a column must be a double
};

/// Finds a column's cuts from its sorted sample, and whether float32 would blur them.
template <class Key>
struct ChooseCuts {
  SortedKeys<Key> sample;
  Cuts cuts;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t column) const {
    std::int64_t const begin = sample.offsets[column], end = sample.offsets[column + 1];
    int const room = int(cuts.offsets[column + 1] - cuts.offsets[column]) - 1;
    std::uint64_t* const places = cuts.wide_keys + cuts.offsets[column];  // in the sample, until they become keys
    auto const& keys = sample.keys;

    // Every distinct value gets a bin if they fit.
    int count = 0;
    std::int64_t at = begin < end ? sample.after(column, begin, keys[begin]) : end;
    for (; at < end && count < room; at = sample.after(column, at + 1, keys[at])) places[count++] = at;

    // Otherwise each bin takes an equal share of what is left, and a frequent value gets a bin of its own.
    if (at < end)
      for (count = 0, at = begin; count < room;) {
        std::int64_t const target = at + max<std::int64_t>(1, (end - at) / (room + 1 - count));
        if (target >= end) break;
        std::int64_t const first_equal =
            keys[target - 1] < keys[target] ? target : sample.after(column, at, keys[target] - 1);
        at = first_equal > at ? first_equal : sample.after(column, at, keys[target]);
        if (at == end) break;
        places[count++] = at;
      }

    KOKKOS_ASSERT(count == 0 || count <= room);
    cuts.counts[column] = count;
    if (sizeof(Key) == sizeof(double) && blurs_as_float(begin, end, places, count)) cuts.doubles[column] = 1;
    for (int i = 0; i < count; ++i) {
      double const below = value_of_key(keys[places[i] - 1]), value = value_of_key(keys[places[i]]);
      // Midway, a double's cut also suits rows that come as float32.
      places[i] = wide_key_of(cuts.doubles[column] ? midway<double>(below, value) : narrow(value));
      cuts.keys[cuts.offsets[column] + i] = key_of(narrow(value));
    }
  }

  /// Whether rounding would move most of one bin into the next, or a sixteenth of all values.
  KOKKOS_INLINE_FUNCTION bool blurs_as_float(std::int64_t begin, std::int64_t end, std::uint64_t const* places,
                                             int count) const {
    auto const rounded = [&](std::int64_t at) { return narrow(value_of_key(sample.keys[at])); };
    std::int64_t all_moved = 0;
    for (int i = 0; i < count; ++i) {
      std::int64_t const first = i ? std::int64_t(places[i - 1]) : begin;
      auto const cut = std::int64_t(places[i]);
      if (rounded(cut - 1) < rounded(cut)) continue;
      std::int64_t const moved =
          cut - partition_point(first, cut, [&](std::int64_t at) { return rounded(at) < rounded(cut); });
      if (2 * moved > cut - first) return true;
      all_moved += moved;
    }
    return 16 * all_moved > end - begin;
  }
};

}  // namespace kermes::detail
