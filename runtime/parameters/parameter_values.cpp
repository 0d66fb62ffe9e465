// Reads, writes and checks one parameter's value, by its type.
#include <algorithm>
#include <cmath>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "parameters/parameter_table.hpp"

namespace kermes::detail {
namespace {

/// Thrown inside this file with what the text should have been.
struct Unreadable {
  char const* expected;
};

std::string_view without_brackets(std::string_view text) {
  text = trimmed(text);
  bool const bracketed =
      text.size() >= 2 && ((text.front() == '[' && text.back() == ']') || (text.front() == '(' && text.back() == ')'));
  return bracketed ? trimmed(text.substr(1, text.size() - 2)) : text;
}

void read(std::string_view text, bool& value) {
  bool const yes = text == "true" || text == "True" || text == "1";
  if (!yes && text != "false" && text != "False" && text != "0") throw Unreadable{"true or false"};
  value = yes;
}

template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
void read(std::string_view text, T& value) {
  std::optional<T> const number = number_from<T>(text);
  if (!number) throw Unreadable{std::is_integral_v<T> ? "a whole number in digits, within its range" : "a number"};
  value = *number;
}

void read(std::string_view text, std::string& value) { value = trimmed(text, " \t'\""); }

void read(std::string_view text, std::optional<double>& value) { read(text, value.emplace()); }

template <class T>
void read(std::string_view text, std::vector<T>& values) {
  std::vector<std::string> pieces = split_list(without_brackets(text));
  if (pieces.size() > 1 && pieces.back().empty()) pieces.pop_back();  // as in Python's (1,)
  values.resize(pieces.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) read(pieces[i], values[i]);
}

/// Adds to the list, as XGBoost does with repeated metrics.
void read(std::string_view text, std::vector<std::string>& values) {
  std::vector<std::string> names;
  read<std::string>(text, names);
  for (std::string const& name : names)
    if (std::find(values.begin(), values.end(), name) == values.end()) values.push_back(name);
}

void read(std::string_view text, std::vector<std::vector<int>>& sets) {
  sets.clear();
  for (text = without_brackets(text); !text.empty(); text = trimmed(text, " ,")) {
    std::size_t const end = text.find_first_of("])");
    if (text.find_first_of("[(") != 0 || end == std::string_view::npos)
      throw Unreadable{"lists of feature numbers, such as [[0,1],[2,3]]"};
    read(text.substr(0, end + 1), sets.emplace_back());
    text.remove_prefix(end + 1);
  }
}

std::string written(bool value) { return value ? "true" : "false"; }
std::string written(std::string const& value) { return value; }
std::string written(std::optional<double> value) { return value ? shortest_text(*value) : ""; }

template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
std::string written(T value) {
  return shortest_text(value);
}

template <class T>
std::string written(std::vector<T> const& values) {
  std::string list;
  for (T const& value : values) list += (list.empty() ? "" : ",") + written(value);
  return '[' + list + ']';
}

template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
bool is_allowed(Allowed const& allowed, T value) {
  return allowed.holds(double(value));
}

bool is_allowed(Allowed const& allowed, std::optional<double> value) { return !value || allowed.holds(*value); }

bool is_allowed(Allowed const& allowed, std::string const& word) {
  return allowed.words.empty() || std::find(allowed.words.begin(), allowed.words.end(), word) != allowed.words.end();
}

template <class T>
bool is_allowed(Allowed const& allowed, std::vector<T> const& values) {
  return std::all_of(values.begin(), values.end(), [&](T const& value) { return is_allowed(allowed, value); });
}

std::string bound_text(double bound) { return std::to_string(std::int64_t(bound)); }

}  // namespace

bool Allowed::holds(double value) const {
  return std::isfinite(value) && (without_low ? value > low : value >= low) &&
         (without_high ? value < high : value <= high);
}

std::string Allowed::text() const {
  if (!words.empty()) return "one of " + listed(words);
  if (low == -unbounded) return "";
  if (high == unbounded) return without_low ? "above " + bound_text(low) : bound_text(low) + " or more";
  if (without_low) return "above " + bound_text(low) + ", up to " + bound_text(high);
  return bound_text(low) + (without_high ? " to below " : " to ") + bound_text(high);
}

std::string value_text(ParameterEntry const& entry, Parameters const& parameters) {
  return std::visit([&](auto member) { return written(parameters.*member); }, entry.member);
}

void read_value(ParameterEntry const& entry, std::string const& value, Parameters& parameters) {
  try {
    std::visit([&](auto member) { read(trimmed(value), parameters.*member); }, entry.member);
  } catch (Unreadable const& fault) {
    fail(entry.name, " is '", value, "', but it takes ", fault.expected);
  }
}

void check_value(ParameterEntry const& entry, Parameters const& parameters) {
  if (std::visit([&](auto member) { return is_allowed(entry.allowed, parameters.*member); }, entry.member)) return;
  std::string const allowed = entry.allowed.text();
  fail(entry.name, " is ", value_text(entry, parameters), ", but must be ", allowed.empty() ? "finite" : allowed);
}

}  // namespace kermes::detail
