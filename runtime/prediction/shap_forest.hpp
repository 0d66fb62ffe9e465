#pragma once

#include "model/tree_list.hpp"
#include "prediction/packed_inputs.hpp"

namespace kermes::detail {

/// The least that SHAP needs of some of a valid model's trees. It stays on the host until a program is made from it.
struct ShapForest {
  struct Node {
    std::int32_t left;   // within the tree; in a leaf, where its values begin
    std::int32_t probe;  // as in a FullNode; -1 in a leaf
    std::uint32_t key;   // the lowest that goes right
    std::int32_t category_set;
    double cover;
  };
  struct Tree {
    std::size_t first_node, nodes;
    std::int32_t output, width;
  };

  ShapForest() = default;
  /// `inputs` are those of the packed forest of the same trees.
  ShapForest(TreeList const& source, PackedInputs const& inputs);

  char const* obstacle = nullptr;  // why the model has no SHAP values
  std::vector<Tree> trees;
  std::vector<Node> nodes;
  std::vector<float> leaf_values;
  std::vector<std::vector<std::uint32_t>> category_sets;
};

}  // namespace kermes::detail
