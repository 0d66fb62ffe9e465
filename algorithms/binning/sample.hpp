#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "backend/atomics.hpp"
#include "binning/coded_matrix.hpp"
#include "objectives/targets.hpp"

// The sample that bin edges come from. Each row draws a number from its identity. A value enters its column's sample
// if the draw is below the column's limit, and several times over if its row is heavier than the mean.
namespace kermes::detail {

/// Key is std::uint32_t for columns of float32 values, and otherwise std::uint64_t.
template <class Key, class Value>
KOKKOS_FORCEINLINE_FUNCTION Key key_as(Value value) {
  if constexpr (sizeof(Key) == sizeof(float))
    return key_of(float(value));
  else
    return wide_key_of(value);
}

struct DrawRows {
  RowIds ids;
  std::int64_t first_row;
  ArrayView<std::uint32_t> draws;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    draws[row] = std::uint32_t(Random(0, 0, Purpose::bin_edges).bits(ids(first_row + row)));
  }
};

struct SampleRule {
  std::int64_t draw_limit;  // of 2^32
  std::int64_t max_copies;
};

/// The distinct values in the samples of those columns that have few. All begin at the first column of a range.
template <class Key>
struct FewValues {
  Key* keys = nullptr;                    // ascending
  std::int64_t const* offsets = nullptr;  // the room for each column's
  std::int32_t* counts = nullptr;         // -1 if the column has too many, or if its sample is all of it
  int first_column = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool has(int column) const { return counts && counts[column - first_column] >= 0; }

  KOKKOS_FORCEINLINE_FUNCTION bool lacks(int column, Key key) const {
    Key const* at = keys + offsets[column - first_column];
    int count = counts[column - first_column];
    if (count == 0) return true;
    for (; count > 1; count -= count / 2) at += at[count / 2] <= key ? count / 2 : 0;
    return *at != key;
  }
};

/// Collects the keys of each column's sample, with every value that `few` lacks. Without `keys` it only advances the
/// cursors, which counts them.
template <class Key>
struct SampleRun {
  std::uint32_t const* draws;  // null to take only what `few` lacks
  ArrayView<SampleRule const> rules;
  RowWeights weights;
  RowWeights emphases;  // the weights, or hessians
  float mean_emphasis;
  FewValues<Key> few;
  ArrayView<std::int64_t> cursors;
  Key* keys;
  std::uint32_t* rows;  // may be null
  std::int64_t room;    // a batch might come back with other values than were counted

  template <class Raw>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(CodedMatrix const& x, int column, std::int64_t first, std::int64_t end,
                                              Raw const& raw) const {
    SampleRule const rule = rules[column];
    auto const key = [&](std::int64_t row) { return key_as<Key>(x.coded(column, raw(row))); };
    bool const has_few = few.has(column);
    if (!draws && !has_few) return;
    bool const by_draw_alone = !has_few && !weights.given && !emphases.given && mean_emphasis >= 1;
    auto const copies = [&](std::int64_t row) -> std::int64_t {
      if (by_draw_alone) return draws[row] < rule.draw_limit && !is_nan(raw(row));
      if (weights(row) == 0 || is_nan(raw(row))) return 0;
      std::int64_t const drawn = draws ? copies_drawn(rule, row) : 0;
      return drawn == 0 && has_few ? few.lacks(column, key(row)) : drawn;
    };
    std::int64_t count = 0;
    for (std::int64_t row = first; row < end; ++row) count += copies(row);
    if (count == 0) return;
    std::int64_t at = fetch_add(&cursors[column], count);
    for (std::int64_t row = first; keys && row < end; ++row)
      for (std::int64_t left = copies(row); left > 0 && at < room; --left) {
        if (rows) rows[at] = std::uint32_t(row);
        keys[at++] = key(row);
      }
  }

  /// A light row counts as much as the mean, as its part of the feature's range may still need splits.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t copies_drawn(SampleRule rule, std::int64_t row) const {
    double const expected = double(rule.draw_limit) * max(double(emphases(row)) / mean_emphasis, 1.0);
    return (std::int64_t(min(expected, double(rule.max_copies << 32))) + 0xffffffff - draws[row]) >> 32;
  }
};

/// The sorted keys of some columns' samples, one segment a column.
template <class Key>
struct SortedKeys {
  ArrayView<Key const> keys;
  ArrayView<std::int64_t const> offsets;

  /// The first place from `from` on in the column's segment whose key is above `key`.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t after(std::int64_t column, std::int64_t from, Key key) const {
    std::int64_t const end = offsets[column + 1];
    if (from == end || keys[from] > key) return from;
    return partition_point(from, end, [&](std::int64_t i) { return keys[i] <= key; });
  }
};

template <class Key>
struct ListFewValues {
  SortedKeys<Key> sample;
  ArrayView<SampleRule const> rules;
  FewValues<Key> few;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t column) const {
    std::int64_t const limit = rules[few.first_column + column].draw_limit, end = sample.offsets[column + 1];
    std::int64_t at = sample.offsets[column];
    int count = 0;
    for (; at < end && count < few.offsets[column + 1] - few.offsets[column]; ++count) {
      few.keys[few.offsets[column] + count] = sample.keys[at];
      at = sample.after(column, at + 1, sample.keys[at]);
    }
    few.counts[column] = at == end && limit > 0 && limit >> 32 == 0 ? count : -1;
  }
};

}  // namespace kermes::detail
