#include <functional>
#include <kermes/limits.hpp>

#include "lightgbm/lightgbm.hpp"
#include "lightgbm/parts.hpp"
#include "model/float32.hpp"

namespace kermes::detail {
namespace {

struct Document {
  LightgbmSection header;
  std::vector<LightgbmSection> trees;
  LightgbmSection parameters;
  std::string_view category_names;
};

/// Before version 2.1, no line ends the trees.
bool follows_the_trees(std::string_view line) {
  return line == "end of trees" || line == "feature importances:" || line == "feature_importances:" ||
         line == "parameters:" || take(line, "pandas_categorical:");
}

void require_all_trees(Document& document, bool has_end) {
  auto& trees = document.trees;
  if (document.header.has("tree_sizes")) {
    std::size_t const listed = pieces_of(document.header["tree_sizes"], " ").size();
    if (trees.size() < listed) fail("it is cut short: it has ", trees.size(), " of ", listed, " trees");
    trees.resize(listed);
    if (!trees.empty() && trees.back().has("shrinkage")) return;
  }
  if (!has_end) fail("it is cut short: the line \"end of trees\" is missing");
}

Document split_document(std::string_view text) {
  Document document;
  bool past_trees = false;
  for (std::string_view line : pieces_of(text, "\r\n")) {
    past_trees |= follows_the_trees(line);
    if (past_trees) {
      if (take(line, "pandas_categorical:"))
        document.category_names = line;
      else if (take(line, "["))
        document.parameters.add(trimmed(line, "] "), ':');
    } else if (take(line, "Tree=")) {
      document.trees.emplace_back();
    } else {
      (document.trees.empty() ? document.header : document.trees.back()).add(line, '=');
    }
  }
  require_all_trees(document, past_trees);
  if (!document.trees.empty() && document.trees[0].has("leaf_parent") && !document.trees[0].has("num_cat"))
    fail("it is from the first releases of LightGBM, whose trees LightGBM itself no longer loads; train it again");
  // Those files state no parameters either, and the first tree holds the intercept.
  if (!document.parameters.has("learning_rate") && document.trees.size() > 1 &&
      document.trees.back().has("shrinkage") && document.trees.back()["shrinkage"] != "1")
    document.parameters.set("learning_rate", document.trees.back()["shrinkage"]);
  return document;
}

FeatureList read_features(Document const& document, std::vector<std::string_view> const& ranges) {
  std::size_t const count = document.header.integer("max_feature_idx", 0, limits::features - 1) + 1;
  auto const names = pieces_of(document.header["feature_names"], " ");
  if (names.size() != count || ranges.size() != count)
    fail("it has ", names.size(), " feature_names and ", ranges.size(), " feature_infos for ", count, " features");

  bool is_named = false;
  for (std::size_t j = 0; j < count; ++j) is_named |= names[j] != "Column_" + shortest_text(j);
  FeatureList features(count);
  for (std::size_t j = 0; j < count; ++j) {
    if (is_named) features[j].name = names[j];
    if (ranges[j] != "none" && ranges[j][0] != '[') features[j].categorical = true;
  }
  if (document.parameters.has("categorical_feature"))
    for (std::string_view const listed : pieces_of(document.parameters["categorical_feature"], " ,"))
      if (auto const j = number_from<std::size_t>(listed); j && *j < count && ranges[*j] == "none")
        features[*j].categorical = true;
  return features;
}

void read_trees(std::vector<LightgbmSection> const& trees, double scale, std::vector<FeatureUse>& uses,
                bool tests_zeros, Model& model) {
  model.trees.clear();
  model.round_ends.clear();
  for (std::size_t t = 0; t < trees.size(); ++t) {
    try {
      model.trees.push_back(read_lightgbm_tree(trees[t], scale, uses, tests_zeros));
    } catch (Error const& error) {
      fail("in tree ", t, ", ", error.what());
    }
    model.trees.back().output = std::int32_t(t % model.margins());
    if (model.trees.back().output == model.margins() - 1) model.round_ends.push_back(std::int32_t(t + 1));
  }
}

/// LightGBM compares doubles. Codes are integers, for which float32 is exact.
void settle_features(std::vector<FeatureUse> const& uses, Model& model) {
  FeatureList const& features = model.features;
  for (std::size_t j = 0; j < uses.size(); ++j) {
    if (uses[j].zero_is_missing && !uses[j].has_two_zeros()) model.features[j].zero_is_missing = true;
    if ((uses[j].is_numeric || uses[j].is_linear) && !features[j].categorical) model.features[j].is_double = true;
  }
  for (Tree& tree : model.trees)
    for (Node& node : tree.nodes)
      if (!node.is_leaf() && features[node.feature].categorical) node.threshold = float32_at_or_above(node.threshold);
}

}  // namespace

Model from_lightgbm(std::string_view text) {
  Document document = split_document(text);
  LightgbmSection const& header = document.header;
  auto const ranges = pieces_of(header["feature_infos"], " ");
  Model model;
  model.lightgbm_inputs = true;
  model.averages_rounds = header.has("average_output");
  model.features = read_features(document, ranges);
  model.intercepts.resize(header.integer(header.has("num_tree_per_iteration") ? "num_tree_per_iteration" : "num_class",
                                         1, limits::outputs));
  model.outputs.resize(model.margins());
  double scale = read_lightgbm_objective(header, document.parameters, model);
  std::size_t const rounds = document.trees.size() / model.margins();
  document.trees.resize(rounds * model.margins());  // LightGBM too uses only whole rounds
  if (model.averages_rounds && rounds > 0) scale /= double(rounds);

  std::vector<FeatureUse> uses(ranges.size());
  read_trees(document.trees, scale, uses, false, model);
  for (std::size_t j = 0; j < uses.size(); ++j)
    if (uses[j].is_categorical) model.features[j].categorical = true;
  name_lightgbm_categories(document.category_names, ranges, uses, model);
  settle_features(uses, model);
  validate(model);
  if (std::any_of(uses.begin(), uses.end(), std::mem_fn(&FeatureUse::has_two_zeros))) {
    read_trees(document.trees, scale, uses, true, model);
    settle_features(uses, model);
    validate(model);
  }
  return model;
}

}  // namespace kermes::detail
