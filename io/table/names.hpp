#pragma once

#include <unordered_map>

#include "table/table.hpp"

// The names of categories and classes, and their codes.
namespace kermes::detail {

/// One spelling for each number, so that 1, +1 and 1.0 are the same name.
std::string number_name(double value);

/// The order of the codes: by value, in one spelling, if all are numbers; otherwise as given.
std::vector<std::string> in_code_order(std::vector<std::string> distinct_names);

bool has_numbers(std::vector<std::string> const& names);

class NameCodes {
 public:
  explicit NameCodes(std::vector<std::string> const& names);
  /// Finds a number in any spelling. NaN for an unknown name.
  double code(std::string const& name) const;

 private:
  std::unordered_map<std::string, int> codes_;
};

/// Turns the labels into class numbers where the request asks for that. On entry, the table's classes are the
/// texts that its labels stand for, or empty if the labels are numbers. It is collective.
void assign_classes(DataTable& table, TableRequest const& request);

}  // namespace kermes::detail
