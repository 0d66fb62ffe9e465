#pragma once

#include "inference/batch.hpp"
#include "inference/shap_trees.hpp"

// Exact TreeSHAP. On the path to a leaf of value v, let z be the share of the cover that passes a feature's tests, and
// o be 1 if the row does, else 0. The leaf gives that feature
//   v * integral from 0 to 1 of P(t) (o - z) / f(t) dt,  where f(t) = z + t (o - z)
// and P is the product of f over the path's features. The integrand is a polynomial, so a Gauss rule is exact, and one
// pass over a tree serves all its leaves.
// The nodes of all trees lie in one array, each with its parent and its share of the parent's cover, so the pass needs
// no recursion. A thread explains one margin of one row. It keeps, as (depth, point of the rule), P and what each
// branch changes, and adds to the row's output as it leaves a branch.
namespace kermes::detail {

/// Visits every node of one tree for one row, at `points_at_once` points of the rule.
template <class Add>
class ShapWalk {
 public:
  KOKKOS_INLINE_FUNCTION ShapWalk(Batch const& batch, ShapTrees const& shap, std::int64_t row, Add const& add)
      : batch_(batch), shap_(shap), row_(row), add_(add) {}

  KOKKOS_INLINE_FUNCTION void run(ShapTree const& tree, int part, QuadraturePoint const* points) {
    for (int q = 0; q < points_at_once; ++q) {
      points_[q] = points[q];
      products_[0][q] = 1;
      leaf_sums_[q] = 0;
    }
    set_passes(0, true);
    int node = tree.root;
    for (int depth = 0;; enter(node, depth)) {
      if (nodes()[node].used_feature >= 0) {
        node = nodes()[node].left;
        ++depth;
        continue;
      }
      add_leaf(node, depth, shap_.leaf_values[nodes()[node].left + part]);
      for (; depth > 0; node = nodes()[node].parent, --depth) {
        leave(node, depth);
        if (is_left(node)) break;
      }
      if (depth == 0) return;
      ++node;
    }
  }

 private:
  // Branches this shallow settle once for all the leaves below them. Deeper ones settle leaf by leaf, without a stack.
  static constexpr int stacked = 20;

  KOKKOS_INLINE_FUNCTION ShapNode const* nodes() const { return shap_.nodes; }
  KOKKOS_INLINE_FUNCTION bool is_left(int node) const { return nodes()[nodes()[node].parent].left == node; }
  KOKKOS_INLINE_FUNCTION bool passes(int depth) const { return (passes_[depth / 32] >> depth % 32 & 1) != 0; }

  /// Clears the bits of greater depths in the word, which have yet to be entered.
  KOKKOS_INLINE_FUNCTION void set_passes(int depth, bool value) {
    std::uint32_t const bit = 1U << depth % 32;
    passes_[depth / 32] = (bit == 1 ? 0 : passes_[depth / 32] & (bit - 1)) | (value ? bit : 0);
  }

  KOKKOS_INLINE_FUNCTION bool goes_left(ShapNode const& split) const {
    std::uint32_t const key = batch_.key(row_, split.used_feature);
    if (key == missing_key) return split.missing_goes_left;
    return split.category_set < 0 ? key < split.threshold_key
                                  : !has_category(shap_.category_sets + split.category_set, key);
  }

  /// What a branch does at one point: it multiplies P, and changes its feature's (o - z) / f.
  struct Effect {
    double ratio;
    double change;
  };

  KOKKOS_INLINE_FUNCTION Effect effect(ShapNode const& node, int depth, int q) const {
    if (!passes(node.earlier_depth)) return {node.share, 0};
    double const t = points_[q].t;
    double const z = node.earlier_share * node.share;
    double const inverse_before = 1 / (node.earlier_share + t * (1 - node.earlier_share));
    double const now = passes(depth) ? z + t * (1 - z) : z * (1 - t);
    double const quotient = (passes(depth) ? 1 - z : -1) / (passes(depth) ? now : 1 - t);
    return {now * inverse_before, points_[q].weight * (quotient - (1 - node.earlier_share) * inverse_before)};
  }

  KOKKOS_INLINE_FUNCTION void enter(int node, int depth) {
    KOKKOS_ASSERT(depth > 0 && depth <= limits::depth);
    ShapNode const& here = nodes()[node];
    // A right child follows its sibling, whose bit tells which way the row goes.
    set_passes(depth, passes(here.earlier_depth) && (is_left(node) ? goes_left(nodes()[here.parent]) : !passes(depth)));
    if (depth > stacked) return;
    for (int q = 0; q < points_at_once; ++q) {
      Effect const branch = effect(here, depth, q);
      products_[depth][q] = products_[depth - 1][q] * branch.ratio;
      changes_[depth][q] = branch.change;
    }
    at_entry_[depth] = settled(depth);
  }

  KOKKOS_INLINE_FUNCTION void leave(int node, int depth) const {
    if (depth <= stacked) add_(nodes()[nodes()[node].parent].feature, settled(depth) - at_entry_[depth]);
  }

  KOKKOS_INLINE_FUNCTION double settled(int depth) const {
    double sum = 0;
    for (int q = 0; q < points_at_once; ++q) sum += changes_[depth][q] * leaf_sums_[q];
    return sum;
  }

  KOKKOS_INLINE_FUNCTION void add_leaf(int leaf, int leaf_depth, double value) {
    double weighted[points_at_once];
    for (int q = 0; q < points_at_once; ++q) weighted[q] = value * products_[min(leaf_depth, int(stacked))][q];
    for (int node = leaf, depth = leaf_depth; depth > stacked; node = nodes()[node].parent, --depth)
      for (int q = 0; q < points_at_once; ++q) weighted[q] *= effect(nodes()[node], depth, q).ratio;
    for (int node = leaf, depth = leaf_depth; depth > stacked; node = nodes()[node].parent, --depth) {
      double sum = 0;
      for (int q = 0; q < points_at_once; ++q) sum += effect(nodes()[node], depth, q).change * weighted[q];
      add_(nodes()[nodes()[node].parent].feature, sum);
    }
    for (int q = 0; q < points_at_once; ++q) leaf_sums_[q] += weighted[q];
  }

  Batch const& batch_;
  ShapTrees const& shap_;
  std::int64_t row_;
  Add const& add_;
  QuadraturePoint points_[points_at_once];
  double leaf_sums_[points_at_once];  // of v P, over the leaves so far
  double products_[stacked + 1][points_at_once];
  double changes_[stacked + 1][points_at_once];
  double at_entry_[stacked + 1];
  std::uint32_t passes_[limits::depth / 32 + 1];  // a bit a depth: o, for the feature of the branch there
};

/// Item i explains margin i / rows of row i % rows.
struct Explain {
  Batch batch;
  ShapTrees shap;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const row = item % batch.x.rows;
    int const margin = int(item / batch.x.rows);
    int const features = batch.forest.features;
    auto const at = [&](int feature) {
      return row * batch.out.row_stride + (std::int64_t(margin) * (features + 1) + feature) * batch.out.column_stride;
    };
    auto* const doubles = static_cast<double*>(batch.out.values);
    auto* const floats = static_cast<float*>(batch.out.values);
    auto const put = [&](int feature, double value) {
      batch.out.is_double ? store(doubles[at(feature)], value) : store(floats[at(feature)], value);
    };
    auto const add = [&](int feature, double value) {
      put(feature, value + (batch.out.is_double ? doubles[at(feature)] : floats[at(feature)]));
    };

    for (int feature = 0; feature < features; ++feature) put(feature, 0);
    put(features, batch.start(row, margin) + shap.means[margin]);
    ShapWalk<decltype(add)> walk(batch, shap, row, add);
    for (int t = 0; t < shap.count; ++t) {
      ShapTree const tree = shap.trees[t];
      if (margin < tree.output || margin >= tree.output + tree.width) continue;
      for (int point = 0; point < tree.points; point += points_at_once)
        walk.run(tree, margin - tree.output, shap.points + tree.first_point + point);
    }
  }
};

}  // namespace kermes::detail
