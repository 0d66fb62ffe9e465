#pragma once

#include <algorithm>
#include <cmath>
#include <kermes/model.hpp>

#include "linear/leaf_moments.hpp"

namespace kermes::detail {

/// A linear leaf's features, and for each the values that can reach the leaf. An open end is infinite.
struct LeafCell {
  std::vector<std::int32_t> features;
  std::vector<Interval> bounds;
};

/// Each leaf's numeric features are those it has, and then those on its path, nearest first.
inline std::vector<LeafCell> leaf_cells(Tree const& tree, FeatureList const& features) {
  std::vector<int> parents(tree.nodes.size(), -1);
  std::vector<LeafCell> cells(tree.leaf_values.size() / tree.width);
  for (int n = 0; n < int(tree.nodes.size()); ++n) {
    Node const& node = tree.nodes[n];
    if (!node.is_leaf()) {
      parents[node.left] = parents[node.left + 1] = n;
      continue;
    }
    auto& [list, bounds] = cells[node.left];
    if (!tree.linear_leaves.empty()) list = tree.linear_leaves[node.left].features;
    if (list.size() > max_leaf_features)
      fail("a linear leaf has ", list.size(), " features; at most ", max_leaf_features, " can be fitted");
    bounds.assign(max_leaf_features, {-HUGE_VAL, HUGE_VAL});
    for (int below = n; parents[below] >= 0; below = parents[below]) {
      Node const& split = tree.nodes[parents[below]];
      auto const place = std::size_t(std::find(list.begin(), list.end(), split.feature) - list.begin());
      if (features[split.feature].categorical || place == max_leaf_features) continue;
      if (place == list.size()) list.push_back(split.feature);
      if (below == split.left)
        bounds[place].high = std::min(bounds[place].high, split.threshold);
      else
        bounds[place].low = std::max(bounds[place].low, split.threshold);
    }
  }
  return cells;
}

}  // namespace kermes::detail
