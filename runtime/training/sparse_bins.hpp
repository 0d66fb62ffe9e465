#pragma once

#include "backend/sort.hpp"
#include "binning/sparse_rows.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// Owns the entries of sparse bins.
template <class Exec>
class SparseBins {
 public:
  SparseBins() = default;

  /// Bins the rows into one band. `layout` has the columns and their cuts.
  SparseBins(Exec const& exec, Rows<Exec> const& rows, std::vector<Column> const& columns, Bins const& layout)
      : offsets_(make_array<std::int64_t>(exec, "kermes::entry_offsets", layout.rows + 1)) {
    allocate_entries(exec, rows.entries);
    std::vector<std::uint32_t> column_of_source(rows.x.columns(), no_column);
    for (std::size_t c = 0; c < columns.size(); ++c)
      if (columns[c].source >= 0) column_of_source[rows.column_of(columns[c].source)] = std::uint32_t(c);
    auto const places = to_device(exec, "kermes::column_of_source", column_of_source);
    auto const repeat = to_device(exec, "kermes::first_bad_row", std::vector<std::int64_t>{0});
    Bins const bins = within(layout);
    Sorter<Exec> sorter;
    for_each(exec, "kermes::bin_sparse", bins.rows, BinSparseRow{rows.x, bins, places});
    sorter.sort_segments(exec, bins.entry_columns, bins.entry_bins, rows.entries, bins.offsets, bins.rows);
    for_each(exec, "kermes::find_repeats", bins.rows, FindRepeats{bins, repeat});
    if (std::int64_t const from_end = to_host(exec, repeat)[0])
      fail("row ", rows.targets.first_row + bins.rows - from_end, " of sparse x has two entries for one column");
  }

  /// A copy, in the bands that the groups of `layout` name.
  SparseBins in_bands(Exec const& exec, Bins const& layout, int bands) const {
    SparseBins cut;
    cut.bands_ = bands;
    cut.offsets_ = make_array<std::int64_t>(exec, "kermes::entry_offsets", bands * layout.rows + 1);
    for_each(exec, "kermes::count_bands", layout.rows, CutIntoBands{within(layout), cut.within(layout)});
    Sorter<Exec> sorter;
    sorter.exclusive_sum(exec, cut.offsets_.data(), std::int64_t(cut.offsets_.size()));
    cut.allocate_entries(exec, std::int64_t(columns_.size()));
    for_each(exec, "kermes::cut_into_bands", layout.rows, CutIntoBands{within(layout), cut.within(layout)});
    wait_for(exec);
    return cut;
  }

  Bins within(Bins layout) const {
    layout.bands = bands_;
    layout.offsets = offsets_.data();
    layout.entry_columns = columns_.data();
    layout.entry_bins = bins_.data();
    return layout;
  }

 private:
  void allocate_entries(Exec const& exec, std::int64_t entries) {
    columns_ = make_array<std::uint32_t>(exec, "kermes::entry_columns", entries);
    bins_ = make_array<std::uint32_t>(exec, "kermes::entry_bins", entries);
  }

  int bands_ = 1;
  Array<std::int64_t, Exec> offsets_;
  Array<std::uint32_t, Exec> columns_, bins_;
};

}  // namespace kermes::detail
