#pragma once

#include "binning/coded_matrix.hpp"

// The binned matrix. Its columns are the features that can split, most bins first, in groups of `lanes`.
namespace kermes::detail {

constexpr int lanes = 16;

/// Values fall in bins 0 to `bins` - 1, and a missing value in bin `bins`.
struct Column {
  std::int32_t source = -1;  // the caller's column on this rank; -1 pads a group
  std::int32_t bins = 0;
  std::int64_t first_cut = 0;
  bool categorical = false;
};

struct Group {
  std::int64_t first_bin;  // in a histogram
  std::int32_t bins;
  std::int32_t used_lanes;
};

/// One row's bins for one group.
template <class Bin>
struct alignas(16) Slice {
  Bin bin[lanes];
};

constexpr std::uint32_t no_column = 0xffffffff;

struct Bins {
  std::int64_t rows = 0;
  std::int32_t group_count = 0;
  Column const* columns = nullptr;
  Group const* groups = nullptr;
  std::uint32_t const* cuts = nullptr;

  // Dense: rows by groups, in one of these.
  Slice<std::uint8_t>* narrow_slices = nullptr;
  Slice<std::uint16_t>* wide_slices = nullptr;
  // Sparse: each row's entries ascend by column, and those of no use have `no_column`.
  std::int64_t* offsets = nullptr;
  std::uint32_t* entry_columns = nullptr;
  std::uint32_t* entry_bins = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t at(std::int64_t row, std::uint32_t column) const {
    if (narrow_slices) return narrow_slices[row * group_count + column / lanes].bin[column % lanes];
    if (wide_slices) return wide_slices[row * group_count + column / lanes].bin[column % lanes];
    std::int64_t const end = offsets[row + 1];
    auto const entry = partition_point(offsets[row], end, [&](std::int64_t e) { return entry_columns[e] < column; });
    return entry < end && entry_columns[entry] == column ? entry_bins[entry] : columns[column].bins;
  }

  /// Replaces keys by their bins. The searches go step by step together, so that their loads overlap.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void find_bins(Column const column, std::uint32_t (&keys)[Count]) const {
    std::uint32_t const* const mine = cuts + column.first_cut;
    std::uint32_t bins[Count] = {};
    for (std::uint32_t span = column.categorical ? 0 : column.bins; span > 1; span -= span / 2)
      for (int i = 0; i < Count; ++i) bins[i] += span / 2 & (0U - (mine[bins[i] + span / 2 - 1] <= keys[i]));
    for (int i = 0; i < Count; ++i)
      keys[i] = keys[i] == missing_key ? column.bins
                : column.categorical   ? std::uint32_t(value_of_key(keys[i]))
                                       : bins[i];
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
    Slice<Bin> filled[Rows];
    for (int lane = 0; lane < lanes; ++lane) {
      std::uint32_t bins[Rows] = {};
      source(
          group * lanes + lane, [&](int i) { return least(first + i, rows - 1); }, bins);
      for (int i = 0; i < Rows; ++i) filled[i].bin[lane] = Bin(bins[i]);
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
      for (int i = 0; i < Count; ++i) out[i] = key_of(x.coded(column.source, raw(row(i))));
    });
    bins.find_bins(column, out);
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
  std::uint32_t const* column_of_source;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::int64_t const base = first_entry(x.raw, 0), end = first_entry(x.raw, row + 1);
    if (row == 0) bins.offsets[0] = 0;
    bins.offsets[row + 1] = end - base;
    for (std::int64_t entry = first_entry(x.raw, row); entry < end; ++entry) {
      auto const source = int(entry_column(x.raw, entry));
      std::uint32_t key[] = {key_of(x.coded(source, entry_value(x.raw, entry)))};
      std::uint32_t const column = key[0] == missing_key ? no_column : column_of_source[source];
      if (column != no_column) bins.find_bins(bins.columns[column], key);
      bins.entry_columns[entry - base] = column;
      bins.entry_bins[entry - base] = key[0];
    }
  }
};

}  // namespace kermes::detail
