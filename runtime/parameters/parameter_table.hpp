#pragma once

#include <kermes/parameters.hpp>
#include <limits>
#include <variant>

// The one table behind parsing, range checks, what a model records, --help and docs/parameters.md.
namespace kermes::detail {

using ParameterMember =
    std::variant<bool Parameters::*, int Parameters::*, std::int64_t Parameters::*, double Parameters::*,
                 std::string Parameters::*, std::optional<double> Parameters::*, std::vector<int> Parameters::*,
                 std::vector<double> Parameters::*, std::vector<std::string> Parameters::*,
                 std::vector<std::vector<int>> Parameters::*>;

/// The finite numbers, or the words, that a parameter or each entry of its list may be.
struct Allowed {
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  double low = -unbounded;
  double high = unbounded;
  bool without_low = false;
  bool without_high = false;
  std::vector<std::string> words;  // empty: any

  bool holds(double value) const;
  /// Such as "above 0, up to 1"; empty if anything goes.
  std::string text() const;
};

struct ParameterEntry {
  std::string name;
  ParameterMember member;
  Allowed allowed;
  std::string meaning;
  std::vector<std::string> aliases = {};
};

struct ParameterGroup {
  std::string title;
  bool shapes_trees;
  std::vector<ParameterEntry> entries;
};

/// A setting of XGBoost that Kermes has no member for.
struct ForeignSetting {
  std::vector<std::string> names;
  std::vector<std::string> accepted;  // the values that change nothing here; "*" is any
  std::string reason;
};

std::vector<ParameterGroup> const& parameter_table();
std::vector<ForeignSetting> const& foreign_settings();

/// The entry's value as `Parameters::set` reads it.
std::string value_text(ParameterEntry const& entry, Parameters const& parameters);
void read_value(ParameterEntry const& entry, std::string const& value, Parameters& parameters);
void check_value(ParameterEntry const& entry, Parameters const& parameters);

bool is_for_dropout(std::string const& name);

/// Throws if that many rounds make more trees than a model can hold.
void check_tree_count(Parameters const& parameters, int rounds, int margins);

std::string parameters_help();
std::string parameters_page();

}  // namespace kermes::detail
