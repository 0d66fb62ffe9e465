#pragma once

#include "training/smooth/growth.hpp"

namespace kermes::detail {

struct RegrownTree {
  SmoothTree tree;
  std::vector<int> old_leaves;  // for each leaf, the number that it had; -1 if it is new
};

/// Whether two due leaves of one split are grown anew as one, so that the split itself is chosen again.
enum class Siblings { merge, stay_apart };

/// Grows some leaves of a tree anew from the rows in them, and keeps the others to the bit. The tree has no bands or
/// overlaps: rows on a thin manifold fill little of a cell, so either would bring in many more than a leaf's own.
class Regrowth {
 public:
  /// The model has at most one tree, in the terms of the basis. Without a tree, there is
  /// one leaf. Some leaf is due, and each that is has rows.
  Regrowth(Growth const& growth, RowLists const& all, SmoothModel const& model, std::vector<bool> const& is_due,
           Siblings siblings);

  /// The new splits that pay.
  int splits() const;
  /// The tree with the best so many of them; with -1, all.
  RegrownTree tree(int max_splits) const;

 private:
  Growth growth_;
  RowLists const& all_;
  SmoothTree old_;
  std::vector<int> roots_;        // the nodes that are grown anew
  std::vector<GrownNode> nodes_;  // the old ones in their places, then the new
};

/// The same splits with bands, and every leaf fitted again with the rows that it overlaps. The model's ranges hold
/// the rows.
SmoothTree blended(Growth const& growth, RowLists const& all, SmoothModel const& model);

}  // namespace kermes::detail
