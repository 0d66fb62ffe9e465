#pragma once

#include "training/quantizer.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// Fits the leaves of a finished tree to gradients: for linear leaves, and for refitting.
template <class Exec>
class LeafFitter {
 public:
  /// The rows and parameters must outlive it.
  LeafFitter(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int most_planes);

  /// Each leaf of the model's tree that rows reach keeps `decay` of itself, and takes the rest from the fit to the
  /// (margin, row) gradients. Collective, and waits.
  void fit(Exec const& exec, Model& model, int tree, Gradient const* gradients, bool linear, double decay);

 private:
  Rows<Exec> const& rows_;
  Parameters const& parameters_;
  Quantizer<Exec> quantizer_;
  DeviceCombiner<Exec> combine_;
  Array<std::int32_t, Exec> leaf_of_row_;
  Array<std::int64_t, Exec> ranges_, moments_;
  Array<double, Exec> coefficients_;
};

}  // namespace kermes::detail
