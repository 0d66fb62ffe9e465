#pragma once

#include <cmath>
#include <kermes/model.hpp>

namespace kermes::detail {

/// The lowest double that rounds to `threshold` or above.
inline double lowest_rounding_to(float threshold) {
  float const below = std::nextafter(threshold, -INFINITY);
  if (std::isinf(threshold) || std::isinf(below)) return threshold;
  double const middle = (double(below) + threshold) / 2;
  return float(middle) == threshold ? middle : std::nextafter(middle, threshold);
}

/// Takes on the features of new rows. The old splits of one that has become a double send every value as before.
inline void adopt_features(Model& model, FeatureList const& features) {
  FeatureList const& earlier = model.features;
  for (Tree& tree : model.trees)
    for (Node& node : tree.nodes)
      if (!node.is_leaf() && features[node.feature].is_double && !earlier[node.feature].is_double)
        node.threshold = lowest_rounding_to(float(node.threshold));
  model.features = features;
}

}  // namespace kermes::detail
