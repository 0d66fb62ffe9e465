#include <algorithm>
#include <cmath>
#include <kermes/limits.hpp>
#include <kermes/model.hpp>

#include "model/averaging.hpp"
#include "model/float32.hpp"
#include "model/surrogate_state.hpp"

namespace kermes {
namespace {

using detail::fail;
using detail::is_float32;

template <class Values>
bool all_finite(Values const& values) {
  return std::all_of(values.begin(), values.end(), [](auto value) { return std::isfinite(value); });
}

template <class Items>
bool is_index(std::int64_t index, Items const& items) {
  return index >= 0 && index < std::int64_t(items.size());
}

void check_count(std::size_t count, char const* things, int most) {
  if (count < 1 || count > std::size_t(most)) fail("it has ", count, " ", things, ", but needs 1 to ", most);
}

void check_scaling(Scaling const& scaling, char const* kind, std::size_t index) {
  if (scaling.transform > Transform::asinh) fail(kind, " ", index, " has unknown transform ", int(scaling.transform));
  if (!std::isfinite(scaling.offset) || !std::isfinite(scaling.scale) || scaling.scale == 0)
    fail(kind, " ", index, " has offset ", scaling.offset, " and scale ", scaling.scale,
         ", but both must be finite and the scale not 0");
}

void check_features(FeatureList const& features) {
  check_count(features.size(), "features", limits::features);
  auto const check_name = [&](std::size_t j) {
    if (features[j].name.empty() != features[0].name.empty())
      fail("only one of features 0 and ", j, " has a name; name all features or none");
  };
  for (std::size_t j = 0; !features[0].name.empty() && j < features.size(); ++j) check_name(j);
  for (auto const& [j, feature] : features.stored()) {
    check_name(j);
    check_scaling(feature.scaling, "feature", j);
    if (feature.categorical && feature.is_double) fail("feature ", j, " is categorical, and so cannot be a double");
    if (feature.categories.size() > std::size_t(limits::categories))
      fail("feature ", j, " has ", feature.categories.size(), " categories, but the limit is ", limits::categories);
  }
}

void check_outputs(Model const& model) {
  std::size_t const margins = model.intercepts.size();
  check_count(margins, "intercepts", limits::outputs);
  if (!all_finite(model.intercepts)) fail("an intercept is not finite");
  if (model.outputs.size() != margins) fail("it has ", model.outputs.size(), " outputs for ", margins, " intercepts");
  for (std::size_t k = 0; k < margins; ++k) check_scaling(model.outputs[k].scaling, "output", k);
  if (model.link > Link::signed_square) fail("it has unknown link ", int(model.link));
  std::size_t const classes = model.classes.size();
  if (classes != 0 && classes != margins && !(classes == 2 && margins == 1))
    fail("it names ", classes, " classes for ", margins, " margins");
}

void check_rounds(Model const& model) {
  auto const& ends = model.round_ends;
  if (!std::is_sorted(ends.begin(), ends.end()) || (!ends.empty() && ends.front() < 0))
    fail("the ends of its rounds do not ascend from 0");
  std::size_t const in_rounds = ends.empty() ? 0 : ends.back();
  if (in_rounds != model.trees.size()) fail("its rounds hold ", in_rounds, " trees, but it has ", model.trees.size());
  if (model.best_round != -1 && !is_index(model.best_round, ends))
    fail("its best round is ", model.best_round, ", but it has ", ends.size(), " rounds");
}

void check_split(Model const& model, Tree const& tree, std::size_t index) {
  Node const& node = tree.nodes[index];
  if (!is_index(node.feature, model.features))
    fail("node ", index, " splits feature ", node.feature, ", but there are ", model.features.size());
  if (std::isnan(node.threshold)) fail("node ", index, " has a threshold of NaN");
  if (!is_float32(node.threshold) && !model.features[node.feature].is_double)
    fail("node ", index, " has a threshold that is no float32, but feature ", node.feature, " is not a double");
  if (node.category_set == -1) return;
  if (!is_index(node.category_set, tree.category_sets))
    fail("node ", index, " uses category set ", node.category_set, ", but there are ", tree.category_sets.size());
  if (!model.features[node.feature].categorical)
    fail("node ", index, " has a category set, but feature ", node.feature, " is numeric");
}

/// Returns the number of leaves.
std::size_t check_nodes(Model const& model, Tree const& tree) {
  check_count(tree.nodes.size(), "nodes", limits::nodes_per_tree);
  std::vector<int> depths(tree.nodes.size(), 0);
  std::vector<bool> numbered((tree.nodes.size() + 1) / 2, false);
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    Node const& node = tree.nodes[i];
    if (i > 0 && depths[i] == 0) fail("node ", i, " has no parent");
    if (node.is_leaf()) {
      if (!is_index(node.left, numbered) || numbered[node.left])
        fail("node ", i, " has leaf number ", node.left, ", which is out of range or taken");
      numbered[node.left] = true;
      continue;
    }
    check_split(model, tree, i);
    if (node.left <= std::int64_t(i) || !is_index(std::int64_t(node.left) + 1, tree.nodes))
      fail("node ", i, " has child ", node.left, ", but children come after their parent and inside the tree");
    if (depths[node.left] != 0 || depths[node.left + 1] != 0) fail("a child of node ", i, " has two parents");
    if (depths[i] == limits::depth) fail("it is deeper than the limit of ", limits::depth);
    depths[node.left] = depths[node.left + 1] = depths[i] + 1;
  }
  return numbered.size();
}

void check_linear_leaf(Model const& model, LinearLeaf const& leaf, std::size_t width) {
  for (std::int32_t const feature : leaf.features)
    if (!is_index(feature, model.features))
      fail("a linear leaf uses feature ", feature, ", but there are ", model.features.size());
  std::size_t const needed = width * (leaf.features.size() + 1);
  if (leaf.coefficients.size() != needed)
    fail("a linear leaf has ", leaf.coefficients.size(), " coefficients, but needs ", needed);
  if (!all_finite(leaf.coefficients)) fail("a linear leaf has a coefficient that is not finite");
}

void check_tree(Model const& model, Tree const& tree) {
  bool const adds_to_one = tree.width == 1 && is_index(tree.output, model.intercepts);
  bool const adds_to_all = tree.width == model.margins() && tree.output == 0;
  if (!adds_to_one && !adds_to_all)
    fail("it adds to ", tree.width, " margins from output ", tree.output, ", but there are ", model.margins());

  std::size_t const leaves = check_nodes(model, tree);
  if (tree.leaf_values.size() != leaves * tree.width)
    fail("it has ", tree.leaf_values.size(), " leaf values, but needs ", leaves * tree.width);
  if (!all_finite(tree.leaf_values)) fail("a leaf value is not finite");

  // LightGBM takes any integers as codes, such as postcodes. Prediction tells apart those that a float32 can.
  constexpr std::size_t max_codes = 1 << 24;
  for (auto const& set : tree.category_sets)
    if (set.size() > max_codes / 32) fail("a category set has codes past the limit of ", max_codes - 1);

  if (!tree.linear_leaves.empty() && tree.linear_leaves.size() != leaves)
    fail("it has ", tree.linear_leaves.size(), " linear leaves for ", leaves, " leaves");
  for (LinearLeaf const& leaf : tree.linear_leaves) check_linear_leaf(model, leaf, tree.width);
  if (!tree.leaf_ids.empty() && tree.leaf_ids.size() != leaves)
    fail("it has ", tree.leaf_ids.size(), " leaf ids for ", leaves, " leaves");
}

void check_trees(Model const& model) {
  std::size_t nodes = 0;
  for (std::size_t t = 0; t < model.trees.size(); ++t) {
    nodes += model.trees[t].nodes.size();
    if (nodes > std::size_t(limits::nodes_per_model)) fail("it has more than ", limits::nodes_per_model, " nodes");
    try {
      check_tree(model, model.trees[t]);
    } catch (Error const& error) {
      fail("in tree ", t, ", ", error.what());
    }
  }
}

void check_smooth(Model const& model) {
  SmoothModel const& smooth = model.smooth;
  if (!model.is_smooth() && smooth.trees.empty()) return;
  validate(smooth);
  bool const has_intercept =
      std::any_of(model.intercepts.begin(), model.intercepts.end(), [](float x) { return x != 0; });
  if (!model.trees.empty() || has_intercept || model.link != Link::identity || model.averages_rounds)
    fail("it is smooth, and so cannot have other trees, intercepts or a link");
  if (smooth.inputs.size() != model.features.size() || smooth.outputs() != model.margins() ||
      int(smooth.trees.size()) != model.rounds())
    fail("its smooth part has other inputs, outputs or rounds than the rest");
  for (SmoothInput const& input : smooth.inputs)
    if (model.features[input.feature].categorical == input.category_ranks.empty())
      fail("feature ", input.feature, " has another type in its smooth part");
}

}  // namespace

void validate(Model const& model) {
  try {
    check_features(model.features);
    if (!all_finite(model.missing_values)) fail("a value that stands for a missing one is not finite");
    check_outputs(model);
    check_rounds(model);
    check_trees(model);
    check_smooth(model);
    detail::check_surrogate(model);
  } catch (Error const& error) {
    fail("the model is not valid: ", error.what());
  }
}

Model first_rounds(Model model, int rounds) {
  if (rounds < 0 || rounds > model.rounds())
    fail("the first ", rounds, " rounds were asked for, but the model has ", model.rounds());
  if (model.averages_rounds) detail::average_over(model, rounds);
  if (rounds < model.rounds()) model.surrogate = {};
  model.round_ends.resize(rounds);
  model.trees.resize(rounds == 0 ? 0 : model.round_ends.back());
  if (model.is_smooth()) model.smooth.trees.resize(rounds);
  if (model.best_round >= rounds) {
    model.best_round = -1;
    model.best_score.reset();
  }
  return model;
}

}  // namespace kermes
