#include "prediction/shap_forest.hpp"

#include <kermes/detail/numerics/float_bits.hpp>

namespace kermes::detail {
namespace {

char const* obstacle_in(Tree const& tree) {
  if (!tree.linear_leaves.empty()) return "SHAP values are not defined for linear leaves; train without linear_tree";
  if (tree.nodes.size() == 1) return nullptr;
  bool covered = true;
  for (Node const& node : tree.nodes) covered = covered && is_finite(node.cover) && node.cover >= 0;
  if (covered && tree.nodes[0].cover > 0) return nullptr;
  return "SHAP values need the cover of every node, which this model lacks";
}

}  // namespace

ShapForest::ShapForest(TreeList const& source, PackedInputs const& inputs) {
  std::size_t count = 0;
  for (kermes::Tree const* tree : source) {
    if ((obstacle = obstacle_in(*tree))) return;
    count += tree->nodes.size();
  }
  nodes.reserve(count);
  for (kermes::Tree const* tree : source) {
    trees.push_back({nodes.size(), tree->nodes.size(), tree->output, tree->width});
    for (kermes::Node const& node : tree->nodes)
      if (node.is_leaf())
        nodes.push_back({int(leaf_values.size()) + node.left * tree->width, -1, 0, -1, node.cover});
      else
        nodes.push_back({node.left, 2 * inputs.used_feature_of(node.feature) + node.missing_goes_left,
                         inputs.key_of_split(node),
                         node.category_set < 0 ? -1 : int(category_sets.size()) + node.category_set, node.cover});
    leaf_values.insert(leaf_values.end(), tree->leaf_values.begin(), tree->leaf_values.end());
    category_sets.insert(category_sets.end(), tree->category_sets.begin(), tree->category_sets.end());
  }
}

}  // namespace kermes::detail
