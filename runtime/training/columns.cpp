#include "training/columns.hpp"

#include "collectives/combine.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
void check_codes(Rows<Exec> const& rows, int column, Extremes const& extremes) {
  float const lowest = value_of_key(extremes.lowest()), highest = value_of_key(extremes.highest());
  if (lowest < 0 || highest >= limits::categories)
    fail(rows.column_name(column), " is categorical, but holds ", lowest < 0 ? lowest : highest,
         "; codes run from 0 to ", limits::categories - 1);
}

template <class Exec>
void check_cells(Rows<Exec> const& rows, BadCells const& bad, std::int64_t end_row) {
  auto const place = [&](std::int64_t from_end) {
    std::int64_t const columns = rows.x.columns(), cell = end_row * columns - from_end;
    return text("row ", rows.targets.first_row + cell / columns, ", ", rows.column_name(int(cell % columns)));
  };
  if (bad.infinite) fail("x is infinite in ", place(bad.infinite), "; write NaN if it is missing");
  if (bad.without_log)
    fail("x is negative in ", place(bad.without_log), ", so it has no log; use the asinh transform (--asinh)");
}

}  // namespace

template <class Exec>
ColumnSurvey survey_columns(Exec const& exec, Rows<Exec> const& rows) {
  Region const region("kermes::survey_features");
  int const columns = rows.x.columns();
  ColumnSurvey survey{std::vector<std::int64_t>(columns), std::vector<Extremes>(columns)};
  rows.given.communicator.together([&] {
    auto const present = to_device(exec, "kermes::present", survey.present);
    auto const extremes = to_device(exec, "kermes::extremes", survey.extremes);
    auto const bad = to_device(exec, "kermes::bad_cells", std::vector<BadCells>(1));
    rows.for_each_batch(exec, rows.x, [&](CodedMatrix const& x, std::int64_t first) {
      for_each_run(exec, "kermes::survey", x, {0, columns},
                   SurveyRun{rows.targets.weights().from_row(first), present, extremes, bad});
      check_cells(rows, to_host(exec, bad)[0], first + x.raw.rows);
    });
    survey = {to_host(exec, present), to_host(exec, extremes)};
  });
  combine(rows.targets.ranks, Combine::sum, survey.present.data(), columns);
  combine(rows.targets.ranks, Combine::max, reinterpret_cast<std::int64_t*>(survey.extremes.data()),
          3 * std::size_t(columns));
  rows.given.communicator.together([&] {
    for (int column = 0; column < columns; ++column)
      if (survey.present[column] > 0 && rows.feature(column).categorical)
        check_codes(rows, column, survey.extremes[column]);
  });
  return survey;
}

#define KERMES_INSTANTIATE(Exec) template ColumnSurvey survey_columns(Exec const&, Rows<Exec> const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
