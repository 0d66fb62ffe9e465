#pragma once

#include "binning/coded_matrix.hpp"

// The binned matrix. Its columns are the features that can split, most bins first, in groups of `features_per_group`.
// The wide groups, whose bins take two bytes, come before the narrow ones.
namespace kermes::detail {

constexpr int features_per_group = 16;

/// Values fall in bins 0 to `bins` - 1, and a missing value in bin `bins`.
struct Column {
  std::int32_t source = -1;  // the feature among this rank's; -1 pads a group
  std::int32_t bins = 0;
  std::int64_t first_cut = 0;
  bool categorical = false;
  bool is_double = false;
  bool is_wide = false;
  std::uint8_t bits = 0;    // that its highest bin needs
  std::int32_t stored = 0;  // its place in the whole binned matrix, of which a tree may see only a sample
};

struct FeatureGroup {
  std::int64_t first_bin;  // in a histogram
  std::int32_t bins;
  std::int16_t used_features;
  std::int16_t band;
};

/// One row's bins for some adjacent columns.
template <class Bin, int Columns = features_per_group>
struct alignas(min<std::size_t>(16, sizeof(Bin) * Columns)) Slice {
  Bin bin[Columns];
};

constexpr std::uint32_t no_column = 0xffffffff;

/// Dense bins, row by row or byte by byte. A wide bin has its low byte first.
struct DenseBins {
  std::uint8_t* bytes = nullptr;
  std::size_t row_stride = 0, byte_stride = 0;
  std::uint32_t wide_columns = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::uint8_t* address(std::int64_t row, std::uint32_t column) const {
    return bytes + row * row_stride + (column + min(column, wide_columns)) * byte_stride;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t at(std::int64_t row, std::uint32_t column) const {
    std::uint8_t const* const low = address(row, column);
    std::size_t const wide = std::size_t(0) - (column < wide_columns);
    return *low | (low[byte_stride & wide] & std::uint32_t(wide)) << 8;
  }
};

struct Bins {
  std::int64_t rows = 0;
  std::int32_t group_count = 0;
  Column const* columns = nullptr;
  FeatureGroup const* groups = nullptr;
  std::uint64_t const* cuts = nullptr;  // wide keys
  std::uint32_t const* float_cuts = nullptr;

  // Dense. Histograms read whole rows. Routing reads one bin of each row, from a copy by columns if there is one.
  DenseBins by_row, by_column;
  // Sparse: a band is the rows' entries in some adjacent groups. They ascend by column; useless ones have `no_column`.
  std::int32_t bands = 1;
  std::int64_t* offsets = nullptr;  // (band, row), and one more
  std::uint32_t* entry_columns = nullptr;
  std::uint32_t* entry_bins = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION DenseBins const& for_single_bins() const { return by_column.bytes ? by_column : by_row; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t* band_offsets(int band) const { return offsets + band * rows; }
  KOKKOS_FORCEINLINE_FUNCTION int band_of(std::uint32_t column) const {
    return bands > 1 ? groups[column / features_per_group].band : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t at(std::int64_t row, std::uint32_t column) const {
    KOKKOS_ASSERT(row >= 0 && row < rows && column < std::uint32_t(group_count) * features_per_group);
    if (by_row.bytes) return for_single_bins().at(row, column);
    std::int64_t const* const starts = band_offsets(band_of(column));
    std::int64_t const end = starts[row + 1];
    auto const entry = partition_point(starts[row], end, [&](std::int64_t e) { return entry_columns[e] < column; });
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

}  // namespace kermes::detail
