#pragma once

#include <map>

#include "training/leaf_cells.hpp"
#include "training/quantizer.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

struct LeafUpdate {
  bool linear;
  double step;   // multiplies the fit
  double decay;  // the share of itself that a leaf keeps
};

/// Fits the leaves of a finished tree to gradients: for linear leaves, and for refitting.
template <class Exec>
class LeafFitter {
 public:
  /// The rows and parameters must outlive it.
  LeafFitter(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int max_leaf_outputs);

  /// Moves each leaf of the model's tree that rows reach to the fit to the (margin, row) gradients. Collective, and
  /// waits.
  void fit(Exec const& exec, Model& model, int tree, Gradient const* gradients, LeafUpdate update);

 private:
  /// The cells' bounds as (leaf, width), with open ends at the extremes of all rows. Collective.
  std::vector<Interval> closed_cells(Exec const& exec, std::vector<LeafCell> const& cells, std::size_t width);

  Rows<Exec> const& rows_;
  Parameters const& parameters_;
  Quantizer<Exec> quantizer_;
  DeviceCombiner<Exec> combine_;
  Array<std::int32_t, Exec> leaf_of_row_;
  Array<std::int64_t, Exec> maxima_, moments_;
  Array<double, Exec> scales_, coefficients_;
  std::map<std::int32_t, ValueRange> feature_ranges_;  // of those that leaves have used
};

}  // namespace kermes::detail
