#pragma once

#include <kermes/model.hpp>

namespace kermes::cli {

/// One tree in the DOT language.
std::string graphviz(Model const& model, int tree_number);

}  // namespace kermes::cli
