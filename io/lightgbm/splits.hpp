#pragma once

#include "formats/imported_tree.hpp"
#include "lightgbm/parts.hpp"

namespace kermes::detail {

/// Gives the split LightGBM's rule for a `threshold` and a `decision_type`.
void set_lightgbm_rule(ForeignNode& split, double threshold, int decision, std::size_t category_sets, FeatureUse& use);

bool takes_zero_as_missing(int decision);

/// A valid tree in which the marked splits send zero the way of missing values, with no help from the feature.
/// Subtrees appear twice for that, each copy with half the cover, which keeps the SHAP values.
std::vector<ForeignNode> with_tests_for_zero(std::vector<ForeignNode> const& linked, std::vector<bool> const& marked);

}  // namespace kermes::detail
