#include <kermes/parameters.hpp>

#include "lightgbm/parts.hpp"

namespace kermes::detail {
namespace {

struct Objective {
  /// Its name, then those of earlier versions and the aliases.
  std::string_view names;
  Link link;
  /// Empty where Kermes has no such loss.
  std::string_view our_name;
  /// Its own parameter, as LightGBM and Kermes call it.
  std::string_view setting = {};
  std::string_view our_setting = {};
};

constexpr Objective objectives[] = {
    {"regression regression_l2 l2 mse mean_squared_error l2_root rmse root_mean_squared_error", Link::identity,
     "reg:squarederror"},
    {"regression_l1 l1 mae mean_absolute_error", Link::identity, "reg:absoluteerror"},
    {"huber", Link::identity, ""},
    {"fair", Link::identity, ""},
    {"quantile", Link::identity, "reg:quantileerror", "alpha", "quantile_alpha"},
    {"mape mean_absolute_percentage_error", Link::identity, ""},
    {"custom none null na", Link::identity, ""},
    {"poisson", Link::exp, "count:poisson", "poisson_max_delta_step", "max_delta_step"},
    {"gamma", Link::exp, "reg:gamma"},
    {"tweedie", Link::exp, "reg:tweedie", "tweedie_variance_power", "tweedie_variance_power"},
    {"binary", Link::sigmoid, "binary:logistic", "scale_pos_weight", "scale_pos_weight"},
    {"cross_entropy xentropy", Link::sigmoid, "reg:logistic"},
    {"cross_entropy_lambda xentlambda", Link::softplus, ""},
    {"multiclass softmax", Link::softmax, "multi:softprob"},
    {"multiclassova multiclass_ova ova ovr", Link::sigmoid, ""},
    {"lambdarank", Link::identity, "rank:ndcg"},
    {"rank_xendcg xendcg xe_ndcg xe_ndcg_mart xendcg_mart", Link::identity, "rank:ndcg"},
};

Objective const& objective_named(std::string_view name) {
  for (Objective const& objective : objectives)
    for (std::string_view const known : pieces_of(objective.names, " "))
      if (known == name) return objective;
  fail("its objective ", name.substr(0, 40), " is unknown, so its predictions cannot be reproduced");
}

/// Returns whether the file states it with a value that Kermes takes. None of them changes a prediction.
bool copy_setting(LightgbmSection const& from, std::string_view name, std::string_view our_name, Parameters& to) try {
  if (!from.has(name) || from[name].empty()) return false;
  to.set(std::string(our_name), std::string(from[name]));
  return true;
} catch (Error const&) {
  return false;
}

/// Those that decide the leaves' values, which continued training and refitting must keep to.
void record_parameters(LightgbmSection const& stated, Parameters parameters, Model& model) {
  copy_setting(stated, "lambda_l1", "alpha", parameters);
  copy_setting(stated, "lambda_l2", "lambda", parameters);
  copy_setting(stated, "monotone_constraints", "monotone_constraints", parameters);
  bool const has_eta = !model.averages_rounds && copy_setting(stated, "learning_rate", "eta", parameters);
  model.parameters = recorded(parameters);
  // Also at its default, as an imported model without it has an unknown one.
  if (has_eta) model.parameters.emplace("eta", shortest_text(parameters.eta));
}

}  // namespace

double read_lightgbm_objective(LightgbmSection const& header, LightgbmSection const& parameters, Model& model) {
  auto words = pieces_of(header.has("objective") ? header["objective"] : "", " ");
  if (words.empty()) words = {"custom"};
  Objective const& objective = objective_named(words[0]);

  double scale = 1;
  model.link = objective.link;
  for (std::string_view word : words) {
    if (word == "sqrt" && model.link == Link::identity) model.link = Link::signed_square;
    if (take(word, "sigmoid:")) scale = numbers_in<double>(word, "sigmoid", 1)[0];
  }

  Parameters ours;
  bool const has_setting =
      !objective.setting.empty() && copy_setting(parameters, objective.setting, objective.our_setting, ours);
  // A loss whose parameter the file does not state is not known either.
  bool const needs_setting = objective.setting == "alpha";
  bool const is_ours = !objective.our_name.empty() && model.link == objective.link && (has_setting || !needs_setting);
  model.objective = is_ours ? std::string(objective.our_name) : text("lightgbm:", pieces_of(objective.names, " ")[0]);
  if (is_ours) ours.objective = model.objective;
  if (model.link == Link::softmax) ours.num_class = model.margins();
  if (is_ours && needs_setting && model.margins() == 1) model.link = Link::sorted;  // as Kermes trains quantiles
  record_parameters(parameters, is_ours ? ours : Parameters(), model);
  return scale;
}

}  // namespace kermes::detail
