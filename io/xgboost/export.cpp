#include <algorithm>

#include "parameters/number_text.hpp"
#include "xgboost/categories.hpp"
#include "xgboost/objectives.hpp"
#include "xgboost/tree_json.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes::detail {
namespace {

/// The model's own objective where XGBoost has it, and otherwise one that predicts the same.
XgboostObjective const& objective_of(Model const& model) {
  auto const* objective = find_xgboost_objective(model.objective);
  if (objective && objective->link == Link::sorted && model.link == Link::identity && model.margins() == 1)
    return *objective;
  return objective && objective->link == model.link ? *objective : *find_xgboost_objective(model.link);
}

std::string list_text(std::vector<float> const& values) {
  std::string list;
  for (float const value : values) list += (list.empty() ? "[" : ",") + shortest_text(value);
  return list + "]";
}

/// Stands in where the model does not record its levels, of which XGBoost needs one a margin.
std::string even_levels(int count) {
  std::vector<float> levels(count);
  for (int k = 0; k < count; ++k) levels[k] = float(k + 1) / float(count + 1);
  return list_text(levels);
}

Json objective_json(Model const& model, XgboostObjective const& objective) {
  Json const blocks = {
      {"reg_loss_param", {{"scale_pos_weight", "1"}}},
      {"pseudo_huber_param", {{"huber_slope", "1"}}},
      {"quantile_loss_param", {{"quantile_alpha", even_levels(model.margins())}}},
      {"expectile_loss_param", {{"expectile_alpha", even_levels(model.margins())}}},
      {"poisson_regression_param", {{"max_delta_step", "0.7"}}},
      {"tweedie_regression_param", {{"tweedie_variance_power", "1.5"}}},
      {"aft_loss_param", {{"aft_loss_distribution", "normal"}, {"aft_loss_distribution_scale", "1"}}},
      {"softmax_multiclass_param", {{"num_class", text(model.margins())}}},
      {"lambdarank_param", {{"lambdarank_pair_method", "topk"}}},
  };
  Json out = {{"name", objective.name}};
  if (objective.block.empty()) return out;
  Json& block = out[std::string(objective.block)] = blocks.at(std::string(objective.block));
  for (auto const& [name, value] : model.parameters) {
    bool const is_list = name == "quantile_alpha" || name == "expectile_alpha";
    if (block.contains(name)) block[name] = is_list ? text('[', trimmed(value, "[]()"), ']') : value;
  }
  return out;
}

Json sizes_json(Model const& model, std::vector<float> const& base_scores) {
  bool const has_classes = model.link == Link::softmax || model.link == Link::argmax;
  bool const all_equal = std::equal(base_scores.begin() + 1, base_scores.end(), base_scores.begin());
  // Readers from before XGBoost 3.1 take only a single score.
  return {{"base_score", all_equal ? shortest_text(base_scores[0]) : list_text(base_scores)},
          {"boost_from_average", "0"},
          {"num_class", text(has_classes ? model.margins() : 0)},
          {"num_target", text(has_classes ? 1 : model.margins())},
          {"num_feature", text(model.features.size())}};
}

Json forest_json(Model const& model, std::vector<float> const& base_scores) {
  // What the stored scores lose of the intercepts goes into the first tree of each output.
  std::vector<float> shifts = intercepts_of(base_scores, model.link, true);
  for (std::size_t k = 0; k < shifts.size(); ++k) shifts[k] = model.intercepts[k] - shifts[k];

  Json forest = {{"trees", Json::array()}, {"tree_info", Json::array()}, {"iteration_indptr", Json::array({0})}};
  for (Tree const& tree : model.trees) {
    forest["trees"].push_back(xgboost_tree(tree, forest["trees"].size(), model.features.size(), &shifts[tree.output]));
    forest["tree_info"].push_back(tree.output);
    std::fill_n(&shifts[tree.output], tree.width, 0.0F);
  }
  for (std::int32_t const end : model.round_ends) forest["iteration_indptr"].push_back(end);
  int const parallel = model.trees.empty() ? 1 : model.round_ends[0] / (model.margins() / model.trees[0].width);
  forest["gbtree_model_param"] = {{"num_trees", text(model.trees.size())},
                                  {"num_parallel_tree", text(std::max(parallel, 1))}};
  if (Json categories = categories_json(model); !categories.is_null()) forest["cats"] = std::move(categories);
  return forest;
}

void add_features(FeatureList const& features, Json& learner) {
  bool const has_types =
      std::any_of(features.begin(), features.end(), [](Feature const& feature) { return feature.categorical; });
  learner["feature_names"] = learner["feature_types"] = Json::array();
  for (Feature const& feature : features) {
    if (!feature.name.empty()) learner["feature_names"].push_back(feature.name);
    if (has_types) learner["feature_types"].push_back(feature.categorical ? "c" : "float");
  }
}

}  // namespace

std::string to_xgboost(Model const& model, XgboostEncoding encoding) {
  require_expressible(model);
  std::vector<float> const base_scores = base_scores_of(model.intercepts, model.link);
  Json document = {{"version", {3, 4, 0}}};
  Json& learner = document["learner"];
  learner["objective"] = objective_json(model, objective_of(model));
  learner["learner_model_param"] = sizes_json(model, base_scores);
  learner["gradient_booster"]["name"] = "gbtree";
  learner["gradient_booster"]["model"] = forest_json(model, base_scores);
  learner["attributes"] = Json::object();
  if (model.best_round >= 0) learner["attributes"]["best_iteration"] = text(model.best_round);
  add_features(model.features, learner);
  return encoding == XgboostEncoding::json ? json_text(document) : ubjson_bytes(document);
}

}  // namespace kermes::detail
