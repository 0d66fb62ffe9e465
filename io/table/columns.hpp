#pragma once

#include <map>

#include "table/table.hpp"

namespace kermes::detail {

using ColumnList = std::vector<std::int64_t>;

/// A file's columns, for finding the ones that the user means.
struct Columns {
  std::int64_t count = 0;
  std::vector<std::string> names;  // empty, or one each
  std::int64_t blank_at_end = 0;   // columns that may be no more than a delimiter at the end of each line
  /// More names, each for any number of columns: a dataset's for its components.
  std::map<std::string, ColumnList> families = {};

  /// Names, numbers from 0, numbers from the end (-1) and ranges (2-5), with commas between. `flag` is for messages.
  ColumnList find(std::string const& list, std::string const& flag) const;
  std::string name(std::int64_t column) const { return names.empty() ? "" : names[column]; }
  /// For messages: "column 3 (age)".
  std::string title(std::int64_t column) const;
};

/// Where each part of a table lies in the file. Lists for parts that it lacks are empty.
struct ColumnPlan {
  ColumnList features, labels, weight, group, row_id, base_margins;
  Schema schema;
};

/// For a file in which any column may have any role.
ColumnPlan plan_columns(Columns const& columns, TableRequest const& request);

/// The names that a header would hold, if the file has one.
std::vector<std::string> expected_names(TableRequest const& request);

}  // namespace kermes::detail
