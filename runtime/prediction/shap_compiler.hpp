#pragma once

#include <map>
#include <unordered_map>

#include "inference/shap_program.hpp"
#include "prediction/shap_forest.hpp"

namespace kermes::detail {

/// Turns trees into a ShapProgram, in host memory.
class ShapCompiler {
 public:
  /// The forest and inputs must outlive it.
  ShapCompiler(ShapForest const& forest, std::vector<Input> const& inputs, int features, int margins,
               bool interactions);

  /// The program, with each array at the address that place(vector) gives.
  template <class Place>
  ShapProgram placed(Place const& place) const {
    return {interactions_,          int(passes_.size()),        place(passes_),        place(strips_),
            place(steps_),          place(branches_),           place(windows_),       place(window_inputs_),
            place(window_columns_), place(forest_.leaf_values), place(category_sets_), place(points_),
            place(means_)};
  }

 private:
  /// A node of the tree at hand, and the branch to it.
  struct Branching {
    int parent = -1;
    int to_leaf = 0;  // the fewest branches down to one
    int features = 0;
    double share = 1;
  };
  /// The last branch of each feature on a path.
  using Path = std::vector<int>;

  void add_tree(ShapForest::Tree const& tree);
  int add_branches(ShapForest::Tree const& tree);
  PathTest narrowed(PathTest test, ShapForest::Node const& split, bool right);
  void add_pass(int top, std::vector<int>& later_tops);
  void add_fork(int node, int forks, Path const& path, std::vector<int>& later_tops);
  void settle(int node, unsigned actions, Path const& above);
  void add_step(int node, unsigned actions, int other_node);
  Path extended(Path path, int node) const;
  int input_of(int node) const { return nodes_[places_[node].parent].probe / 2; }
  int rule_with(int points);

  ShapForest const& forest_;
  std::vector<Input> const& inputs_;
  int features_;
  bool interactions_;

  ShapForest::Node const* nodes_ = nullptr;
  std::vector<Branching> places_;
  int first_branch_ = 0;
  bool starts_strip_ = true;
  std::unordered_map<int, std::uint8_t> key_places_, sum_places_;
  std::map<int, int> rule_begin_;

  std::vector<ShapPass> passes_;
  std::vector<ShapStrip> strips_;
  std::vector<ShapStep> steps_;
  std::vector<ShapBranch> branches_;
  std::vector<ShapWindow> windows_;
  std::vector<std::int32_t> window_inputs_, window_columns_;
  std::vector<std::uint32_t> category_sets_ = {0, 0};
  std::vector<QuadraturePoint> points_;
  std::vector<double> means_;
};

}  // namespace kermes::detail
