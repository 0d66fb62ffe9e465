#include "table/names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "table/agreement.hpp"

namespace kermes::detail {
namespace {

constexpr double largest_exact_integer = 0x1p53;

/// Empty for text, and for numbers so long that a double would confuse them.
std::optional<double> value_of(std::string const& name) {
  std::optional<double> const value = number_from<double>(name);
  return value && std::abs(*value) < largest_exact_integer ? value : std::nullopt;
}

/// The distinct labels of all ranks, or more than `most` of them.
std::vector<std::string> distinct_labels(DataTable const& table, Communicator const& ranks, std::size_t most) {
  std::set<double> values;
  for (std::int64_t i = 0; i < table.rows && values.size() <= most; ++i)
    if (std::isfinite(table.y.get(i))) values.insert(table.y.get(i));
  std::vector<std::string> names(values.size());
  std::transform(values.begin(), values.end(), names.begin(), number_name);
  return in_code_order(names_of_all(ranks.over_rows(), names));
}

bool are_probabilities(std::vector<std::string> const& names) {
  return std::all_of(names.begin(), names.end(), [](std::string const& name) {
    double const value = number_from<double>(name).value();
    return value >= 0 && value <= 1;
  });
}

bool count_from_zero(std::vector<std::string> const& names) {
  for (std::size_t k = 0; k < names.size(); ++k)
    if (names[k] != std::to_string(k)) return false;
  return true;
}

/// The classes of labels that are numbers; empty if they stand as they are.
std::vector<std::string> classes_of_numbers(DataTable const& table, TableRequest const& request) {
  if (request.known) return has_numbers(request.known->classes) ? request.known->classes : std::vector<std::string>();
  if (request.labels == Labels::classes) return distinct_labels(table, request.ranks, limits::outputs);
  if (request.labels != Labels::two_classes) return {};
  std::vector<std::string> const labels = distinct_labels(table, request.ranks, 2);
  return labels.size() == 2 && !are_probabilities(labels) ? labels : std::vector<std::string>();
}

void recode(DataTable& table, std::vector<std::string> const& texts, std::vector<std::string> const& classes) {
  NameCodes const codes(classes);
  std::map<double, double> code_of_label;
  for (std::int64_t i = 0; i < table.rows; ++i) {
    double const label = table.y.get(i);
    if (!std::isfinite(label)) continue;  // for the library to report
    auto const [entry, is_new] = code_of_label.try_emplace(label);
    if (is_new) {
      std::string const name = texts.empty() ? number_name(label) : texts[std::size_t(label)];
      entry->second = codes.code(name);
      if (std::isnan(entry->second))
        fail("row ", table.first_row + i, " has the unknown label '", name, "'; the classes are ", listed(classes));
    }
    table.y.set(i, entry->second);
  }
}

}  // namespace

std::string number_name(double value) {
  bool const whole = std::abs(value) < largest_exact_integer && value == std::trunc(value);
  return whole ? shortest_text(std::int64_t(value)) : shortest_text(value);
}

std::vector<std::string> in_code_order(std::vector<std::string> distinct_names) {
  std::set<double> values;
  for (std::string const& name : distinct_names) {
    std::optional<double> const value = value_of(name);
    if (!value) return distinct_names;
    values.insert(*value);
  }
  distinct_names.resize(values.size());
  std::transform(values.begin(), values.end(), distinct_names.begin(), number_name);
  return distinct_names;
}

std::optional<double> truth_value(std::string_view name) {
  if (name == "True" || name == "true" || name == "TRUE") return 1;
  if (name == "False" || name == "false" || name == "FALSE") return 0;
  return std::nullopt;
}

bool has_numbers(std::vector<std::string> const& names) {
  auto const is_number = [](std::string const& name) { return number_from<double>(trimmed(name)).has_value(); };
  auto const is_truth = [](std::string const& name) { return truth_value(name).has_value(); };
  return std::any_of(names.begin(), names.end(), is_number) ||
         (!names.empty() && std::all_of(names.begin(), names.end(), is_truth));
}

bool are_codes(std::vector<std::string> const& names) {
  return std::all_of(names.begin(), names.end(), [](std::string const& name) {
    auto const code = number_from<int>(name);
    return code && *code >= 0 && *code < limits::categories;
  });
}

void use_plain_spaces(std::string& name) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::size_t at = name.find(no_break_space);
  if (at == std::string::npos) return;
  for (; at != std::string::npos; at = name.find(no_break_space, at)) name.replace(at, no_break_space.size(), " ");
  name = std::string(trimmed(name));
}

NameCodes::NameCodes(std::vector<std::string> const& names) {
  for (std::size_t k = 0; k < names.size(); ++k) codes_.emplace(names[k], int(k));
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::string name(trimmed(names[k]));  // as cells are; other libraries keep the spaces
    use_plain_spaces(name);
    codes_.emplace(name, int(k));
    if (auto const value = value_of(name)) {
      by_value_.emplace(*value, int(k));
      if (*value != std::trunc(*value)) by_float_.emplace(float(*value), std::pair(*value, int(k)));
    }
  }
  for (std::size_t k = 0; k < names.size(); ++k)
    if (auto const value = truth_value(names[k])) by_value_.emplace(*value, int(k));
}

double NameCodes::code(std::string const& name) const {
  if (auto const found = codes_.find(name); found != codes_.end()) return found->second;
  std::optional<double> const value = truth_value(name) ? truth_value(name) : value_of(name);
  if (!value) return std::nan("");
  if (auto const found = by_value_.find(*value); found != by_value_.end()) return found->second;
  // A fraction may have been float32 on one side.
  auto const near = by_float_.find(float(*value));
  bool const same = near != by_float_.end() && (near->first == *value || near->first == near->second.first);
  return same ? near->second.second : std::nan("");
}

Labels labels_of(Model const& model) {
  return model.classes.empty() ? labels_of(model.objective, model.margins()) : Labels::classes;
}

Labels labels_of(std::string const& objective, int num_class) {
  if (objective.rfind("binary:", 0) == 0) return Labels::two_classes;
  if (objective.rfind("multi:", 0) == 0) return num_class > 0 ? Labels::numbered_classes : Labels::classes;
  return Labels::numbers;
}

void adopt_class_count(Parameters& parameters, DataTable const& table) {
  Labels const labels = labels_of(parameters.objective, parameters.num_class);
  int const found = table.class_count;
  if (labels == Labels::classes) {
    if (found < 2) fail(parameters.objective, " needs one label column with two or more classes");
    parameters.num_class = found;
  } else if (labels == Labels::numbered_classes && found > 0 && found != parameters.num_class) {
    fail("num_class is ", parameters.num_class, ", but the labels are ", listed(table.schema.classes),
         "; leave it out");
  }
}

void assign_classes(DataTable& table, TableRequest const& request) {
  if (request.labels == Labels::unused || request.labels == Labels::numbers || table.y.columns() != 1) return;
  std::vector<std::string> const texts = std::move(table.schema.classes);
  std::vector<std::string> classes = request.known ? request.known->classes : texts;
  if (texts.empty()) classes = classes_of_numbers(table, request);
  if (classes.empty() && !texts.empty() && has_numbers(texts) && truth_value(texts[0])) classes = {"0", "1"};
  if (!texts.empty() && classes.empty())
    fail("the label '", texts[0], "' is text, but the model has no class names; number the classes from 0");
  if (classes.size() > limits::outputs)
    fail("the labels have more than ", limits::outputs, " distinct values, the limit for classes");
  if (request.labels == Labels::two_classes && !classes.empty() && classes.size() != 2)
    fail("a binary objective needs two distinct labels, but they are ", listed(classes),
         classes.size() > 2 ? "; correct them, or set objective=multi:softprob" : "");
  if (!classes.empty()) request.ranks.together([&] { recode(table, texts, classes); });

  table.class_count = int(classes.size());
  if (request.known) classes = request.known->classes;
  // Classes that count from 0 need no names, and give the same model as with num_class.
  table.schema.classes = !request.known && count_from_zero(classes) ? std::vector<std::string>() : classes;
}

}  // namespace kermes::detail
