#pragma once

#include "backend/sort.hpp"
#include "binning/survey.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// What this rank's columns hold, over all rows of all ranks.
struct ColumnSurvey {
  std::vector<std::int64_t> present;
  std::vector<Extremes> extremes;
};

/// Throws on values that a float cannot hold and on bad category codes. Collective.
template <class Exec>
ColumnSurvey survey_columns(Exec const& exec, Rows<Exec> const& rows);

/// The sorted keys of some columns' values, one segment a column.
template <class Exec>
struct SortedColumns {
  std::vector<std::int64_t> offsets;
  Array<std::int64_t, Exec> device_offsets;
  Array<std::uint32_t, Exec> keys, rows;
};

/// Takes from each column about `most_values` of all ranks' values, chosen by a hash of the rows' identities.
template <class Exec>
class ColumnSampler {
 public:
  ColumnSampler(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey, std::int64_t most_values);

  /// Collective. Only a single rank can keep the rows. The result holds until the next call.
  SortedColumns<Exec> const& sorted(Exec const& exec, ColumnRange columns, bool with_rows);

 private:
  Rows<Exec> const& rows_;
  Array<std::uint32_t, Exec> draws_;
  Array<std::int64_t, Exec> draw_limits_, cursors_;
  Sorter<Exec> sorter_;
  SortedColumns<Exec> sorted_;
};

}  // namespace kermes::detail
