#include <kermes/limits.hpp>
#include <kermes/parameters.hpp>

#include "lightgbm/lightgbm.hpp"
#include "lightgbm/section.hpp"
#include "xgboost/json.hpp"

namespace kermes::detail {
namespace {

struct Document {
  LightgbmSection header;
  std::vector<LightgbmSection> trees;
  std::string_view categorical_features;
  std::string_view category_names;
};

struct Objective {
  std::string_view name;
  Link link;
  /// Empty where Kermes has no such loss.
  std::string_view our_name;
};

constexpr Objective objectives[] = {
    {"regression", Link::identity, "reg:squarederror"},
    {"regression_l1", Link::identity, "reg:absoluteerror"},
    {"huber", Link::identity, ""},
    {"fair", Link::identity, ""},
    {"quantile", Link::identity, ""},
    {"mape", Link::identity, ""},
    {"custom", Link::identity, ""},
    {"poisson", Link::exp, "count:poisson"},
    {"gamma", Link::exp, "reg:gamma"},
    {"tweedie", Link::exp, "reg:tweedie"},
    {"binary", Link::sigmoid, "binary:logistic"},
    {"cross_entropy", Link::sigmoid, "reg:logistic"},
    {"cross_entropy_lambda", Link::softplus, ""},
    {"multiclass", Link::softmax, "multi:softprob"},
    {"multiclassova", Link::sigmoid, ""},
    {"lambdarank", Link::identity, "rank:ndcg"},
    {"rank_xendcg", Link::identity, "rank:ndcg"},
};

/// Removes `prefix` if the text starts with it.
bool take(std::string_view& text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Document split_document(std::string_view text) {
  Document document;
  bool past_trees = false;
  for (std::string_view line : pieces_of(text, "\r\n")) {
    if (past_trees) {
      if (take(line, "[categorical_feature:")) document.categorical_features = line;
      if (take(line, "pandas_categorical:")) document.category_names = line;
    } else if (line == "end of trees") {
      past_trees = true;
    } else if (take(line, "Tree=")) {
      document.trees.emplace_back();
    } else {
      (document.trees.empty() ? document.header : document.trees.back()).add(line);
    }
  }
  if (!past_trees) fail("it is cut short: the line \"end of trees\" is missing");
  return document;
}

std::vector<Feature> read_features(Document const& document) {
  std::size_t const count = document.header.integer("max_feature_idx", 0, limits::features - 1) + 1;
  auto const names = pieces_of(document.header["feature_names"], " ");
  auto const ranges = pieces_of(document.header["feature_infos"], " ");
  if (names.size() != count || ranges.size() != count)
    fail("it has ", names.size(), " feature_names and ", ranges.size(), " feature_infos for ", count, " features");

  bool is_named = false;
  for (std::size_t j = 0; j < count; ++j) is_named |= names[j] != text("Column_", j);
  std::vector<Feature> features(count);
  for (std::size_t j = 0; j < count; ++j) {
    if (is_named) features[j].name = names[j];
    features[j].categorical = ranges[j] != "none" && ranges[j][0] != '[';
  }
  for (std::string_view const listed : pieces_of(document.categorical_features, " ,]"))
    if (auto const j = number_from<std::size_t>(listed); j && *j < count) features[*j].categorical = true;
  return features;
}

/// Python lists the names for each column that pandas held as categories, and does not say which columns those were.
void name_categories(std::string_view json, Model& model) {
  Json const lists = json.empty() ? Json() : parse_json(json);
  if (!lists.is_array() || lists.empty()) return;
  std::vector<Feature*> categorical;
  for (Feature& feature : model.features)
    if (feature.categorical) categorical.push_back(&feature);
  if (categorical.size() != lists.size()) {
    model.note = "LightGBM's category names could not be matched to features: give categories as their codes.";
    return;
  }
  for (std::size_t i = 0; i < lists.size(); ++i)
    for (Json const& name : lists[i])
      categorical[i]->categories.push_back(name.is_string() ? name.get<std::string>() : name.dump());
}

/// Returns the factor that the objective applies to a margin before the link.
double read_objective(LightgbmSection const& header, Model& model) {
  auto words = pieces_of(header.has("objective") ? header["objective"] : "", " ");
  if (words.empty()) words = {"custom"};
  auto const* objective = std::find_if(std::begin(objectives), std::end(objectives),
                                       [&](Objective const& known) { return known.name == words[0]; });
  if (objective == std::end(objectives))
    fail("its objective ", words[0].substr(0, 40), " is unknown, so its predictions cannot be reproduced");

  double scale = 1;
  model.link = objective->link;
  for (std::string_view word : words) {
    if (word == "sqrt" && model.link == Link::identity) model.link = Link::signed_square;
    if (take(word, "sigmoid:")) scale = numbers_in<double>(word, "sigmoid", 1)[0];
  }
  bool const is_ours = !objective->our_name.empty() && model.link == objective->link;
  model.objective = is_ours ? std::string(objective->our_name) : text("lightgbm:", objective->name);
  if (is_ours) {
    Parameters parameters;
    parameters.objective = model.objective;
    if (model.link == Link::softmax) parameters.num_class = model.margins();
    model.parameters = recorded(parameters);
  }
  return scale;
}

void read_trees(std::vector<LightgbmSection> const& trees, double scale, Model& model) {
  std::vector<MissingKinds> missing(model.features.size());
  for (std::size_t t = 0; t < trees.size(); ++t) {
    try {
      model.trees.push_back(read_lightgbm_tree(trees[t], scale, model.features, missing));
    } catch (Error const& error) {
      fail("in tree ", t, ", ", error.what());
    }
    model.trees.back().output = std::int32_t(t % model.margins());
    if (model.trees.back().output == model.margins() - 1) model.round_ends.push_back(std::int32_t(t + 1));
  }
  for (std::size_t j = 0; j < missing.size(); ++j) {
    if (missing[j].zero && missing[j].nan)
      fail("feature ", j, " has zero as missing in only some splits; train with one setting of zero_as_missing");
    model.features[j].zero_is_missing = missing[j].zero;
  }
}

}  // namespace

Model from_lightgbm(std::string_view text) {
  Document const document = split_document(text);
  Model model;
  model.lightgbm_inputs = true;
  model.features = read_features(document);
  model.intercepts.resize(document.header.integer("num_tree_per_iteration", 1, limits::outputs));
  model.outputs.resize(model.margins());
  double scale = read_objective(document.header, model);
  std::size_t const rounds = document.trees.size() / model.margins();
  if (document.header.has("average_output") && rounds > 0) scale /= double(rounds);
  read_trees(document.trees, scale, model);
  name_categories(document.category_names, model);
  validate(model);
  return model;
}

}  // namespace kermes::detail
