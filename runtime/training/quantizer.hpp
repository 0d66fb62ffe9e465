#pragma once

#include <kermes/detail/numerics/random.hpp>
#include <kermes/parameters.hpp>

#include "collectives/combine.hpp"
#include "training/row_memory.hpp"
#include "tree/gradient_units.hpp"

namespace kermes::detail {

/// Turns gradients into integers whose units all ranks agree on.
template <class Exec>
class Quantizer {
 public:
  /// Without `fit_16_bits`, the coarse units are as fine as their sums allow.
  Quantizer(Exec const& exec, Targets<Exec> const& targets, RowMemory<Exec>& memory, int max_gradient_columns,
            bool fit_16_bits);

  /// Queues the work for `count` columns of gradients, which lie as (column, row). Collective.
  GradientColumns operator()(Exec const& exec, Gradient const* gradients, int count);

  /// Each gradient column's sum over all ranks.
  Array<Sums, Exec> const& totals() const { return totals_; }

  /// Waits, and throws if a gradient so far was not finite.
  void require_finite(Exec const& exec) const;

 private:
  std::int64_t rows_;
  RowWeights weights_;
  bool fit_16_bits_;
  DeviceCombiner<Exec> combine_;
  Array<std::int64_t, Exec> counts_;
  Array<PackedGradient, Exec> packed_;
  Array<Units, Exec> units_;
  Array<Sums, Exec> totals_;
  Array<std::int32_t, Exec> saw_non_finite_;
};

/// Zeroes the gradients of the rows that `subsample` leaves out.
template <class Exec>
class RowSampler {
 public:
  RowSampler(Exec const& exec, Targets<Exec> const& targets, RowMemory<Exec>& memory, Parameters const& parameters,
             int margins);

  /// The gradients to grow from: those given, or a sampled copy. Collective.
  Gradient const* operator()(Exec const& exec, Gradient const* gradients, Random random);

 private:
  Targets<Exec> const& targets_;
  double fraction_;
  int margins_;
  DeviceCombiner<Exec> combine_;
  Array<Gradient, Exec> sampled_;
  Array<std::int64_t, Exec> size_counts_;  // empty for uniform sampling
  Array<double, Exec> size_threshold_;
};

}  // namespace kermes::detail
