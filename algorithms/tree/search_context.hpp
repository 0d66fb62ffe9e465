#pragma once

#include "tree/feature_filter.hpp"
#include "tree/split_rule.hpp"

namespace kermes::detail {

/// What every way of finding a level's splits works from.
struct SearchContext {
  Trees trees;
  Level level;
  GradientColumns gradient_columns;
  SplitRule rule;
  FeatureFilter filter;
  int first_feature;  // of this rank's columns

  KOKKOS_FORCEINLINE_FUNCTION bool allows(int node, int source) const {
    return filter.allows(trees, level, node, first_feature + source);
  }

  template <class Left>
  KOKKOS_FORCEINLINE_FUNCTION double score(int node, int direction, Left const& left) const {
    return score_split(rule, trees, gradient_columns.units, node, direction, left);
  }
};

}  // namespace kermes::detail
