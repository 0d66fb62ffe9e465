#pragma once

#include <atomic>
#include <unordered_map>

#include "table/names.hpp"
#include "table/rounding.hpp"
#include "text/layout.hpp"

namespace kermes::detail {

enum class Reading {
  numbers,
  names,
  either,  // whichever the cells turn out to be
  row_ids,
  queries,  // numbers or names
};

enum class Role { feature, label, weight, other };

/// One column of a delimited file, and the column of a block that it fills.
struct ColumnTarget {
  std::int64_t source = 0;
  Block* block = nullptr;
  std::int64_t column = 0;
  Reading reading = Reading::numbers;
  Role role = Role::other;
  bool declared = true;                           // false if the cells decide how it is read
  std::optional<NameCodes> known = std::nullopt;  // the model's categories
};

/// What one thread found in one column. A name's cell holds its place in `names`.
struct ColumnFindings {
  std::int64_t numbers = 0;
  std::int64_t near_numbers = 0;  // such as 1,234.5 and 12%
  std::int64_t texts = 0;
  std::unordered_map<std::string, int> names;
};

/// Fills the blocks with the rows of one part, and returns findings for each target, or none if it has no rows.
/// All threads skip the rest once one has set `too_narrow`, on finding that float32 will not do.
std::vector<ColumnFindings> read_columns(TextFile const& file, Part const& part, LineRules const& rules,
                                         Layout const& layout, std::vector<ColumnTarget> const& targets,
                                         TableRequest const& request, Rounding& rounding,
                                         std::atomic<bool>& too_narrow);

/// A query's number, or a hash of its name.
std::int64_t query_number(std::string_view cell, char decimal);

[[noreturn]] void fail_for_many_names(Columns const& columns, std::int64_t column);

}  // namespace kermes::detail
