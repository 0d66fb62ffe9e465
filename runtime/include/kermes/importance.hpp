#pragma once

#include <kermes/model.hpp>

namespace kermes {

/// XGBoost's measures of the splits on a feature: their number, their mean gain and cover, and the sums of those.
enum class Importance { weight, gain, cover, total_gain, total_cover };

/// One value for each feature; 0 where no tree splits on it.
std::vector<double> importances(Model const& model, Importance measure = Importance::gain);

}  // namespace kermes
