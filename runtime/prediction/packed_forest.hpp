#pragma once

#include <kermes/detail/inference/packed_trees.hpp>
#include <kermes/model.hpp>
#include <vector>

#include "model/tree_list.hpp"
#include "prediction/packed_inputs.hpp"

namespace kermes::detail {

/// Some of a model's trees, laid out for walking, in host memory. It needs no running Kokkos.
class PackedForest {
 public:
  /// Packs some trees of a valid model.
  PackedForest(Model const& model, TreeList const& trees);
  /// Validates and packs a whole model.
  explicit PackedForest(Model const& model);

  /// The trees, with each array at the address that place(vector) gives: null for an empty one.
  template <class Place>
  PackedTrees placed(Place const& place) const {
    PackedTrees trees = sizes_;
    trees.inputs = place(inputs_.list());
    trees.input_tables = place(inputs_.tables());
    trees.full_nodes = place(full_nodes_);
    trees.linked_nodes = place(linked_nodes_);
    trees.roots = place(roots_);
    trees.category_sets = place(category_sets_);
    trees.leaf_values = place(leaf_values_);
    trees.groups = place(groups_);
    trees.intercepts = place(intercepts_);
    trees.output_scalings = place(output_scalings_);
    trees.term_begin = place(term_begin_);
    trees.term_features = place(term_features_);
    trees.coefficients = place(coefficients_);
    return trees;
  }

  /// The trees where they lie, for a Predictor on the host.
  PackedTrees trees() const {
    return placed([](auto const& array) { return array.empty() ? nullptr : array.data(); });
  }

  PackedInputs const& inputs() const { return inputs_; }
  std::vector<std::int32_t> const& packed_tree() const { return packed_tree_; }
  std::vector<std::int32_t> const& node_of_leaf() const { return node_of_leaf_; }

 private:
  void add_tree(Tree const& tree, bool linear);
  void add_leaves(Tree const& tree, bool linear);
  void add_full_node(Tree const& tree, int node, std::size_t place, FullNode* nodes, int first_leaf) const;
  void add_linked_nodes(Tree const& tree, int first_leaf);
  FullNode test_of(Node const& node) const;

  PackedTrees sizes_;
  int tree_count_ = 0;
  PackedInputs inputs_;
  std::vector<FullNode> full_nodes_;
  std::vector<LinkedNode> linked_nodes_;
  std::vector<std::int32_t> roots_, term_begin_, term_features_, packed_tree_, node_of_leaf_;
  std::vector<TreeGroup> groups_;
  std::vector<std::uint32_t> category_sets_;
  std::vector<float> leaf_values_, intercepts_;
  std::vector<Scaling> output_scalings_;
  std::vector<double> coefficients_;
};

}  // namespace kermes::detail
