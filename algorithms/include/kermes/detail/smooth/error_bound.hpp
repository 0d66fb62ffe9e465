#pragma once

#include <kermes/detail/smooth/blend.hpp>
#include <kermes/detail/smooth/coding.hpp>

// A leaf's bound is its worst held-out error, shaped as errors lie in a box. Beyond the leaf's rows it grows as fast as
// a polynomial of the next degree can, and soon it is infinite. The box tells where the rows end, and so do the guards,
// where the rows fill only a thin part of it.
namespace kermes::detail {

/// That of a square's corner. Rows along a diagonal meet the edges of many axes at once, and are no worse off.
constexpr double max_shape = 9;

/// What one coordinate adds to the shape of the error, which is 1 in the middle of a leaf and largest in its corners.
KOKKOS_FORCEINLINE_FUNCTION double with_edge(double shape, double u) {
  double const square = min(u * u, 1.0), fourth = square * square;
  return shape * fused(2 * fourth, fourth, 1.0);
}

/// The most that a polynomial of this order, within -1 and 1 on the rows, can be at `reach` times their extent.
KOKKOS_INLINE_FUNCTION double chebyshev_growth(int order, double reach) {
  if (reach <= 1) return 1;
  double lower = 1, value = reach;
  for (int n = 1; n < order; ++n) {
    double const next = fused(reach + reach, value, -lower);
    lower = value;
    value = next;
  }
  return value;
}

struct ErrorFactors {
  double shape, growth;  // a growth of 0 stands for no bound at all
};

/// Where there is a bound, no coordinate is held back. `terms` then has the coordinates and, unless the tree is a
/// plane, at least `wanted` terms.
template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION ErrorFactors error_factors(PackedSmooth const& model, PackedSmoothTree const& tree,
                                                       int number, double const* x, double* terms, int wanted) {
  PackedLeaf const& leaf = model.leaves[number];
  double reach = 0, shape = 1;
  terms[0] = 1;
  for (int j = 0; j < model.axis_count; ++j) {
    terms[1 + j] = coordinate(model.axes[std::int64_t(number) * model.axis_count + j], x[j]);
    reach = max(reach, ::fabs(terms[1 + j]));
  }
  if (reach > 1 + leaf.overhang) return {1, 0};
  for (int j = 0; j < model.axis_count; ++j) shape = with_edge(shape, terms[1 + j]);
  shape = min(shape, max_shape);
  double growth = chebyshev_growth(leaf.degree + 1, reach);
  if (!tree.plane_degree) {
    if (leaf.guard_end > leaf.guard_begin) wanted = max<int>(wanted, model.guards[leaf.guard_end - 1].terms);
    multiply_terms(model.terms + tree.first_term, model.axis_count, wanted, terms);
  }
  for (int at = leaf.guard_begin; at < leaf.guard_end; ++at) {
    PackedGuard const& guard = model.guards[at];
    double const* const coefficients = model.coefficients + guard.first_coefficient;
    double const off =
        ::fabs(tree.plane_degree ? plane_value<Lanes>(guard.plane_degree, coefficients, terms[1], terms[2])
                                 : sum_terms(coefficients, terms, guard.terms));
    if (off > guard.limit) return {1, 0};
    growth = max(growth, chebyshev_growth(guard.order, off));
  }
  return {shape, growth};
}

/// Writes a bound for each margin, or returns false if there is none. The last tree knows the error that is left on
/// the rows; the earlier ones add only what they may be off by away from them.
template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION bool bound_margins(PackedSmooth const& model, double const* x, double* bounds) {
  bool is_bounded = model.tree_count > 0;
  for (int k = 0; k < model.output_count; ++k) bounds[k] = 0;
  for (int t = 0; t < model.tree_count; ++t)
    for_each_blended_leaf(model, model.trees[t], x, [&](int leaf, double weight) {
      double const* const errors = model.errors + std::int64_t(leaf) * model.output_count;
      double terms[max_leaf_terms];
      ErrorFactors const factors = error_factors<Lanes>(model, model.trees[t], leaf, x, terms, 0);
      is_bounded &= factors.growth > 0 && is_finite(errors[0]);
      double const factor = weight * factors.shape * (factors.growth - double(t + 1 < model.tree_count));
      for (int k = 0; is_bounded && k < model.output_count; ++k) bounds[k] = fused(factor, errors[k], bounds[k]);
    });
  return is_bounded;
}

/// A margin's bound in the caller's units.
KOKKOS_INLINE_FUNCTION double bound_output(PackedOutput const& output, double margin, double value, double bound) {
  if (output.is_plain && is_finite(value)) return fused(0x1p-52, ::fabs(value), bound);
  Transform const transform = output.scaling.transform;
  double const steepest = transform == Transform::asinh ? magnitude(margin) + bound : margin + bound;
  if (is_past_ceiling(output, steepest)) return double(infinity());
  double const rounding = 0x1p-52 * magnitude(value);
  return is_finite(value) ? quiet_fused(magnitude(decode_slope(output.scaling, steepest)), bound, rounding)
                          : double(infinity());
}

}  // namespace kermes::detail
