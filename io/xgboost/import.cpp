#include <kermes/limits.hpp>
#include <kermes/parameters.hpp>

#include "formats/number_lists.hpp"
#include "xgboost/categories.hpp"
#include "xgboost/objectives.hpp"
#include "xgboost/tree_json.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes::detail {
namespace {

using Version = std::vector<int>;

Json const& optional_member(Json const& object, char const* name) {
  static Json const absent;
  auto const member = object.find(name);
  return member == object.end() ? absent : *member;
}

int size_in(Json const& object, char const* name, int least, int most) {
  return integer_in(object.value(name, text(least)), name, least, most);
}

FeatureList read_features(Json const& learner) {
  FeatureList features(size_in(learner.at("learner_model_param"), "num_feature", 1, limits::features));
  Json const& names = optional_member(learner, "feature_names");
  Json const& types = optional_member(learner, "feature_types");
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (!names.empty()) features[j].name = names.at(j).get<std::string>();
    if (!types.empty() && types.at(j) == "c") features[j].categorical = true;
  }
  return features;
}

/// Up to XGBoost 1.7, the scikit-learn wrapper stores its settings, and with them its marker of a missing value.
void read_missing_value(Json const& learner, Model& model) try {
  Json const& wrapper = optional_member(optional_member(learner, "attributes"), "scikit_learn");
  if (!wrapper.is_string()) return;
  Json const settings = parse_json(wrapper.get<std::string>());
  if (Json const& missing = optional_member(settings, "missing"); missing.is_number())
    model.missing_values = numbers_in<double>(shortest_text(missing.get<float>()), "missing");
} catch (Error const&) {  // NOLINT(bugprone-empty-catch): an attribute is free text, and this one is not the wrapper's
}

void read_objective(Json const& source, Version const& version, Model& model) {
  model.objective = source.at("name").get<std::string>();
  if (model.objective == "reg:linear") model.objective = "reg:squarederror";
  XgboostObjective const* objective = find_xgboost_objective(model.objective);
  if (!objective) fail("its objective ", model.objective, " is unknown, so its predictions cannot be reproduced");
  model.link = objective->link;
  if (model.link == Link::sorted && version < Version{3, 4}) model.link = Link::identity;

  Parameters parameters;
  parameters.objective = model.objective;
  Json const settings = source.value(std::string(objective->block), Json::object());
  for (auto const& setting : settings.items()) {
    try {
      parameters.set(setting.key(), setting.value().get<std::string>());
    } catch (
        Error const&) {  // NOLINT(bugprone-empty-catch): a training setting that Kermes lacks changes no prediction
    }
  }
  model.parameters = recorded(parameters);
}

void read_intercepts(Json const& sizes, Version const& version, Model& model) {
  int const classes = size_in(sizes, "num_class", 0, limits::outputs);
  int const targets = size_in(sizes, "num_target", 1, limits::outputs);
  if (classes > 1 && targets > 1) fail("it has both ", classes, " classes and ", targets, " targets");
  std::size_t const margins = std::max(classes, targets);
  auto scores = numbers_in<float>(sizes.at("base_score").get<std::string>(), "base_score");
  if (scores.size() == 1) scores = std::vector(margins, scores[0]);
  if (scores.size() != margins) fail("base_score has ", scores.size(), " values for ", margins, " outputs");
  model.intercepts = intercepts_of(scores, model.link, version >= Version{3, 2});
  model.outputs.resize(margins);
}

void read_trees(Json const& booster, Json const& forest, Model& model) {
  Json const& dropout = optional_member(booster.contains("weight_drop") ? booster : forest, "weight_drop");
  Json const& trees = forest.at("trees");
  for (std::size_t t = 0; t < trees.size(); ++t) {
    try {
      Tree& tree =
          model.trees.emplace_back(read_xgboost_tree(trees.at(t), dropout.empty() ? 1 : float_of(dropout.at(t))));
      tree.output = std::int32_t(integer_of(forest.at("tree_info").at(t)));
      // Without feature_types, only the splits tell.
      for (Node const& node : tree.nodes)
        if (node.category_set >= 0 && std::size_t(node.feature) < model.features.size())
          model.features[node.feature].categorical = true;
    } catch (Error const& error) {
      fail("in tree ", t, ", ", error.what());
    }
  }
}

void read_rounds(Json const& learner, Json const& forest, Model& model) {
  if (forest.contains("iteration_indptr")) {
    Json const& starts = forest.at("iteration_indptr");
    for (std::size_t i = 1; i < starts.size(); ++i) model.round_ends.push_back(std::int32_t(integer_of(starts.at(i))));
  } else {
    std::size_t const parallel = size_in(forest.at("gbtree_model_param"), "num_parallel_tree", 1, 1 << 30);
    for (std::size_t end = 0; end < model.trees.size();) {
      end = std::min(end + parallel * model.margins(), model.trees.size());
      model.round_ends.push_back(std::int32_t(end));
    }
  }
  Json const& best = optional_member(optional_member(learner, "attributes"), "best_iteration");
  int const round = best.is_string() ? number_from<int>(best.get<std::string>()).value_or(-1) : -1;
  if (round >= 0 && round < model.rounds()) model.best_round = round;
}

Model read_document(Json const& document) {
  if (!document.contains("learner") || !document.contains("version"))
    fail("it is JSON, but not an XGBoost model; write one with save_model, not dump_model or save_config");
  auto const version = document.at("version").get<Version>();
  Json const& learner = document.at("learner");
  Json const& booster = learner.at("gradient_booster");
  if (booster.at("name") == "gblinear") fail("it is a gblinear model, which has no trees");
  Json const& forest = (booster.contains("gbtree") ? booster.at("gbtree") : booster).at("model");

  Model model;
  model.features = read_features(learner);
  read_objective(learner.at("objective"), version, model);
  read_intercepts(learner.at("learner_model_param"), version, model);
  read_trees(booster, forest, model);
  read_rounds(learner, forest, model);
  read_categories(optional_member(optional_member(forest, "cats"), "enc"), version >= Version{3, 4}, model);
  read_missing_value(learner, model);
  return model;
}

/// After its brace, UBJSON has the type of a length or a count.
Json parse(std::string_view bytes) {
  return bytes.find_first_of("LlIiU#", 1) == 1 ? parse_ubjson(bytes) : parse_json(bytes);
}

}  // namespace

Model from_xgboost(std::string_view bytes) try {
  Model model = read_document(parse(bytes));
  validate(model);
  return model;
} catch (Json::exception const& error) {
  fail("it is not a whole XGBoost model: ", error.what());
}

bool is_only_xgboost_model(std::string_view bytes) try {
  Json const document = parse(bytes);
  read_document(document);
  return document.size() == 2;
} catch (std::exception const&) {
  return false;
}

}  // namespace kermes::detail
