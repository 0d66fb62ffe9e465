#include <kermes/limits.hpp>

#include "lightgbm/splits.hpp"

namespace kermes::detail {
namespace {

std::vector<std::vector<std::uint32_t>> read_category_sets(LightgbmSection const& source) {
  std::vector<std::vector<std::uint32_t>> sets;
  int const count = source.integer("num_cat", 0, limits::nodes_per_tree);
  if (count == 0) return sets;
  auto const bounds = source.numbers<std::uint32_t>("cat_boundaries", count + 1);
  if (!std::is_sorted(bounds.begin(), bounds.end())) fail("cat_boundaries does not ascend");
  auto const words = source.numbers<std::uint32_t>("cat_threshold", bounds.back());
  for (int i = 0; i < count; ++i) sets.emplace_back(words.begin() + bounds[i], words.begin() + bounds[i + 1]);
  return sets;
}

/// For a line that LightGBM takes as zeros if it is absent. A tree of one leaf may leave it empty.
template <class T>
std::vector<T> optional_numbers(LightgbmSection const& source, std::string_view key, std::size_t count) {
  return source.has(key) && !source[key].empty() ? source.numbers<T>(key, count) : std::vector<T>(count);
}

/// The splits, then the leaves. Covers are counts of rows, by which LightGBM weighs its SHAP values.
std::vector<ForeignNode> read_nodes(LightgbmSection const& source, int leaves, std::size_t sets,
                                    std::vector<FeatureUse>& uses, bool tests_zeros) {
  int const splits = leaves - 1;
  auto const split_features = source.numbers<std::int32_t>("split_feature", splits);
  auto const thresholds = source.numbers<double>("threshold", splits);
  auto const decisions = optional_numbers<int>(source, "decision_type", splits);
  auto const lefts = source.numbers<std::int32_t>("left_child", splits);
  auto const rights = source.numbers<std::int32_t>("right_child", splits);
  auto const gains = optional_numbers<double>(source, "split_gain", splits);
  auto const split_covers = optional_numbers<double>(source, "internal_count", splits);
  auto const leaf_covers = optional_numbers<double>(source, "leaf_count", leaves);
  auto const node_of = [&](std::int64_t child) { return child < 0 ? splits - child - 1 : child < splits ? child : -1; };

  std::vector<ForeignNode> linked(splits + leaves);
  std::vector<bool> needs_test(linked.size());
  for (int i = 0; i < splits; ++i) {
    ForeignNode& split = linked[i];
    std::int32_t const feature = split.node.feature = split_features[i];
    if (std::size_t(feature) >= uses.size()) fail("a node splits feature ", feature, " of ", uses.size());
    split.left = node_of(lefts[i]);
    split.right = node_of(rights[i]);
    split.node.gain = gains[i];
    split.node.cover = split_covers[i];
    set_lightgbm_rule(split, thresholds[i], decisions[i], sets, uses[feature]);
    needs_test[i] = takes_zero_as_missing(decisions[i]) && uses[feature].has_two_zeros();
  }
  for (int leaf = 0; leaf < leaves; ++leaf) {
    linked[splits + leaf].node.left = leaf;
    linked[splits + leaf].node.cover = leaf_covers[leaf];
  }
  return tests_zeros ? with_tests_for_zero(linked, needs_test) : linked;
}

std::vector<LinearLeaf> read_linear_leaves(LightgbmSection const& source, std::size_t leaves, double scale) {
  auto const constants = optional_numbers<double>(source, "leaf_const", leaves);
  auto const counts = optional_numbers<std::uint32_t>(source, "num_features", leaves);
  std::size_t total = 0;
  for (std::uint32_t const count : counts) total += count;
  auto const features = source.numbers<std::int32_t>("leaf_features", total);
  auto const slopes = source.numbers<double>("leaf_coeff", total);

  std::vector<LinearLeaf> linear(leaves);
  for (std::size_t leaf = 0, next = 0; leaf < leaves; ++leaf) {
    linear[leaf].coefficients.push_back(scale * constants[leaf]);
    for (std::size_t const end = next + counts[leaf]; next < end; ++next) {
      linear[leaf].features.push_back(features[next]);
      linear[leaf].coefficients.push_back(scale * slopes[next]);
    }
  }
  return linear;
}

}  // namespace

Tree read_lightgbm_tree(LightgbmSection const& source, double scale, std::vector<FeatureUse>& uses, bool tests_zeros) {
  int const leaves = source.integer("num_leaves", 1, limits::nodes_per_tree / 2);
  auto const values = source.numbers<double>("leaf_value", leaves);
  std::vector<LinearLeaf> linear;
  if (source.has("is_linear") && source.integer("is_linear", 0, 1) == 1)
    linear = read_linear_leaves(source, leaves, scale);
  for (LinearLeaf const& leaf : linear)
    for (std::int32_t const feature : leaf.features)
      if (std::size_t(feature) < uses.size()) uses[feature].is_linear = true;

  Tree tree;
  tree.category_sets = read_category_sets(source);
  tree.nodes = arrange(read_nodes(source, leaves, tree.category_sets.size(), uses, tests_zeros));
  for (Node& node : tree.nodes) {
    if (!node.is_leaf()) continue;
    std::int32_t const id = std::exchange(node.left, std::int32_t(tree.leaf_ids.size()));
    tree.leaf_ids.push_back(id);
    tree.leaf_values.push_back(leaf_value(scale * values[id]));
    if (!linear.empty()) tree.linear_leaves.push_back(linear[id]);
  }
  return tree;
}

}  // namespace kermes::detail
