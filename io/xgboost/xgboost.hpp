#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// Reads JSON or UBJSON.
Model from_xgboost(std::string_view bytes);

/// Whether `from_xgboost` reads it, and nothing stands beside the model.
bool is_only_xgboost_model(std::string_view bytes);

/// Throws unless XGBoost would predict from the exported file what Kermes predicts.
void require_expressible(Model const& model);

enum class XgboostEncoding { json, ubjson };

/// The file of a valid model. Throws if XGBoost cannot express it.
std::string to_xgboost(Model const& model, XgboostEncoding encoding);

}  // namespace kermes::detail
