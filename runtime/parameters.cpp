#include <algorithm>
#include <kermes/parameters.hpp>

#include "nearest_name.hpp"
#include "parameter_table.hpp"

namespace kermes {
namespace {

using detail::fail;

bool holds(std::vector<std::string> const& words, std::string const& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool starts_with(std::string const& text, char const* start) { return text.rfind(start, 0) == 0; }

detail::ParameterEntry const* entry_named(std::string const& name) {
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries)
      if (entry.name == name || holds(entry.aliases, name)) return &entry;
  return nullptr;
}

std::vector<std::string> all_names() {
  std::vector<std::string> names;
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries) {
      names.push_back(entry.name);
      names.insert(names.end(), entry.aliases.begin(), entry.aliases.end());
    }
  for (auto const& setting : detail::foreign_settings())
    names.insert(names.end(), setting.names.begin(), setting.names.end());
  return names;
}

void check_foreign_setting(std::string const& name, std::string const& value) {
  for (auto const& setting : detail::foreign_settings()) {
    if (!holds(setting.names, name)) continue;
    if (holds(setting.accepted, "*") || holds(setting.accepted, value)) return;
    fail(name, "=", value, " is not supported: ", setting.reason);
  }
  fail("unknown parameter '", name, "'; ", detail::suggestion(name, all_names(), "`kermes train --help` lists all"));
}

void check_ascending(char const* name, std::vector<double> const& values) {
  if (!std::is_sorted(values.begin(), values.end())) fail(name, " must be in ascending order");
}

/// A setting that its context would ignore is a mistake worth telling.
void check_combinations(Parameters const& p) {
  bool const custom = p.objective == "custom";
  if (p.num_class > 1 && !custom && !starts_with(p.objective, "multi:"))
    fail("num_class=", p.num_class, " does not go with objective=", p.objective,
         ": drop it, or set objective=multi:softprob");
  for (auto const& [name, value] : recorded(p))
    if (starts_with(name, "lambdarank_") && !starts_with(p.objective, "rank:"))
      fail(name, "=", value, " does not go with objective=", p.objective, ": drop it, or choose a rank: objective");
  if (p.softmax_hessian != "diagonal" && !starts_with(p.objective, "multi:"))
    fail("softmax_hessian needs a multi: objective");
  if (p.linear_lambda > 0 && !p.linear_tree) fail("linear_lambda needs linear_tree=true");
  auto const& directions = p.monotone_constraints;
  if (p.linear_tree && std::any_of(directions.begin(), directions.end(), [](int sign) { return sign != 0; }))
    fail("monotone_constraints do not go with linear_tree, whose slopes would break them: drop one of the two");
}

}  // namespace

Parameters::Parameters(std::initializer_list<std::pair<std::string, std::string>> settings) {
  for (auto const& [name, value] : settings) set(name, value);
}

void Parameters::set(std::string const& name, std::string const& value) {
  auto const* entry = entry_named(name);
  if (!entry) return check_foreign_setting(name, value);
  Parameters changed = *this;
  detail::read_value(*entry, value, changed);
  detail::check_value(*entry, changed);
  *this = std::move(changed);
}

void validate(Parameters const& parameters) {
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries) detail::check_value(entry, parameters);
  check_ascending("quantile_alpha", parameters.quantile_alpha);
  check_ascending("expectile_alpha", parameters.expectile_alpha);
  check_combinations(parameters);
}

std::map<std::string, std::string> recorded(Parameters const& parameters) {
  Parameters const defaults;
  std::map<std::string, std::string> changed;
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries) {
      std::string value = detail::value_text(entry, parameters);
      if (group.shapes_trees && value != detail::value_text(entry, defaults)) changed[entry.name] = std::move(value);
    }
  if (parameters.tree_method == "hist") changed.erase("tree_method");  // which the default, auto, means
  return changed;
}

}  // namespace kermes
