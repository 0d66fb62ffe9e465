#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// Reads JSON or UBJSON.
Model from_xgboost(std::string_view bytes);

/// A valid model as JSON. Throws if XGBoost cannot express it.
std::string to_xgboost(Model const& model);

}  // namespace kermes::detail
