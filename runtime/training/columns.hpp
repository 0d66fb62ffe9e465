#pragma once

#include "binning/survey.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// What this rank's columns hold, over the rows of all ranks that have a weight.
struct ColumnSurvey {
  std::vector<std::int64_t> present;
  std::vector<Extremes> extremes;
};

/// Throws on infinite values, on negative ones that are to have a log, and on bad category codes. Collective.
template <class Exec>
ColumnSurvey survey_columns(Exec const& exec, Rows<Exec> const& rows);

}  // namespace kermes::detail
