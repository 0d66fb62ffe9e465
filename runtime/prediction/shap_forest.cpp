#include "prediction/shap_forest.hpp"

#include <kermes/detail/numerics/elementary.hpp>
#include <utility>

namespace kermes::detail {
namespace {

/// Point `index` of the rule with `count` points: a root of the Legendre polynomial, by Newton's method.
QuadraturePoint gauss_point(int index, int count) {
  double const angle = 3.141592653589793 * (index + 0.75) / (count + 0.5);
  double x = 1;  // its cosine, by a series: the platform's might differ in the last bit
  for (int n = 32; n > 0; n -= 2) x = 1 - x * angle * angle / (n * (n - 1));
  double slope = 1;
  for (int step = 0; step < 8; ++step) {
    double value = 1;
    double lower = 0;
    for (int n = 1; n <= count; ++n) lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
    slope = count * (x * value - lower) / (x * x - 1);
    x -= value / slope;
  }
  return {(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

char const* obstacle_in(Tree const& tree) {
  if (!tree.linear_leaves.empty()) return "SHAP values are not defined for linear leaves; train without linear_tree";
  if (tree.nodes.size() == 1) return nullptr;
  bool covered = true;
  for (Node const& node : tree.nodes) covered = covered && is_finite(node.cover) && node.cover >= 0;
  if (covered && tree.nodes[0].cover > 0) return nullptr;
  return "SHAP values need the cover of every node, which this model lacks";
}

/// What lies between the root and a node.
struct Path {
  int depth = 0;
  int features = 0;
  double share = 1;
};

}  // namespace

ShapForest::ShapForest(Model const& model, int first_tree, int end_tree, PackedInputs const& inputs)
    : means_(model.margins()) {
  for (int t = first_tree; t < end_tree && !obstacle_; ++t) {
    obstacle_ = obstacle_in(model.trees[t]);
    if (!obstacle_) add_tree(model.trees[t], inputs);
  }
}

void ShapForest::add_tree(Tree const& tree, PackedInputs const& inputs) {
  auto const root = int(nodes_.size());
  nodes_.resize(root + tree.nodes.size());
  std::vector<Path> paths(tree.nodes.size());
  int max_features = 0;
  for (int n = 0; n < int(tree.nodes.size()); ++n) {
    Node const& node = tree.nodes[n];
    ShapNode& here = nodes_[root + n];
    if (node.is_leaf()) {
      here.used_feature = -1;
      here.left = int(leaf_values_.size());
      for (int k = 0; k < tree.width; ++k) {
        leaf_values_.push_back(tree.leaf_values[std::size_t(node.left) * tree.width + k]);
        means_[tree.output + k] += paths[n].share * leaf_values_.back();
      }
      max_features = max(max_features, paths[n].features);
      continue;
    }

    here.left = root + node.left;
    here.used_feature = inputs.used_feature_of(node.feature);
    here.feature = node.feature;
    here.threshold_key = inputs.key_of_split(node);
    here.missing_goes_left = node.missing_goes_left;
    here.category_set = node.category_set < 0 ? -1 : int(category_sets_.size());
    if (node.category_set >= 0) {
      auto const& set = tree.category_sets[node.category_set];
      category_sets_.push_back(std::uint32_t(set.size()));
      category_sets_.insert(category_sets_.end(), set.begin(), set.end());
    }

    int earlier = root + n;
    while (earlier != root && nodes_[nodes_[earlier].parent].feature != node.feature) earlier = nodes_[earlier].parent;
    double const cover = tree.nodes[node.left].cover + tree.nodes[node.left + 1].cover;
    for (int const child : {node.left, node.left + 1}) {
      ShapNode& branch = nodes_[root + child];
      branch.parent = root + n;
      branch.share = cover > 0 ? tree.nodes[child].cover / cover : 0.5;
      branch.earlier_depth = paths[earlier - root].depth;
      branch.earlier_share = earlier == root ? 1 : nodes_[earlier].earlier_share * nodes_[earlier].share;
      paths[child] = {paths[n].depth + 1, paths[n].features + int(earlier == root), paths[n].share * branch.share};
    }
  }
  int const points = divide_up(max_features, 2 * points_at_once) * points_at_once;
  trees_.push_back({root, tree.output, tree.width, rule_with(points), points});
}

int ShapForest::rule_with(int points) {
  auto const [rule, is_new] = rule_begin_.emplace(points, int(points_.size()));
  for (int index = 0; is_new && index < points; ++index) points_.push_back(gauss_point(index, points));
  return rule->second;
}

}  // namespace kermes::detail
