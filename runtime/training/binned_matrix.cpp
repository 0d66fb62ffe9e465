#include "training/binned_matrix.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/shapes.hpp"
#include "binning/fill_bins.hpp"

namespace kermes::detail {
namespace {

// A sparse matrix is held dense if that takes no more bytes than its entries would.
constexpr std::int64_t bytes_per_sparse_entry = 8;

std::uint8_t bits_for(int highest) { return highest > 0 ? bits_for(highest / 2) + 1 : 0; }

RowBits row_bits(std::vector<Column> const& columns, std::size_t wide_columns) {
  RowBits bits;
  for (std::size_t c = 0; c < columns.size(); ++c)
    for (int below = 0; below < (c < wide_columns ? 16 : 8); below += 8)
      bits.push_back(std::uint8_t(std::clamp(columns[c].bits - below, 0, 8)));
  return bits;
}

/// Gives the bands like shares of the groups' work. Returns how many there are, at most `wanted`.
int assign_bands(std::vector<FeatureGroup>& groups, std::vector<double> const& work, int wanted) {
  double const all = std::accumulate(work.begin(), work.end(), 0.0);
  double before = 0;
  int bands = 0, last = -1;
  for (std::size_t group = 0; group < groups.size(); before += work[group++]) {
    auto const place = int((before + work[group] / 2) / all * wanted);
    bands += std::exchange(last, place) != place;
    groups[group].band = std::int16_t(bands - 1);
  }
  return bands;
}

}  // namespace

template <class Exec>
BinnedMatrix<Exec>::BinnedMatrix(Exec const& exec, Rows<Exec> const& rows, int max_bin, std::int64_t coming_bytes) {
  ColumnSurvey const survey = survey_columns(exec, rows);
  edges_ = {exec, rows, survey, max_bin};
  std::vector<Column> usable;
  for (int c = 0; c < rows.x.columns(); ++c) {
    if (survey.present[c] == 0) continue;
    bool const categorical = rows.feature(c).categorical;
    int const bins = 1 + (categorical ? int(value_of_key(survey.extremes[c].highest())) : edges_.counts[c]);
    bool const has_missing = survey.present[c] < rows.targets.weighted_rows;
    bool const is_wide = bins + (has_missing || (categorical && survey.present[c] < rows.targets.global_rows)) > 256;
    // A row without weight may be missing too.
    std::uint8_t const bits = bits_for(bins - (survey.present[c] == rows.targets.global_rows));
    if (bins + has_missing > 1)
      usable.push_back(
          {rows.feature_of(c), bins, edges_.offsets[c], categorical, edges_.doubles[c] != 0, is_wide, bits});
  }
  bins_.rows = rows.targets.rows;
  rows.given.communicator.together([&] {
    Region const region("kermes::bin_features");
    arrange(exec, std::move(usable));
    if (rows.x.raw.form == Matrix::Form::sparse && bins_.rows > 0) return bin_sparse(exec, rows, survey, coming_bytes);
    make_dense(exec, rows, coming_bytes);
    rows.for_each_batch(exec, rows.x, [&](CodedMatrix const& x, std::int64_t first) {
      fill_rows(exec, first, first + x.raw.rows, [&](std::int64_t row) { return BinsOfValues{x, row - first, bins_}; });
    });
    wait_for(exec);
  });
}

/// A group's histogram is as long as its longest column, so columns of like length go together.
template <class Exec>
void BinnedMatrix<Exec>::arrange(Exec const& exec, std::vector<Column> columns) {
  std::stable_sort(columns.begin(), columns.end(), [](Column const& a, Column const& b) {
    return std::pair(a.is_wide, a.bins) > std::pair(b.is_wide, b.bins);
  });
  for (Column const& column : columns) {
    if (groups_.empty() || groups_.back().used_features == features_per_group ||
        columns_.back().is_wide != column.is_wide) {
      columns_.resize(groups_.size() * features_per_group);
      groups_.push_back({histogram_bins(), column.bins, 0, 0});
      bins_.by_row.wide_columns += column.is_wide ? features_per_group : 0;
    }
    ++groups_.back().used_features;
    columns_.push_back(column);
    columns_.back().stored = int(columns_.size()) - 1;
  }
  columns_.resize(groups_.size() * features_per_group);
  device_columns_ = to_device(exec, "kermes::columns", columns_);
  device_groups_ = to_device(exec, "kermes::groups", groups_);
  bins_.group_count = int(groups_.size());
  bins_.columns = device_columns_.data();
  bins_.groups = device_groups_.data();
  bins_.cuts = edges_.wide_keys.data();
  bins_.float_cuts = edges_.keys.data();
  bins_.by_row.row_stride = columns_.size() + bins_.by_row.wide_columns;
  bins_.by_row.byte_stride = 1;
}

/// A second copy, by columns, spares routing most of its reads. It is made where it adds little to the row arrays, or
/// little at all, and not for callers who save memory.
template <class Exec>
void BinnedMatrix<Exec>::make_dense(Exec const& exec, Rows<Exec> const& rows, std::int64_t coming_bytes) {
  constexpr std::int64_t short_row_bytes = 48, little_bytes = 256 << 20;
  auto const row_bytes = std::int64_t(bins_.by_row.row_stride);
  pages_ = {exec, rows.memory, bins_.rows, row_bits(columns_, bins_.by_row.wide_columns), coming_bytes};
  if (!pages_.is_paged()) bins_.by_row.bytes = pages_.load(exec, 0);
  if (rows.memory.has_budget() || rows.is_streamed() || row_bytes == 0 ||
      (row_bytes > short_row_bytes && row_bytes * bins_.rows > little_bytes))
    return;
  // An odd number of cache lines, so that the columns do not compete for the same sets.
  std::int64_t const stride = (divide_up<std::int64_t>(bins_.rows, 64) | 1) * 64;
  by_column_ = make_array<std::uint8_t>(exec, "kermes::bins_by_column", stride * row_bytes);
  bins_.by_column = {by_column_.data(), 1, std::size_t(stride), bins_.by_row.wide_columns};
}

/// source_from(row) gives the source of the rows from `row` on.
template <class Exec>
template <class SourceFrom>
void BinnedMatrix<Exec>::fill_rows(Exec const& exec, std::int64_t first, std::int64_t end,
                                   SourceFrom const& source_from) {
  pages_.write(exec, first, end, [&](std::uint8_t* to, std::int64_t first_row, std::int64_t end_row) {
    Bins part = bins_;
    part.rows = end_row - first_row;
    part.by_row.bytes = to;
    fill_bins(exec, "kermes::bin", part, source_from(first_row));
  });
}

template <class Exec>
Bins BinnedMatrix<Exec>::load(Exec const& exec, int page) const {
  Bins loaded = bins_;
  if (!pages_.is_paged()) return loaded;
  loaded.rows = pages_.first_row(page + 1) - pages_.first_row(page);
  loaded.by_row.bytes = pages_.load(exec, page);
  return loaded;
}

template <class Exec>
void BinnedMatrix<Exec>::bin_sparse(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey,
                                    std::int64_t coming_bytes) {
  SparseBins<Exec> const sparse(exec, rows, columns_, bins_);
  if (bins_.rows * std::int64_t(bins_.by_row.row_stride) <= rows.entries * bytes_per_sparse_entry) {
    Bins const entries = sparse.within(bins_);
    make_dense(exec, rows, coming_bytes);
    fill_rows(exec, 0, bins_.rows, [&](std::int64_t row) { return BinsOfEntries{entries, row}; });
    return wait_for(exec);
  }
  // A tree clears and fetches each bin several times, which costs as much as adding some entries.
  constexpr double entries_per_bin = 8;
  double const share_of_rows = double(bins_.rows) / double(rows.targets.global_rows);
  std::vector<double> work(groups_.size());
  for (std::size_t c = 0; c < columns_.size(); ++c)
    if (columns_[c].source >= 0)
      work[c / features_per_group] += share_of_rows * double(survey.present[rows.column_of(columns_[c].source)]) +
                                      entries_per_bin * columns_[c].bins;
  int const bands = assign_bands(groups_, work, bands_for(exec, rows.entries / bins_.rows));
  copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, device_groups_.data(), groups_.data(), groups_.size());
  sparse_ = bands > 1 ? sparse.in_bands(exec, bins_, bands) : sparse;
  bins_ = sparse_.within(bins_);
  wait_for(exec);
}

#define KERMES_INSTANTIATE(Exec) template class BinnedMatrix<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
