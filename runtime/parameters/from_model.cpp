// The parameters that a model hands on.
#include "parameters/from_model.hpp"

#include <algorithm>
#include <cmath>

#include "model/float32.hpp"
#include "parameters/objective_names.hpp"
#include "parameters/parameter_table.hpp"

namespace kermes {
namespace detail {
namespace {

constexpr double unknown_eta = -1;

bool starts_with(std::string const& text, char const* start) { return text.rfind(start, 0) == 0; }

/// Whether a model's setting still means something beside the caller's.
bool carries_over(std::string const& name, Model const& model, Parameters const& next) {
  if (starts_with(name, "lambdarank_")) return is_ranking(next.objective);
  if (is_for_dropout(name)) return next.booster == "dart";
  if (name == "softmax_hessian") return starts_with(next.objective, "multi:");
  if (name == "num_class") return starts_with(next.objective, "multi:") || next.objective == "custom";
  if (name == "scale_pos_weight") return next.objective == model.objective;
  return name != "linear_lambda" || next.linear_tree;
}

/// Where no tree has leaf ids, as in format 1, the gains tell: XGBoost's are rounded to float32, and Kermes's are
/// doubles. A short number such as 8 could be either.
bool is_imported(Model const& model) {
  auto const& trees = model.trees;
  if (std::none_of(trees.begin(), trees.end(), [](Tree const& tree) { return tree.leaf_ids.empty(); })) return true;
  bool rounded = false;
  for (Tree const& tree : trees)
    for (Node const& node : tree.nodes) {
      if (!is_float32(node.gain)) return false;
      int exponent = 0;
      rounded |= std::fmod(std::frexp(node.gain, &exponent), 0x1p-20) != 0;
    }
  return rounded;
}

std::vector<double> eta_by_round(Model const& model, std::vector<double> const& earlier) {
  bool const known = model.parameters.count("eta") > 0 || !is_imported(model);
  std::vector<double> etas;
  for (std::size_t at = 0; at + 1 < earlier.size(); at += 2)
    while (double(etas.size()) < std::min<double>(earlier[at], model.rounds())) etas.push_back(earlier[at + 1]);
  etas.resize(model.rounds(), known ? parameters_of(model).eta : unknown_eta);
  return etas;
}

}  // namespace

std::vector<double> earlier_eta(Model const& from, Parameters const& next) {
  std::vector<double> etas = eta_by_round(from, next.earlier_eta), pairs;
  etas.push_back(next.eta);
  for (std::size_t round = 1; round < etas.size(); ++round)
    if (etas[round] != etas[round - 1]) pairs.insert(pairs.end(), {double(round), etas[round - 1]});
  return pairs;
}

std::vector<double> leaf_steps(Model const& model) {
  std::vector<double> const earlier = parameters_of(model).earlier_eta;
  std::vector<double> steps = eta_by_round(model, earlier);
  for (int round = 0, first = 0; round < model.rounds(); first = model.round_ends[round++]) {
    if (steps[round] < 0)
      fail("refit needs the eta that round ", round, " was trained with, which an imported model does not hold; ",
           earlier.empty() ? "give it as in model.parameters[\"eta\"] = \"0.05\""
                           : "put it in place of the -1 in model.parameters[\"earlier_eta\"]",
           ", and likewise lambda, alpha and max_delta_step if they were set");
    int outputs = 0;
    for (int tree = first; tree < model.round_ends[round]; ++tree) outputs += model.trees[tree].width;
    steps[round] /= std::max(outputs / model.margins(), 1);  // the members of a forest share the step
  }
  return steps;
}

}  // namespace detail

Parameters parameters_of(Model const& model) {
  Parameters parameters;
  for (auto const& [name, value] : model.parameters) parameters.set(name, value);
  if (!model.objective.empty()) parameters.objective = model.objective;
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries) parameters.given_.insert(entry.name);
  return parameters;
}

Parameters with_defaults_from(Model const& model, Parameters given) {
  Parameters const defaults, inherited = parameters_of(model);
  // The table has the objective, the booster and linear_tree before the settings that depend on them.
  for (auto const& group : detail::parameter_table())
    for (auto const& entry : group.entries) {
      bool const is_given =
          given.given_.count(entry.name) > 0 || detail::value_text(entry, given) != detail::value_text(entry, defaults);
      if (group.shapes_trees && !is_given && detail::carries_over(entry.name, model, given))
        std::visit([&](auto member) { given.*member = inherited.*member; }, entry.member);
    }
  return given;
}

}  // namespace kermes
