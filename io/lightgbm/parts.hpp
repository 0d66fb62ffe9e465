#pragma once

#include "lightgbm/section.hpp"

// The steps of reading a LightGBM model.
namespace kermes::detail {

/// How the trees use a feature.
struct FeatureUse {
  bool is_numeric = false;  // in a split by threshold
  bool is_categorical = false;
  bool is_linear = false;
  bool zero_is_missing = false;  // in some split
  bool nan_is_missing = false;
  bool splits_integers = true;  // each threshold could lie midway between two

  /// Whether zero is missing in some places and a number in others, which no flag of the feature can say.
  bool has_two_zeros() const { return zero_is_missing && (nan_is_missing || is_linear || is_categorical); }
};

/// Multiplies the leaves by `scale`, and adds to `uses`. With `tests_zeros`, a feature that `has_two_zeros` gets splits
/// of its own around zero; the tree must then be known to be valid.
Tree read_lightgbm_tree(LightgbmSection const& source, double scale, std::vector<FeatureUse>& uses, bool tests_zeros);

/// Sets the link, the objective and the parameters. Returns the factor of a margin before the link.
double read_lightgbm_objective(LightgbmSection const& header, LightgbmSection const& parameters, Model& model);

/// Takes the line `pandas_categorical`, and each feature's entry in `feature_infos`.
void name_lightgbm_categories(std::string_view json, std::vector<std::string_view> const& ranges,
                              std::vector<FeatureUse> const& uses, Model& model);

}  // namespace kermes::detail
