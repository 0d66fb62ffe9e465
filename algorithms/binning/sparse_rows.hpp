#pragma once

#include "backend/atomics.hpp"
#include "binning/bins.hpp"

// The kernels that make sparse bins.
namespace kermes::detail {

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

/// Notes the first row that has two entries for one column.
struct FindRepeats {
  Bins bins;
  ArrayView<std::int64_t> rows_from_first_bad;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (std::int64_t entry = bins.offsets[row] + 1; entry < bins.offsets[row + 1]; ++entry)
      if (bins.entry_columns[entry] == bins.entry_columns[entry - 1] && bins.entry_columns[entry] != no_column)
        raise_to(&rows_from_first_bad(0), bins.rows - row);
  }
};

/// Copies a row of sparse bins that have one band into the bands that `banded` has. Until that has room for entries,
/// it only writes their counts in the place of the offsets.
struct CutIntoBands {
  Bins whole, banded;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::int64_t entry = whole.offsets[row];
    for (int band = 0; band < banded.bands; ++band) {
      std::int64_t const first = entry;
      std::int64_t& offset = banded.band_offsets(band)[row];
      for (; entry < whole.offsets[row + 1]; ++entry) {
        std::uint32_t const column = whole.entry_columns[entry];
        if (column == no_column || banded.band_of(column) != band) break;
        if (!banded.entry_columns) continue;
        banded.entry_columns[offset + entry - first] = column;
        banded.entry_bins[offset + entry - first] = whole.entry_bins[entry];
      }
      if (!banded.entry_columns) offset = entry - first;
    }
    if (!banded.entry_columns && row == 0) banded.band_offsets(banded.bands)[0] = 0;
  }
};

}  // namespace kermes::detail
