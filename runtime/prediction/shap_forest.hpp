#pragma once

#include <kermes/detail/inference/packed_trees.hpp>
#include <kermes/model.hpp>
#include <map>

#include "inference/shap_trees.hpp"
#include "prediction/packed_inputs.hpp"

namespace kermes::detail {

/// Some of a valid model's trees, laid out for SHAP, in host memory.
class ShapForest {
 public:
  /// `inputs` are those of the packed forest of the same trees.
  ShapForest(Model const& model, int first_tree, int end_tree, PackedInputs const& inputs);

  /// The trees, with each array at the address that place(vector) gives.
  template <class Place>
  ShapTrees placed(Place const& place) const {
    if (obstacle_) return {obstacle_};
    return {nullptr,        int(trees_.size()),  place(trees_),
            place(nodes_),  place(leaf_values_), place(category_sets_),
            place(points_), place(means_)};
  }

 private:
  void add_tree(Tree const& tree, PackedInputs const& inputs);
  int rule_with(int points);

  char const* obstacle_ = nullptr;
  std::map<int, int> rule_begin_;
  std::vector<ShapTree> trees_;
  std::vector<ShapNode> nodes_;
  std::vector<float> leaf_values_;
  std::vector<std::uint32_t> category_sets_;
  std::vector<QuadraturePoint> points_;
  std::vector<double> means_;
};

}  // namespace kermes::detail
