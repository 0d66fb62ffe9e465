#include "training/columns.hpp"

#include <numeric>

#include "binning/cuts.hpp"
#include "collectives.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
void check_column(Rows<Exec> const& rows, int column, Extremes const& extremes) {
  float const lowest = value_of_key(extremes.lowest()), highest = value_of_key(extremes.highest());
  if (rows.feature(column).categorical && (lowest < 0 || highest >= limits::categories))
    fail(rows.column_name(column), " is categorical, but holds ", lowest < 0 ? lowest : highest,
         "; codes run from 0 to ", limits::categories - 1);
  if (extremes.underflows && std::max(-lowest, highest) < 0x1p-126F)
    fail("the values of ", rows.column_name(column),
         " are too small for a float; give the feature a scale or a log transform");
}

}  // namespace

template <class Exec>
ColumnSurvey survey_columns(Exec const& exec, Rows<Exec> const& rows) {
  Matrix const& x = rows.x.raw;
  ColumnSurvey survey{std::vector<std::int64_t>(x.columns), std::vector<Extremes>(x.columns)};
  rows.given.communicator.together([&] {
    auto const present = to_device(exec, "kermes::present", survey.present);
    auto const extremes = to_device(exec, "kermes::extremes", survey.extremes);
    auto const first_bad = to_device(exec, "kermes::first_bad_cell", std::vector<std::int64_t>{0});
    for_each_run(exec, "kermes::survey", rows.x, {0, x.columns},
                 SurveyRun{present.data(), extremes.data(), first_bad.data()});
    survey = {to_host(exec, present), to_host(exec, extremes)};
    if (std::int64_t const from_end = to_host(exec, first_bad)[0]) {
      std::int64_t const cell = x.rows * x.columns - from_end;
      fail("x is infinite, or beyond the range of a float, in row ", rows.targets.first_row + cell / x.columns, ", ",
           rows.column_name(int(cell % x.columns)),
           "; write NaN if it is missing, or give the feature a scale or a log transform");
    }
  });
  combine(rows.targets.ranks, Combine::sum, survey.present.data(), x.columns);
  combine(rows.targets.ranks, Combine::max, reinterpret_cast<std::int64_t*>(survey.extremes.data()),
          3 * std::size_t(x.columns));
  rows.given.communicator.together([&] {
    for (int column = 0; column < x.columns; ++column)
      if (survey.present[column] > 0) check_column(rows, column, survey.extremes[column]);
  });
  return survey;
}

template <class Exec>
ColumnSampler<Exec>::ColumnSampler(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey,
                                   std::int64_t most_values)
    : rows_(rows),
      draws_(make_array<std::uint32_t>(exec, "kermes::row_draws", rows.targets.rows)),
      cursors_(make_array<std::int64_t>(exec, "kermes::sample_cursors", survey.present.size())) {
  std::vector<std::int64_t> limits(survey.present.size());
  for (std::size_t column = 0; column < limits.size(); ++column) {
    double const share = double(most_values) / double(std::max(survey.present[column], most_values));
    limits[column] = rows.feature(int(column)).categorical ? 0 : std::int64_t(share * 0x1p32);
  }
  draw_limits_ = to_device(exec, "kermes::draw_limits", limits);
  for_each(exec, "kermes::draw_rows", rows.targets.rows, DrawRows{rows.targets.ids(), draws_.data()});
}

template <class Exec>
SortedColumns<Exec> const& ColumnSampler<Exec>::sorted(Exec const& exec, ColumnRange columns, bool with_rows) {
  Communicator const& ranks = rows_.targets.ranks;
  int const count = columns.end - columns.begin;
  SampleRun sample{draws_.data(), draw_limits_.data(), cursors_.data(), nullptr, nullptr};
  fill(exec, cursors_, 0);
  for_each_run(exec, "kermes::count_sample", rows_.x, columns, sample);
  std::vector<std::int64_t> sizes = to_host(exec, cursors_.data() + columns.begin, count);

  // Each rank writes its own part of every segment into zeros, and a sum joins them.
  std::vector<std::int64_t> starts = sum_over_lower_ranks(ranks, sizes);
  combine(ranks, Combine::sum, sizes.data(), count);
  sorted_.offsets.assign(count + 1, 0);
  std::partial_sum(sizes.begin(), sizes.end(), sorted_.offsets.begin() + 1);
  for (int column = 0; column < count; ++column) starts[column] += sorted_.offsets[column];
  std::int64_t const total = sorted_.offsets.back(), words = divide_up<std::int64_t>(total, 2);
  ranks.together([&] {
    if (std::size_t(2 * words) > sorted_.keys.size())
      make_room(exec, "kermes::sorted_keys", sorted_.keys, 2 * words + words / 16);
    if (with_rows) make_room(exec, "kermes::sorted_rows", sorted_.rows, total);
  });
  if (ranks.size() > 1) fill(exec, sorted_.keys, 0);
  copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, cursors_.data() + columns.begin, starts.data(), count);
  sorted_.device_offsets = to_device(exec, "kermes::sorted_offsets", sorted_.offsets);
  sample.keys = sorted_.keys.data();
  sample.rows = with_rows ? sorted_.rows.data() : nullptr;
  if (total > 0) for_each_run(exec, "kermes::take_sample", rows_.x, columns, sample);
  DeviceCombiner<Exec> join(ranks);
  join(exec, Combine::sum, reinterpret_cast<std::int64_t*>(sample.keys), words);
  ranks.together(
      [&] { sorter_.sort_segments(exec, sample.keys, sample.rows, total, sorted_.device_offsets.data(), count); });
  wait_for(exec);
  return sorted_;
}

#define KERMES_INSTANTIATE(Exec)                                        \
  template ColumnSurvey survey_columns(Exec const&, Rows<Exec> const&); \
  template class ColumnSampler<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
