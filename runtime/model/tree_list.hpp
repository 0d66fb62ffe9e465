#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// Some of a model's trees, in its order.
using TreeList = std::vector<Tree const*>;

inline TreeList trees_of(Model const& model, std::size_t first, std::size_t end) {
  TreeList trees;
  for (std::size_t tree = first; tree < end; ++tree) trees.push_back(&model.trees[tree]);
  return trees;
}

inline TreeList trees_of(Model const& model, std::size_t first = 0) {
  return trees_of(model, first, model.trees.size());
}

}  // namespace kermes::detail
