#pragma once

#include <kermes/model.hpp>

#include "xgboost/json.hpp"

namespace kermes::detail {

/// The leaves are multiplied by `weight`. The tree's output is left at 0.
Tree read_xgboost_tree(Json const& source, float weight);

/// `shifts` are added to the leaves: one for each of the tree's outputs.
Json xgboost_tree(Tree const& tree, std::size_t id, std::size_t features, float const* shifts);

}  // namespace kermes::detail
