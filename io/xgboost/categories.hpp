#pragma once

#include <kermes/model.hpp>

#include "xgboost/json.hpp"

// The dictionaries by which XGBoost, from 3.1 on, codes the categories of a data frame.
namespace kermes::detail {

/// `encodings` is null in older files. Before 3.4, XGBoost cut names that are not ASCII at the wrong places.
void read_categories(Json const& encodings, bool keeps_utf8, Model& model);

/// Null if there are none.
Json categories_json(Model const& model);

}  // namespace kermes::detail
