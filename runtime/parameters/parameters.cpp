#include <algorithm>
#include <kermes/limits.hpp>
#include <kermes/parameters.hpp>

#include "parameters/by_name.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/objective_names.hpp"
#include "parameters/parameter_table.hpp"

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

void check_model_kind(Parameters const& p) {
  bool const is_smooth = p.booster == "smooth";
  for (auto const& [name, value] : recorded(p)) {
    bool const needs_smooth = name == "tolerance" || name == "leaf_degree";
    if (needs_smooth && !is_smooth) fail(name, " needs booster=smooth");
    if (is_smooth && !needs_smooth && !holds({"booster", "max_leaves", "seed"}, name))
      fail(name, "=", value, " does not go with booster=smooth, which fits squared errors and is shaped only by ",
           "tolerance, leaf_degree and max_leaves: drop one of the two");
  }
}

/// A setting that its context would ignore is a mistake worth telling.
void check_combinations(Parameters const& p) {
  bool const custom = p.objective == "custom";
  if (p.num_class > 1 && !custom && !starts_with(p.objective, "multi:"))
    fail("num_class=", p.num_class, " does not go with objective=", p.objective,
         ": drop it, or set objective=multi:softprob");
  for (auto const& [name, value] : recorded(p))
    if (starts_with(name, "lambdarank_") && !detail::is_ranking(p.objective))
      fail(name, "=", value, " does not go with objective=", p.objective, ": drop it, or choose a rank: objective");
  for (auto const& [name, value] : recorded(p))
    if (detail::is_for_dropout(name) && p.booster != "dart") fail(name, "=", value, " needs booster=dart");
  if (p.booster == "dart" && p.linear_tree) fail("booster=dart does not go with linear_tree: drop one of the two");
  if (!p.feature_weights.empty() && *std::max_element(p.feature_weights.begin(), p.feature_weights.end()) == 0)
    fail("feature_weights are all 0");
  if (p.softmax_hessian != "diagonal" && !starts_with(p.objective, "multi:"))
    fail("softmax_hessian needs a multi: objective");
  constexpr int max_draws = 1 << 16;
  if (p.lambdarank_pair_method == "mean" && p.lambdarank_num_pair_per_sample > max_draws)
    fail("lambdarank_num_pair_per_sample is ", p.lambdarank_num_pair_per_sample, ", but a row draws at most ",
         max_draws, " partners; for all pairs, set lambdarank_pair_method=topk");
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
  if (name == "missing" && (value == "nan" || value == "NaN")) return missing.clear();  // XGBoost's default
  if (name == "booster" && value == "gblinear")
    fail("booster=gblinear is not supported: Kermes trains trees; for linear leaves set linear_tree=true");
  Parameters changed = *this;
  bool const by_name = detail::names_features(entry->name, value);
  changed.by_name_.erase(entry->name);
  if (by_name) changed.by_name_[entry->name] = value;
  detail::read_value(*entry, by_name ? "" : value, changed);
  detail::check_value(*entry, changed);
  changed.given_.insert(entry->name);
  *this = std::move(changed);
}

Parameters with_feature_numbers(Parameters parameters, FeatureList const& features) {
  if (parameters.by_name_.empty()) return parameters;
  for (auto const& [name, value] : std::exchange(parameters.by_name_, {}))
    parameters.set(name, detail::by_number(name, value, features));
  check_combinations(parameters);
  return parameters;
}

int rounds_to_add(Parameters const& p) {
  bool const is_given = p.given_.count("num_round") > 0 || p.num_round != Parameters().num_round;
  return p.booster == "smooth" && !is_given && p.early_stopping_rounds == 0 ? 1 : p.num_round;
}

void validate(Parameters const& parameters) {
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries) detail::check_value(entry, parameters);
  check_ascending("quantile_alpha", parameters.quantile_alpha);
  check_ascending("expectile_alpha", parameters.expectile_alpha);
  if (parameters.earlier_eta.size() % 2 != 0) fail("earlier_eta takes pairs: a number of rounds, then their eta");
  if (parameters.booster == "smooth" && !parameters.by_name_.empty())
    fail(parameters.by_name_.begin()->first, " does not go with booster=smooth: drop one of the two");
  check_model_kind(parameters);
  check_combinations(parameters);
  detail::check_tree_count(parameters, parameters.early_stopping_rounds > 0 ? 1 : parameters.num_round,
                           std::max(parameters.num_class, 1));
}

bool detail::is_for_dropout(std::string const& name) {
  return holds({"rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type"}, name);
}

void detail::check_tree_count(Parameters const& p, int rounds, int margins) {
  constexpr int max_trees = limits::nodes_per_model / 3;  // a split and its two leaves
  int const per_member = p.multi_strategy == "multi_output_tree" ? 1 : margins;
  double const trees = double(rounds) * p.num_parallel_tree * per_member;
  if (trees <= max_trees) return;
  fail(rounds > 1 ? text("num_round=", rounds, " times ") : "", "num_parallel_tree=", p.num_parallel_tree,
       per_member > 1 ? text(" times ", per_member, " outputs") : "", " makes ", trees,
       " trees, but a model holds at most ", max_trees);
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
