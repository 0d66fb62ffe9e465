#include "training/binned_matrix.hpp"

#include <algorithm>

#include "binning/cuts.hpp"

namespace kermes::detail {
namespace {

constexpr std::int64_t sample_per_bin = 256, smallest_sample = 65536, keys_per_batch = 1 << 24;
// A sparse matrix is held dense if that takes no more bytes than its entries would.
constexpr std::int64_t bytes_per_sparse_entry = 8;

/// Notes the first row that has two entries for one column.
struct FindRepeats {
  Bins bins;
  std::int64_t* rows_from_first_bad;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (std::int64_t entry = bins.offsets[row] + 1; entry < bins.offsets[row + 1]; ++entry)
      if (bins.entry_columns[entry] == bins.entry_columns[entry - 1] && bins.entry_columns[entry] != no_column)
        raise_to(rows_from_first_bad, bins.rows - row);
  }
};

}  // namespace

template <class Exec>
BinnedMatrix<Exec>::BinnedMatrix(Exec const& exec, Rows<Exec> const& rows, int max_bin) {
  ColumnSurvey const survey = survey_columns(exec, rows);
  std::vector<Column> usable;
  for (Column const& column : find_cuts(exec, rows, survey, max_bin)) {
    int const codes = column.bins + (survey.present[column.source] < rows.targets.global_rows);
    if (column.bins > 0 && codes > 1) usable.push_back(column);
    is_narrow_ &= codes <= 256;
  }
  bins_.rows = rows.targets.rows;
  rows.given.communicator.together([&] {
    arrange(exec, std::move(usable));
    if (rows.x.raw.form == Matrix::Form::sparse && bins_.rows > 0)
      bin_sparse(exec, rows);
    else
      fill_slices(exec, BinsOfValues{rows.x, bins_});
    wait_for(exec);
  });
}

template <class Exec>
std::vector<Column> BinnedMatrix<Exec>::find_cuts(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey,
                                                  int max_bin) {
  int const count = rows.x.raw.columns;
  std::vector<std::int64_t> cut_offsets(count + 1);
  for (int c = 0; c < count; ++c) {
    // At 256 bins, missing values take one of them, so that a bin still fits a byte.
    int const bins = max_bin - (max_bin == 256 && survey.present[c] < rows.targets.global_rows);
    std::int64_t const room = std::clamp<std::int64_t>(survey.present[c], 1, bins) - 1;
    cut_offsets[c + 1] = cut_offsets[c] + (rows.feature(c).categorical ? 0 : room);
  }
  cuts_ = make_array<std::uint32_t>(exec, "kermes::cuts", cut_offsets.back());
  auto const offsets = to_device(exec, "kermes::cut_offsets", cut_offsets);
  auto const extremes = to_device(exec, "kermes::extremes", survey.extremes);
  auto const cut_counts = make_array<std::int32_t>(exec, "kermes::cut_counts", count);

  std::int64_t const sample = std::max(smallest_sample, sample_per_bin * max_bin);
  ColumnSampler<Exec> sampler(exec, rows, survey, sample);
  for (int first = 0, end = 0; first < count; first = end) {
    for (std::int64_t keys = 0; end < count && keys < keys_per_batch; ++end)
      keys += std::min(survey.present[end], sample);
    auto const& sorted = sampler.sorted(exec, {first, end}, false);
    for_each(exec, "kermes::choose_cuts", end - first,
             ChooseCuts{sorted.keys.data(), sorted.device_offsets.data(), extremes.data() + first,
                        offsets.data() + first, cuts_.data(), cut_counts.data() + first});
  }

  std::vector<std::int32_t> const found = to_host(exec, cut_counts);
  std::vector<Column> columns(count);
  for (int c = 0; c < count; ++c) {
    columns[c] = {c, 0, cut_offsets[c], rows.feature(c).categorical};
    if (survey.present[c] > 0)
      columns[c].bins = 1 + (columns[c].categorical ? int(value_of_key(survey.extremes[c].highest())) : found[c]);
  }
  return columns;
}

/// A group's histogram is as long as its longest column, so columns of like length go together.
template <class Exec>
void BinnedMatrix<Exec>::arrange(Exec const& exec, std::vector<Column> columns) {
  std::stable_sort(columns.begin(), columns.end(), [](Column const& a, Column const& b) { return a.bins > b.bins; });
  for (std::size_t first = 0; first < columns.size(); first += lanes)
    groups_.push_back(
        {histogram_bins(), columns[first].bins, int(std::min<std::size_t>(lanes, columns.size() - first))});
  columns.resize(groups_.size() * lanes);
  columns_ = std::move(columns);
  device_columns_ = to_device(exec, "kermes::columns", columns_);
  device_groups_ = to_device(exec, "kermes::groups", groups_);
  bins_.group_count = int(groups_.size());
  bins_.columns = device_columns_.data();
  bins_.groups = device_groups_.data();
  bins_.cuts = cuts_.data();
}

template <class Exec>
template <class Source>
void BinnedMatrix<Exec>::fill_slices(Exec const& exec, Source const& source) {
  auto const fill_as = [&](auto*& slices) {
    using Bin = std::remove_reference_t<decltype(slices->bin[0])>;
    // One slice more, which a row reads harmlessly if there is no column at all.
    slices_ = make_array<char>(exec, "kermes::bins", (bins_.rows * bins_.group_count + 1) * sizeof *slices);
    slices = reinterpret_cast<Slice<Bin>*>(slices_.data());
    FillSlices<Bin, on_host<Exec> ? 16 : 1, Source> const kernel{slices, bins_.rows, bins_.group_count, source};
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
  auto const offset = [&](std::int64_t row) -> std::int64_t {
    if (x.offset_type == Number::int32) return to_host(exec, static_cast<std::int32_t const*>(x.offsets) + row, 1)[0];
    return to_host(exec, static_cast<std::int64_t const*>(x.offsets) + row, 1)[0];
  };
  std::int64_t const entries = offset(x.rows) - offset(0);
  offsets_ = make_array<std::int64_t>(exec, "kermes::entry_offsets", x.rows + 1);
  entry_columns_ = make_array<std::uint32_t>(exec, "kermes::entry_columns", entries);
  entry_bins_ = make_array<std::uint32_t>(exec, "kermes::entry_bins", entries);
  bins_.offsets = offsets_.data();
  bins_.entry_columns = entry_columns_.data();
  bins_.entry_bins = entry_bins_.data();

  std::vector<std::uint32_t> column_of_source(x.columns, no_column);
  for (std::size_t c = 0; c < columns_.size(); ++c)
    if (columns_[c].source >= 0) column_of_source[columns_[c].source] = std::uint32_t(c);
  auto const places = to_device(exec, "kermes::column_of_source", column_of_source);
  auto const repeat = to_device(exec, "kermes::first_bad_row", std::vector<std::int64_t>{0});
  Sorter<Exec> sorter;
  for_each(exec, "kermes::bin_sparse", x.rows, BinSparseRow{rows.x, bins_, places.data()});
  sorter.sort_segments(exec, bins_.entry_columns, bins_.entry_bins, entries, bins_.offsets, x.rows);
  for_each(exec, "kermes::find_repeats", x.rows, FindRepeats{bins_, repeat.data()});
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
