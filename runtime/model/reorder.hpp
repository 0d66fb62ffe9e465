#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// The rarities that a Validity has for each feature.
constexpr int validity_bins = 66;

/// A model that predicts the same from rows in which feature j stands at positions[j]. It is only for prediction:
/// parameters that name features by number stay as they were.
Model reordered(Model model, std::vector<int> const& positions);

}  // namespace kermes::detail
