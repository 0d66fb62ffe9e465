#include "training/binned_matrix.hpp"

#include <algorithm>

#include "backend/sort.hpp"

namespace kermes::detail {
namespace {

// A sparse matrix is held dense if that takes no more bytes than its entries would.
constexpr std::int64_t bytes_per_sparse_entry = 8;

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

}  // namespace

template <class Exec>
BinnedMatrix<Exec>::BinnedMatrix(Exec const& exec, Rows<Exec> const& rows, int max_bin) {
  ColumnSurvey const survey = survey_columns(exec, rows);
  edges_ = {exec, rows, survey, max_bin};
  std::vector<Column> usable;
  for (int c = 0; c < rows.x.columns(); ++c) {
    if (survey.present[c] == 0) continue;
    bool const categorical = rows.feature(c).categorical;
    int const bins = 1 + (categorical ? int(value_of_key(survey.extremes[c].highest())) : edges_.counts[c]);
    bool const has_missing = survey.present[c] < rows.targets.weighted_rows;
    if (bins + has_missing > 1)
      usable.push_back({rows.feature_of(c), bins, edges_.offsets[c], categorical, edges_.doubles[c] != 0});
    is_narrow_ &= bins + (has_missing || (categorical && survey.present[c] < rows.targets.global_rows)) <= 256;
  }
  bins_.rows = rows.targets.rows;
  rows.given.communicator.together([&] {
    Region const region("kermes::bin_features");
    arrange(exec, std::move(usable));
    if (rows.x.raw.form == Matrix::Form::sparse && bins_.rows > 0)
      bin_sparse(exec, rows);
    else
      fill_slices(exec, BinsOfValues{rows.x, bins_});
    wait_for(exec);
  });
}

/// A group's histogram is as long as its longest column, so columns of like length go together.
template <class Exec>
void BinnedMatrix<Exec>::arrange(Exec const& exec, std::vector<Column> columns) {
  std::stable_sort(columns.begin(), columns.end(), [](Column const& a, Column const& b) { return a.bins > b.bins; });
  for (std::size_t first = 0; first < columns.size(); first += features_per_group)
    groups_.push_back({histogram_bins(), columns[first].bins,
                       int(std::min<std::size_t>(features_per_group, columns.size() - first))});
  columns.resize(groups_.size() * features_per_group);
  columns_ = std::move(columns);
  device_columns_ = to_device(exec, "kermes::columns", columns_);
  device_groups_ = to_device(exec, "kermes::groups", groups_);
  bins_.group_count = int(groups_.size());
  bins_.columns = device_columns_.data();
  bins_.groups = device_groups_.data();
  bins_.cuts = edges_.wide_keys.data();
  bins_.float_cuts = edges_.keys.data();
}

template <class Exec>
template <class Source>
void BinnedMatrix<Exec>::fill_slices(Exec const& exec, Source const& source) {
  auto const fill_as = [&](auto*& slices) {
    using Bin = std::remove_reference_t<decltype(slices->bin[0])>;
    // One slice more, which a row reads harmlessly if there is no column at all.
    slices_ = make_array<char>(exec, "kermes::bins", (bins_.rows * bins_.group_count + 1) * sizeof *slices);
    slices = reinterpret_cast<Slice<Bin>*>(slices_.data());
    FillSlices<Bin, Tuning<Exec>::template vector_width<16>, Source> const kernel{slices, bins_.rows, bins_.group_count,
                                                                                  source};
    for_each(exec, "kermes::bin", kernel.items(), kernel);
  };
  if (is_narrow_)
    fill_as(bins_.narrow_slices);
  else
    fill_as(bins_.wide_slices);
}

template <class Exec>
void BinnedMatrix<Exec>::bin_sparse(Exec const& exec, Rows<Exec> const& rows) {
  Matrix const& x = rows.x.raw;
  std::int64_t const entries = rows.entries;
  offsets_ = make_array<std::int64_t>(exec, "kermes::entry_offsets", x.rows + 1);
  entry_columns_ = make_array<std::uint32_t>(exec, "kermes::entry_columns", entries);
  entry_bins_ = make_array<std::uint32_t>(exec, "kermes::entry_bins", entries);
  bins_.offsets = offsets_.data();
  bins_.entry_columns = entry_columns_.data();
  bins_.entry_bins = entry_bins_.data();

  std::vector<std::uint32_t> column_of_source(rows.x.columns(), no_column);
  for (std::size_t c = 0; c < columns_.size(); ++c)
    if (columns_[c].source >= 0) column_of_source[rows.column_of(columns_[c].source)] = std::uint32_t(c);
  auto const places = to_device(exec, "kermes::column_of_source", column_of_source);
  auto const repeat = to_device(exec, "kermes::first_bad_row", std::vector<std::int64_t>{0});
  Sorter<Exec> sorter;
  for_each(exec, "kermes::bin_sparse", x.rows, BinSparseRow{rows.x, bins_, places});
  sorter.sort_segments(exec, bins_.entry_columns, bins_.entry_bins, entries, bins_.offsets, x.rows);
  for_each(exec, "kermes::find_repeats", x.rows, FindRepeats{bins_, repeat});
  if (std::int64_t const from_end = to_host(exec, repeat)[0])
    fail("row ", rows.targets.first_row + x.rows - from_end, " of sparse x has two entries for one column");

  if (x.rows * std::int64_t(columns_.size()) * (is_narrow_ ? 1 : 2) > entries * bytes_per_sparse_entry) return;
  fill_slices(exec, BinsOfEntries{bins_});
  wait_for(exec);
  bins_.offsets = nullptr;
  offsets_ = {};
  entry_columns_ = entry_bins_ = {};
}

#define KERMES_INSTANTIATE(Exec) template class BinnedMatrix<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
