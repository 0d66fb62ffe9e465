#pragma once

#include <kermes/parameters.hpp>
#include <unordered_map>

#include "table/table.hpp"

// The names of categories and classes, and their codes.
namespace kermes::detail {

/// One spelling for each number, so that 1, +1 and 1.0 are the same name.
std::string number_name(double value);

/// The order of the codes: by value, in one spelling, if all are numbers; otherwise as given.
std::vector<std::string> in_code_order(std::vector<std::string> distinct_names);

/// True and false in their usual spellings, as 1 and 0.
std::optional<double> truth_value(std::string_view name);

/// Whether a number in a file stands for one of these names, and not for a code.
bool has_numbers(std::vector<std::string> const& names);

/// Whole numbers that can be their own codes.
bool are_codes(std::vector<std::string> const& names);

/// No-break spaces look like spaces, so they must not make a second category.
void use_plain_spaces(std::string& name);

class NameCodes {
 public:
  explicit NameCodes(std::vector<std::string> const& names);
  /// Finds a number or a truth value in any spelling. NaN for an unknown name.
  double code(std::string const& name) const;

 private:
  std::unordered_map<std::string, int> codes_;
  std::unordered_map<double, int> by_value_;
  std::unordered_map<float, std::pair<double, int>> by_float_;
};

/// How the labels of a trained model, and of one to train, are read.
Labels labels_of(Model const& model);
Labels labels_of(std::string const& objective, int num_class);

/// Sets num_class from the training rows' classes, or checks it against them.
void adopt_class_count(Parameters& parameters, DataTable const& table);

/// Turns the labels into class numbers where the request asks for that. On entry, the table's classes are the
/// texts that its labels stand for, or empty if the labels are numbers. It is collective.
void assign_classes(DataTable& table, TableRequest const& request);

}  // namespace kermes::detail
