#pragma once

#include "tree/nodes.hpp"

namespace kermes::detail {

struct Totals {
  double g, h;
};

KOKKOS_FORCEINLINE_FUNCTION Totals in_real_units(Sums sums, Units const& units) {
  return {as_double(sums.g) * units.g.size, as_double(sums.h) * units.h.size};
}

/// What a node is worth, and which splits are permitted.
struct SplitRule {
  double lambda, alpha, gamma, min_child_weight;
  double max_delta_step;        // 0 for none
  std::int8_t const* monotone;  // by feature; may be null

  KOKKOS_FORCEINLINE_FUNCTION bool clips() const { return max_delta_step > 0 || monotone; }
  KOKKOS_FORCEINLINE_FUNCTION int direction(int feature) const { return monotone ? monotone[feature] : 0; }

  KOKKOS_FORCEINLINE_FUNCTION double pull(Totals x) const {
    double const shrunk = ::fabs(x.g) - alpha;
    return ((shrunk > 0) & (x.h > 0)) ? shrunk : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION double stiffness(Totals x) const { return max(x.h + lambda, 1e-100); }

  KOKKOS_FORCEINLINE_FUNCTION double weight(Totals x, Bounds bounds) const {
    double size = pull(x) / stiffness(x);
    if (max_delta_step > 0) size = min(size, max_delta_step);
    return max(bounds.low, min(x.g > 0 ? 0 - size : size, bounds.high));
  }

  KOKKOS_FORCEINLINE_FUNCTION double score_at(Totals x, double w) const {
    return -(2 * x.g * w + (x.h + lambda) * w * w + 2 * alpha * ::fabs(w));
  }

  KOKKOS_FORCEINLINE_FUNCTION double score(Totals x, Bounds bounds) const {
    return clips() ? score_at(x, weight(x, bounds)) : pull(x) * pull(x) / stiffness(x);
  }

  /// The score of two children in one leaf output; hugely negative if their weights go against `direction`.
  template <bool Clips>
  KOKKOS_FORCEINLINE_FUNCTION double pair_score(Totals left, Totals right, Bounds bounds, int direction) const {
    if constexpr (Clips) {
      double const l = weight(left, bounds), r = weight(right, bounds);
      return direction * (r - l) < 0 ? no_score : score_at(left, l) + score_at(right, r);
    } else {
      double const l = pull(left), r = pull(right), a = stiffness(left), b = stiffness(right);
      return (l * l * b + r * r * a) / (a * b);
    }
  }

  /// Whether children with these hessians, summed over the leaf outputs, are heavy enough.
  KOKKOS_FORCEINLINE_FUNCTION bool permits(double left_h, double right_h, int leaf_outputs) const {
    double const lighter = min(left_h, right_h);
    return (lighter > 0) & (lighter >= min_child_weight * leaf_outputs);
  }
};

/// The score of splitting `node` so that left(leaf_output) goes left, or `no_score`.
template <class Left>
KOKKOS_INLINE_FUNCTION double score_split(SplitRule const& rule, Trees const& trees, Units const* units, int node,
                                          int direction, Left const& left) {
  double score = 0, left_h = 0, right_h = 0;
  for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output) {
    Units const& unit = units[trees.nodes[node].tree * trees.leaf_outputs + leaf_output];
    Sums const part = left(leaf_output);
    Totals const l = in_real_units(part, unit), r = in_real_units(trees.sums[trees.at(node, leaf_output)] - part, unit);
    Bounds const bounds = trees.bounds[trees.at(node, leaf_output)];
    score += rule.clips() ? rule.pair_score<true>(l, r, bounds, direction) : rule.pair_score<false>(l, r, bounds, 0);
    left_h += l.h;
    right_h += r.h;
  }
  return rule.permits(left_h, right_h, trees.leaf_outputs) ? max(score, double(no_score)) : no_score;
}

}  // namespace kermes::detail
