#pragma once

#include "training/smooth/judge.hpp"

// The steps that make one smooth tree; `grow_smooth_tree` names them in order.
namespace kermes::detail {

struct Cut {
  int input = -1;  // -1 if there is none
  double threshold = 0;
  double gap = 0;          // between the rows on its two sides
  bool is_forced = false;  // it only sets a few far rows apart, so that the others can be told from each other
};

struct GrownNode {
  Fit fit;
  int depth = 0;
  bool is_root = false;  // of the tree, or of a part that is grown anew
  int patience = 2;      // how many more splits in a row may fail to pay
  /// For each input, log2 of what a split gained when last tried here or above. Old gains look large, so each input
  /// gets its turn again.
  std::vector<double> promises;
  Cut cut;
  int left = -1;
};

struct Growth {
  ListKernels& kernels;
  Judge const& judge;
  Basis const& basis;
};

/// A filter that takes about `wanted` rows of a list.
RowFilter sample_of(RowLists const& lists, int list, std::int64_t wanted);

/// Whole degrees where they fit. With more axes, the terms that best explain a sample of the rows.
Basis choose_terms(ListKernels& kernels, RowLists const& all, int axes, int max_degree);

/// All terms up to the highest degree that fits, whatever the rows.
Basis whole_degrees(int axes, int max_degree);

/// Sets the cut of each node, whose rows are the list of the same number; a null node is skipped.
void find_cuts(Growth const& growth, RowLists const& lists, std::vector<GrownNode*> const& nodes);

/// Grows a tree from each list, level by level and further than pays. The roots, which lie at these depths, come first,
/// and children follow their parents.
std::vector<GrownNode> grow_levels(Growth const& growth, RowLists lists, std::vector<int> const& depths,
                                   int max_leaves);

struct PrunedTree {
  SmoothTree tree;               // with empty leaves
  std::vector<double> overlaps;  // for each node, how far past its threshold its leaves take rows
  std::vector<int> sources;      // for each node, the grown one
};

/// Marks the splits from the roots down that pay. Unless `max_splits` is -1, only so many: those that take most off the
/// error.
std::vector<bool> kept_splits(Judge const& judge, std::vector<GrownNode> const& grown, std::vector<int> const& roots,
                              int max_splits);

/// The tree of those splits, without bands or overlaps.
PrunedTree prune(std::vector<GrownNode> const& grown, std::vector<bool> const& is_split, Basis const& basis);

void add_bands(std::vector<GrownNode> const& grown, Basis const& basis, PrunedTree& pruned);

/// Polynomials that are within -1 and 1 on a leaf's rows, where those fill only a thin part of their box.
std::vector<std::vector<double>> guards_of(Solution const& solution, Basis const& basis, int leaf_degree);

/// The rows of some nodes, of which none lies below another, with those up to `overlaps` past each split above them.
RowLists rows_under(ListKernels& kernels, RowLists lists, std::vector<SmoothNode> const& nodes,
                    std::vector<double> const& overlaps, std::vector<int> const& wanted);

/// Fits each empty leaf to its rows and those that it overlaps.
SmoothTree fit_leaves(Growth const& growth, RowLists const& all, PrunedTree pruned);

/// Takes the extents of the inputs and labels into the model's ranges, or without trees as its ranges.
void widen_ranges(SmoothModel& model, std::vector<Extent> const& extents);

SmoothTree grow_smooth_tree(ListKernels& kernels, Judge const& judge, RowLists const& all, int axes,
                            SmoothSettings const& settings);

}  // namespace kermes::detail
