#pragma once

#include <kermes/numerics/random.hpp>
#include <kermes/targets.hpp>

#include "binning/survey.hpp"

namespace kermes::detail {

struct DrawRows {
  RowIds ids;
  std::uint32_t* draws;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    draws[row] = std::uint32_t(Random(0, 0, Purpose::bin_edges).bits(ids(row)));
  }
};

/// Collects the keys of each column's sample: the values in rows whose draw is below the column's limit.
/// Without `keys` it only advances the cursors, which counts them.
struct SampleRun {
  std::uint32_t const* draws;
  std::int64_t const* draw_limits;
  std::int64_t* cursors;
  std::uint32_t* keys;
  std::uint32_t* rows;  // may be null

  template <class Raw>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(CodedMatrix const& x, int column, std::int64_t first, std::int64_t end,
                                              Raw const& raw) const {
    std::int64_t const limit = draw_limits[column];
    auto const sampled = [&](std::int64_t row) { return draws[row] < limit && !is_nan(raw(row)); };
    std::int64_t count = 0;
    for (std::int64_t row = first; row < end; ++row) count += sampled(row);
    if (count == 0) return;
    std::int64_t at = fetch_add(&cursors[column], count);
    for (std::int64_t row = first; keys && row < end; ++row) {
      if (!sampled(row)) continue;
      if (rows) rows[at] = std::uint32_t(row);
      keys[at++] = key_of(x.coded(column, raw(row)));
    }
  }
};

/// Finds a column's cuts from its sorted sample. A cut is the first value of a bin; the lowest bin has none.
struct ChooseCuts {
  std::uint32_t const* keys;
  std::int64_t const* offsets;
  // The rest begin at the first sampled column.
  Extremes const* extremes;
  std::int64_t const* cut_offsets;  // the room between two is the most cuts that the column may have
  std::uint32_t* cuts;
  std::int32_t* cut_counts;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t column) const {
    std::int64_t const begin = offsets[column], end = offsets[column + 1];
    auto const room = int(cut_offsets[column + 1] - cut_offsets[column]);
    std::uint32_t* const mine = cuts + cut_offsets[column];
    auto const after = [&](std::int64_t from, std::uint32_t key) {
      if (from == end || keys[from] > key) return from;
      return partition_point(from, end, [&](std::int64_t i) { return keys[i] <= key; });
    };

    // Every distinct value gets a bin if they fit, with the extremes that the sample may have missed.
    int count = 0;
    std::int64_t at = after(begin, extremes[column].lowest());
    for (; at < end && count < room; at = after(at + 1, keys[at])) mine[count++] = keys[at];
    if (at == end) {
      std::uint32_t const last = count ? mine[count - 1] : extremes[column].lowest();
      if (count < room && extremes[column].highest() > last) mine[count++] = extremes[column].highest();
      cut_counts[column] = count;
      return;
    }

    // Otherwise each bin takes an equal share of what is left, and a frequent value gets a bin of its own.
    for (count = 0, at = begin; count < room;) {
      std::int64_t const target = at + greatest<std::int64_t>(1, (end - at) / (room + 1 - count));
      if (target >= end) break;
      std::int64_t const first_equal = keys[target - 1] < keys[target] ? target : after(at, keys[target] - 1);
      at = first_equal > at ? first_equal : after(at, keys[target]);
      if (at == end) break;
      mine[count++] = keys[at];
    }
    cut_counts[column] = count;
  }
};

}  // namespace kermes::detail
