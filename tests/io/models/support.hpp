#pragma once

#include <unistd.h>

#include <filesystem>
#include <kermes/io.hpp>
#include <random>

#include "files/files.hpp"
#include "support/errors.hpp"

namespace kermes::model_tests {

/// A new folder that goes with this object.
class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / detail::text("kermes-models-", std::random_device()())) {
    std::filesystem::create_directory(path_);
  }
  Folder(Folder const&) = delete;
  Folder& operator=(Folder const&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string operator/(std::string const& name) const { return path_ / name; }
  auto entries() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::filesystem::path path_;
};

inline Model load_bytes(std::string const& bytes) {
  Folder const folder;
  detail::write_file(folder / "model", bytes);
  return load(folder / "model");
}

inline Model through(std::string const& file_name, Model const& model) {
  Folder const folder;
  save(model, folder / file_name);
  return load(folder / file_name);
}

using Edits = std::vector<std::pair<std::string, std::string>>;

inline std::string edited(std::string text, Edits const& edits) {
  for (auto const& [from, to] : edits) text.replace(text.find(from), from.size(), to);
  return text;
}

/// A split of feature 0 at 1, with leaves -1 and +1.
inline std::string const xgboost_stump_tree = R"({"id":0,"left_children":[1,-1,-1],"right_children":[2,-1,-1],
  "split_indices":[0,0,0],"split_conditions":[1.0,-1.0,1.0],"default_left":[1,0,0],"split_type":[0,0,0],
  "categories":[0],"categories_nodes":[0],"categories_segments":[0],"categories_sizes":[1],
  "tree_param":{"num_nodes":"3","size_leaf_vector":"1"}})";

inline std::string xgboost_stumps(int count, Edits const& edits = {}) {
  std::string trees, outputs;
  for (int t = 0; t < count; ++t) {
    trees += (t > 0 ? "," : "") + xgboost_stump_tree;
    outputs += t > 0 ? ",0" : "0";
  }
  return edited(R"({"version":[3,4,0],"learner":{"attributes":{},"objective":{"name":"reg:squarederror"},
    "learner_model_param":{"base_score":"0","num_class":"0","num_feature":"1"},
    "gradient_booster":{"name":"gbtree","model":{"gbtree_model_param":{},"tree_info":[)" +
                    outputs + "],\"trees\":[" + trees + "]}}}}",
                edits);
}

inline std::string lightgbm_stump(Edits const& edits = {}) {
  return edited(
      "tree\nnum_tree_per_iteration=1\nmax_feature_idx=0\nobjective=regression\nfeature_names=Column_0\n"
      "feature_infos=[0:2]\n\nTree=0\nnum_leaves=2\nnum_cat=0\nsplit_feature=0\nthreshold=1\ndecision_type=2\n"
      "left_child=-1\nright_child=-2\nleaf_value=-1 1\n\nend of trees\n\npandas_categorical:null\n",
      edits);
}

/// Seeded models that use every member, or only those that XGBoost has.
class RandomModels {
 public:
  RandomModels(unsigned seed, bool exportable) : random_(seed), exportable_(exportable) {}

  int below(int count) { return int(random_() % count); }
  float number() { return float(below(2001) - 1000) / 333; }

  Model next() {
    Model model;
    model.features.resize(1 + below(5));
    model.outputs.resize(1 + below(3));
    for (std::size_t j = 0; j < model.features.size(); ++j) fill_feature(model.features[j], j);
    for (std::size_t k = 0; k < model.outputs.size(); ++k) model.intercepts.push_back(number());
    model.link = Link(below(exportable_ ? 8 : 10));
    if (model.margins() == 1 && (model.link == Link::softmax || model.link == Link::argmax)) model.link = Link::exp;
    int const width = below(2) ? model.margins() : 1;
    for (int round = below(4); round > 0; --round) {
      for (int k = 0; k < model.margins(); k += width) model.trees.push_back(tree(model, k, width));
      model.round_ends.push_back(int(model.trees.size()));
    }
    model.best_round = below(model.rounds() + 1) - 1;
    if (!exportable_) describe(model);
    return model;
  }

 private:
  void fill_feature(Feature& feature, std::size_t index) {
    feature.name = detail::text("ρ \"true\", NaN\\", index);
    feature.categorical = below(3) == 0;
    if (feature.categorical) feature.categories = {"ß", "", "null"};
    feature.is_double = !exportable_ && !feature.categorical && below(2);
  }

  void describe(Model& model) {
    model.features[0].unit = "kg/m³";
    model.features[0].note = "two\nlines";
    model.features.back().zero_is_missing = below(2);
    if (!model.features[0].categorical) model.features[0].scaling = {Transform::asinh, number(), 1e-3};
    model.outputs.back() = {"p", "Pa", "static", {Transform::none, number(), 4}};
    model.classes.assign(model.margins(), "class");
    model.objective = "custom";
    model.lightgbm_inputs = below(2);
    model.parameters = {{"eta", "0.1"}, {"seed", detail::text(below(100))}};
    model.objective_state = {number(), 1e-300};
    model.note = "made at random";
    model.averages_rounds = below(2);
    if (below(2)) model.best_score = number();
    if (below(2)) model.missing_values = {-999, 1e300};
    if (below(2)) model.data_options = {{"weight", "w"}};
    if (below(2)) model.validity = {{number(), 4}, {0, -1, -1, 1}, {0, 255}, 9};
  }

  Tree tree(Model const& model, int output, int width) {
    Tree tree{output, width, {Node()}, {}, {}, {}, {}};
    bool const linear = !exportable_ && below(3) == 0;
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      Node node;
      node.cover = 1 + below(100);
      if (tree.nodes.size() < 20 && below(3) > 0)
        split(model, tree, node);
      else
        end(model, linear, tree, node);
      tree.nodes[i] = node;
    }
    if (!exportable_ && below(2)) tree.leaf_ids.resize((tree.nodes.size() + 1) / 2);
    for (std::int32_t& id : tree.leaf_ids) id = below(100);
    return tree;
  }

  void split(Model const& model, Tree& tree, Node& node) {
    node.feature = below(int(model.features.size()));
    node.left = int(tree.nodes.size());
    node.missing_goes_left = below(2);
    node.gain = below(100);
    tree.nodes.resize(tree.nodes.size() + 2);
    if (model.features[node.feature].categorical) {
      node.category_set = int(tree.category_sets.size());
      tree.category_sets.emplace_back(below(3), std::uint32_t(random_()));
    } else {
      node.threshold = below(10) > 0 ? number() : float(2 * below(2) - 1) * std::numeric_limits<float>::infinity();
      if (model.features[node.feature].is_double) node.threshold += 1e-12;
    }
  }

  void end(Model const& model, bool linear, Tree& tree, Node& node) {
    node.left = int(tree.leaf_values.size()) / tree.width;
    for (int k = 0; k < tree.width; ++k) tree.leaf_values.push_back(number());
    if (!linear) return;
    LinearLeaf& leaf = tree.linear_leaves.emplace_back();
    for (int j = 0; j < int(model.features.size()); ++j)
      if (!model.features[j].categorical && below(2)) leaf.features.push_back(j);
    while (leaf.coefficients.size() < tree.width * (leaf.features.size() + 1)) leaf.coefficients.push_back(number());
  }

  std::mt19937 random_;
  bool exportable_;
};

/// One with several rounds.
inline Model sample_model() {
  for (RandomModels models(1, false);;)
    if (Model model = models.next(); model.rounds() == 3) return model;
}

}  // namespace kermes::model_tests
