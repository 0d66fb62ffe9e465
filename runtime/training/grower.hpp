#pragma once

#include <optional>

#include "backend/launch_graph.hpp"
#include "training/constraints.hpp"
#include "training/node_store.hpp"
#include "training/quantizer.hpp"
#include "training/split_finder.hpp"
#include "training/tree_log.hpp"

namespace kermes::detail {

/// Grows trees from gradients. All its calls are collective.
template <class Exec>
class Grower {
 public:
  /// The rows and parameters must outlive it.
  Grower(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int margins);

  /// Queues one round's trees, from (margin, row) gradients, and adds their leaves to `margins` unless that is null.
  void grow_round(Exec const& exec, Gradient const* gradients, int round, float* margins);

  /// From now on the trees are also added to these (margin, row) margins, of rows with all the training rows' features.
  void add_follower(Matrix const& x, float* margins);

  std::vector<std::uint8_t> const& doubles() const { return finder_->doubles(); }
  int trees_per_round() const { return margins_ / leaf_outputs_ * parameters_.num_parallel_tree; }

  /// Waits, and hands over the trees grown since the last call.
  std::vector<Tree> take_trees(Exec const& exec);

 private:
  void plan_batches();
  void grow(Exec const& exec, Gradient const* gradients, int trees, int first_output, Random columns, float* margins);
  void grow_levels(Exec const& exec, SearchContext context);
  void agree_on_splits(Exec const& exec, SearchContext const& context);
  Level branch(Exec const& exec, SearchContext& context);
  void finish_leaves(Exec const& exec, SearchContext const& context, int first_output, float* margins);

  Rows<Exec> const& rows_;
  Parameters const& parameters_;
  bool is_exact_;
  int margins_, leaf_outputs_, max_depth_;
  int max_leaves_ = 0, trees_at_once_ = 1;
  std::int64_t widest_level_ = 1;  // the most nodes of one tree that are searched together
  // Whether the host waits to learn each level's size, or launches for the largest that it can be.
  bool counts_levels_ = true;
  Level last_level_{};
  LaunchGraph<Exec> levels_;

  std::unique_ptr<SplitFinder<Exec>> finder_;
  Constraints<Exec> constraints_;
  std::optional<RowSampler<Exec>> sampler_;
  std::optional<Quantizer<Exec>> quantizer_;
  NodeStore<Exec> nodes_;
  TreeLog<Exec> log_;
  DeviceCombiner<Exec> over_rows_, over_features_;
  std::vector<std::pair<CodedMatrix, float*>> followers_;
  Array<std::int32_t, Exec> queues_, child_count_;
  Array<std::int64_t, Exec> offered_;
};

}  // namespace kermes::detail
