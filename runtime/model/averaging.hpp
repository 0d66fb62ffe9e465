#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// Rescales the leaves of a random forest, so that any `rounds` of its rounds add up to their mean.
inline void average_over(Model& model, int rounds) {
  if (rounds == 0) return;
  double const factor = double(model.rounds()) / rounds;
  for (Tree& tree : model.trees) {
    for (float& value : tree.leaf_values) value = float(value * factor);
    for (LinearLeaf& leaf : tree.linear_leaves)
      for (double& coefficient : leaf.coefficients) coefficient *= factor;
  }
}

}  // namespace kermes::detail
