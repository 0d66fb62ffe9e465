#pragma once

#include <cstdint>

namespace kermes::detail {

/// A node, with what SHAP needs of the branch that leads to it.
struct ShapNode {
  std::int32_t parent;
  std::int32_t left;          // in a leaf, where its values begin
  std::int32_t used_feature;  // -1 in a leaf
  std::int32_t feature;
  std::int32_t category_set;  // where it begins, or -1
  std::uint32_t threshold_key;
  std::int32_t earlier_depth;  // of the last branch above that tests the same feature as this one, or 0
  bool missing_goes_left;
  double share;          // of its parent's cover
  double earlier_share;  // the product of the shares of all such branches above
};

/// A point of a Gauss-Legendre rule on [0, 1].
struct QuadraturePoint {
  double t;
  double weight;
};

constexpr int points_at_once = 4;

struct ShapTree {
  std::int32_t root;
  std::int32_t output;
  std::int32_t width;
  std::int32_t first_point;
  std::int32_t points;  // a multiple of `points_at_once`
};

struct ShapTrees {
  char const* obstacle = nullptr;  // why the model has no SHAP values; host memory
  std::int32_t count = 0;
  ShapTree const* trees = nullptr;
  ShapNode const* nodes = nullptr;
  float const* leaf_values = nullptr;
  std::uint32_t const* category_sets = nullptr;  // each a count of words, then the words
  QuadraturePoint const* points = nullptr;
  double const* means = nullptr;  // what the trees add to each margin on average
};

}  // namespace kermes::detail
