#pragma once

#include <kermes/model.hpp>

namespace kermes::cli {

/// One tree in the DOT language.
std::string graphviz(Model const& model, int tree_number);

/// A feature's name or, as XGBoost has it, f0, f1 and so on.
std::string feature_name(Model const& model, std::size_t feature);

/// What the trees see of a field, such as log((rho - 1) / 2).
std::string scaled_name(std::string name, Scaling const& scaling);

}  // namespace kermes::cli
