#pragma once

#include <algorithm>

#include "table/table.hpp"

namespace kermes::detail {

/// The numbers that `--missing` names, such as -999.
class Markers {
 public:
  Markers() = default;
  /// `of_floats` says that the data were stored as float32, so that a marker was rounded with them.
  explicit Markers(TextOptions const& options, bool of_floats = false);

  /// For labels. Classes and grades count from 0, so there `--missing 0` is about the features only.
  static Markers of_labels(TableRequest const& request, bool of_floats = false);

  bool empty() const { return values_.empty(); }
  bool match(double value) const {
    return std::isnan(value) ? has_nan_ : std::find(values_.begin(), values_.end(), value) != values_.end();
  }

 private:
  std::vector<double> values_;
  bool has_nan_ = false;
};

/// A label or weight of NaN is often the sign of a failed run, so it counts as missing only on request.
[[noreturn]] void fail_for_nan(std::string const& place);

/// Removes the rows whose label or weight the readers have set to NaN, and counts them in a warning. It is collective.
void leave_out_unlabelled(DataTable& table, TableRequest const& request);

}  // namespace kermes::detail
