#pragma once

#include "binning/coded_matrix.hpp"

// The binned matrix. Its columns are the features that can split, most bins first, in groups of `features_per_group`.
namespace kermes::detail {

constexpr int features_per_group = 16;

/// Values fall in bins 0 to `bins` - 1, and a missing value in bin `bins`.
struct Column {
  std::int32_t source = -1;  // the feature among this rank's; -1 pads a group
  std::int32_t bins = 0;
  std::int64_t first_cut = 0;
  bool categorical = false;
  bool is_double = false;
};

struct FeatureGroup {
  std::int64_t first_bin;  // in a histogram
  std::int32_t bins;
  std::int32_t used_features;
};

/// One row's bins for one group.
template <class Bin>
struct alignas(16) Slice {
  Bin bin[features_per_group];
};

constexpr std::uint32_t no_column = 0xffffffff;

struct Bins {
  std::int64_t rows = 0;
  std::int32_t group_count = 0;
  Column const* columns = nullptr;
  FeatureGroup const* groups = nullptr;
  std::uint64_t const* cuts = nullptr;  // wide keys
  std::uint32_t const* float_cuts = nullptr;

  // Dense: rows by groups, in one of these.
  Slice<std::uint8_t>* narrow_slices = nullptr;
  Slice<std::uint16_t>* wide_slices = nullptr;
  // Sparse: each row's entries ascend by column, and those of no use have `no_column`.
  std::int64_t* offsets = nullptr;
  std::uint32_t* entry_columns = nullptr;
  std::uint32_t* entry_bins = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t at(std::int64_t row, std::uint32_t column) const {
    KOKKOS_ASSERT(row >= 0 && row < rows && column < std::uint32_t(group_count) * features_per_group);
    if (narrow_slices)
      return narrow_slices[row * group_count + column / features_per_group].bin[column % features_per_group];
    if (wide_slices)
      return wide_slices[row * group_count + column / features_per_group].bin[column % features_per_group];
    std::int64_t const end = offsets[row + 1];
    auto const entry = partition_point(offsets[row], end, [&](std::int64_t e) { return entry_columns[e] < column; });
    return entry < end && entry_columns[entry] == column ? entry_bins[entry] : columns[column].bins;
  }

  /// The bins of the scaled values value(0), value(1), ... A code that the column does not know counts as missing.
  template <int Count, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void find_bins(Column const column, Value const& value,
                                             std::uint32_t (&bins)[Count]) const {
    if (column.is_double) {
      for (int i = 0; i < Count; ++i) {
        double const x = value(i);
        std::uint64_t const key[] = {wide_key_of(x)};
        std::uint32_t bin[1];
        search(cuts + column.first_cut, column.bins, key, bin);
        bins[i] = is_nan(x) ? column.bins : bin[0];
      }
      return;
    }
    std::uint32_t keys[Count], found[Count];
    for (int i = 0; i < Count; ++i) keys[i] = key_of(narrow(value(i)));
    search(float_cuts + column.first_cut, column.categorical ? 0 : column.bins, keys, found);
    std::uint32_t const known = key_of(float(column.bins)) - key_of(0.0F);
    for (int i = 0; i < Count; ++i)
      bins[i] = !column.categorical              ? (keys[i] == missing_key ? column.bins : found[i])
                : keys[i] - key_of(0.0F) < known ? std::uint32_t(value_of_key(keys[i]))
                                                 : column.bins;
  }

  /// The searches go step by step together, so that their loads overlap.
  template <class Key, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void search(Key const* cuts, std::uint32_t span, Key const (&keys)[Count],
                                                 std::uint32_t (&bins)[Count]) {
    for (int i = 0; i < Count; ++i) bins[i] = 0;
    for (; span > 1; span -= span / 2)
      for (int i = 0; i < Count; ++i) bins[i] += span / 2 & (0U - (cuts[bins[i] + span / 2 - 1] <= keys[i]));
  }
};

/// Fills one group's slices of `Rows` adjacent rows. Adjacent items have adjacent rows, and so share their cuts.
template <class Bin, int Rows, class Source>
struct FillSlices {
  static constexpr int items_per_block = 64 / Rows;
  Slice<Bin>* slices;
  std::int64_t rows;
  int groups;
  Source source;

  std::int64_t items() const { return divide_up<std::int64_t>(rows, 64) * items_per_block * groups; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const first = item / items_per_block / groups * 64 + item % items_per_block * Rows;
    auto const group = int(item / items_per_block % groups);
    if (first >= rows) return;
    // A missing bin that does not fit is that of a row without weight. The last bin goes the same way.
    Slice<Bin> filled[Rows];
    for (int in_group = 0; in_group < features_per_group; ++in_group) {
      std::uint32_t bins[Rows] = {};
      source(
          group * features_per_group + in_group, [&](int i) { return min(first + i, rows - 1); }, bins);
      for (int i = 0; i < Rows; ++i) filled[i].bin[in_group] = Bin(min<std::uint32_t>(bins[i], Bin(~0U)));
    }
    for (int i = 0; i < Rows && first + i < rows; ++i) slices[(first + i) * groups + group] = filled[i];
  }
};

struct BinsOfValues {
  CodedMatrix x;
  Bins bins;

  template <class Row, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int at, Row const& row, std::uint32_t (&out)[Count]) const {
    Column const column = bins.columns[at];
    if (column.source < 0) return;
    x.with_column(column.source, [&](auto const& raw) {
      bins.find_bins(
          column, [&](int i) { return x.scaled(column.source, raw(row(i))); }, out);
    });
  }
};

struct BinsOfEntries {
  Bins sparse;

  template <class Row, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int column, Row const& row, std::uint32_t (&out)[Count]) const {
    for (int i = 0; i < Count; ++i) out[i] = sparse.at(row(i), column);
  }
};

struct BinSparseRow {
  CodedMatrix x;
  Bins bins;
  ArrayView<std::uint32_t const> column_of_source;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::int64_t const base = first_entry(x.raw, 0), end = first_entry(x.raw, row + 1);
    if (row == 0) bins.offsets[0] = 0;
    bins.offsets[row + 1] = end - base;
    for (std::int64_t entry = first_entry(x.raw, row); entry < end; ++entry) {
      int const source = x.column_of(entry_column(x.raw, entry));
      std::uint32_t const column = column_of_source[source];
      std::uint32_t bin[] = {0};
      auto const value = [&](int) { return x.scaled(source, x.stored(entry)); };
      if (column != no_column) bins.find_bins(bins.columns[column], value, bin);
      bool const is_present = column != no_column && int(bin[0]) < bins.columns[column].bins;
      bins.entry_columns[entry - base] = is_present ? column : no_column;
      bins.entry_bins[entry - base] = bin[0];
    }
  }
};

}  // namespace kermes::detail
