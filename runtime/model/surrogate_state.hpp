#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

void check_tolerances(std::vector<Tolerance> const& tolerances);

/// The tolerances, and all else that a caller chooses.
void check_surrogate_settings(SurrogateState const& state);

/// Throws unless all that a restart trusts holds. The rest of the model is valid.
void check_surrogate(Model const& model);

}  // namespace kermes::detail
