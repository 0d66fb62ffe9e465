#pragma once

#include "training/smooth/list_kernels.hpp"

namespace kermes::detail {

struct SmoothSettings {
  std::vector<double> tolerances;  // one for each output, or none
  int max_leaves = 0;              // 0: no limit
  int max_degree = max_leaf_degree;
  std::uint64_t seed = 0;
};

/// The held-out error of some rows, under one leaf or many.
struct HeldOutLoss {
  std::int64_t rows = 0;
  std::vector<double> squares;  // for each output, weighted
  double log_likelihood = 0;    // less a constant, with a variance of its own for each leaf and output

  HeldOutLoss& operator+=(HeldOutLoss const& other);
  /// Over the outputs, the sum of log2(squares): outputs count by their digits, whatever their size or noise.
  double log_squares() const;
  /// Over the outputs, the sum of the mean row's log2(variance). Unlike the squares, it sees a gain on most rows
  /// beside an outlier.
  double log_variance() const { return -log_likelihood / double(rows); }
};

struct Fit {
  int grade = 0;
  HeldOutLoss loss;
  bool is_accurate = false;  // within the tolerance, or as good as rounding allows
  std::vector<Extent> box;   // of the inputs
};

/// Picks a solution's grade by its held-out error.
class Judge {
 public:
  /// `labels` are the extents of the labels, before any round, and then of the root of the weight.
  Judge(int inputs, std::vector<Extent> const& labels, std::vector<double> const& tolerances);

  /// The error that an output may have where its labels have this extent.
  using LocalTolerance = std::function<double(int output, Extent const& labels)>;
  /// One that measures each list's errors in its own tolerances, so that parting small labels from large ones pays.
  Judge(int inputs, std::vector<Extent> const& labels, LocalTolerance tolerance);

  int inputs() const { return inputs_; }
  int outputs() const { return int(sizes_.size()); }
  /// An error that is small enough: a share of the tolerance, or what rounding leaves.
  double accuracy(int output, double share = 1) const;

  /// On a leaf's worst held-out error. A bound that must vouch for a tolerance needs more than one that informs.
  double least_margin() const { return local_tolerance_ ? 3 : 1; }

  bool needs_held_out(Solution const& solution) const;
  Fit operator()(Solution const& solution, Basis const& basis) const;

  /// Whether splitting rows with the loss `whole` into leaves with the loss `parts` is worth it.
  bool pays(HeldOutLoss const& parts, HeldOutLoss const& whole) const;

  /// One for each list; that of an empty list has no rows.
  std::vector<Fit> fit(ListKernels& kernels, RowLists const& lists, Basis const& basis, Scrutiny scrutiny) const;

 private:
  double radius(Solution const& solution, int output) const;
  double accuracy(Solution const& solution, int output, double share = 1) const;

  int inputs_;
  double root_weight_;
  std::vector<double> sizes_, tolerances_, floors_;
  LocalTolerance local_tolerance_;
};

/// Good to five digits, and the same with every C library.
double rough_log2(double x);

}  // namespace kermes::detail
