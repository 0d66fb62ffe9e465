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

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bin_of(Column const& column, float value) const {
    if (is_nan(value)) return column.bins;
    if (column.categorical) return std::uint32_t(value);
    std::uint32_t const* const mine = cuts + column.first_cut;
    std::uint32_t const key = key_of(value);
    std::uint32_t bin = 0;
    for (std::uint32_t span = column.bins; span > 1; span -= span / 2)
      bin += mine[bin + span / 2 - 1] <= key ? span / 2 : 0;
    return bin;
  }
};

/// Fills one slice, with bin(row, column). Adjacent items are adjacent rows, which share their cuts.
template <class Bin, class BinOf>
struct FillSlices {
  static constexpr int block = 64;
  Slice<Bin>* slices;
  std::int64_t rows;
  int groups;
  BinOf bin;

  std::int64_t items() const { return divide_up<std::int64_t>(rows, block) * block * groups; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const row = item / block / groups * block + item % block;
    auto const group = int(item / block % groups);
    if (row >= rows) return;
    Slice<Bin> slice;
    for (int lane = 0; lane < lanes; ++lane) slice.bin[lane] = Bin(bin(row, group * lanes + lane));
    slices[row * groups + group] = slice;
  }
};

struct BinOfValue {
  CodedMatrix x;
  Bins bins;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator()(std::int64_t row, int at) const {
    Column const& column = bins.columns[at];
    return column.source < 0 ? 0 : bins.bin_of(column, x.at(row, column.source));
  }
};

struct BinOfEntry {
  Bins sparse;
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator()(std::int64_t row, int column) const {
    return sparse.at(row, column);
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
      float const value = x.coded(source, entry_value(x.raw, entry));
      std::uint32_t const column = is_nan(value) ? no_column : column_of_source[source];
      bins.entry_columns[entry - base] = column;
      bins.entry_bins[entry - base] = column == no_column ? 0 : bins.bin_of(bins.columns[column], value);
    }
  }
};

}  // namespace kermes::detail
