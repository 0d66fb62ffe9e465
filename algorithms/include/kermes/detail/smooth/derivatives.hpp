#pragma once

#include <kermes/detail/smooth/blend.hpp>
#include <kermes/detail/smooth/coding.hpp>

// Exact derivatives of one output. A polynomial's gradient comes from one backward sweep over its terms, and each row
// of its Hessian from one more sweep forward and back.
namespace kermes::detail {

/// Where the derivatives go, by the caller's columns. The Hessian may be null.
struct DerivativeSums {
  PackedSmooth const& model;
  double* gradient;
  double* hessian;

  KOKKOS_FORCEINLINE_FUNCTION double& first(int i) const { return gradient[model.inputs[i].column]; }
  KOKKOS_FORCEINLINE_FUNCTION double& second(int i, int j) const {
    return hessian[model.inputs[i].column * model.input_count + model.inputs[j].column];
  }
};

/// One leaf's polynomial at its held-back coordinates.
struct LeafSweep {
  TermFactors const* factors;
  int axes, count;
  double terms[max_leaf_terms];
  double adjoints[max_leaf_terms];  // the polynomial's derivative with respect to each term

  KOKKOS_FORCEINLINE_FUNCTION void sweep_back(double const* coefficients) {
    for (int term = 0; term < max(count, axes + 1); ++term) adjoints[term] = term < count ? coefficients[term] : 0;
    for (int term = count - 1; term > axes; --term) {
      TermFactors const of = factors[term];
      adjoints[of.parent] = fused(adjoints[term], terms[of.coordinate], adjoints[of.parent]);
      adjoints[of.coordinate] = fused(adjoints[term], terms[of.parent], adjoints[of.coordinate]);
    }
  }

  /// Leaves the second derivative with respect to coordinates `axis` and j at changes[1 + j].
  KOKKOS_FORCEINLINE_FUNCTION void hessian_row(int axis, double* changes) const {
    double tangents[max_leaf_terms];
    for (int term = 0; term < max(count, axes + 1); ++term) {
      TermFactors const of = factors[term];
      changes[term] = 0;
      tangents[term] =
          term <= axes ? double(term == 1 + axis)
                       : fused(tangents[of.parent], terms[of.coordinate], terms[of.parent] * tangents[of.coordinate]);
    }
    for (int term = count - 1; term > axes; --term) {
      auto const pass = [&](int to, int other) {
        changes[to] = fused(changes[term], terms[other], fused(adjoints[term], tangents[other], changes[to]));
      };
      pass(factors[term].parent, factors[term].coordinate);
      pass(factors[term].coordinate, factors[term].parent);
    }
  }
};

/// Adds the derivatives of weight * (the leaf's value - `blended`), with `blended` held constant. The weights sum to
/// one, so taking the tree's own value away changes nothing but the rounding, which narrow bands would magnify.
KOKKOS_FORCEINLINE_FUNCTION void add_leaf_derivatives(PackedSmoothTree const& tree, int number, double weight,
                                                      double const* x, int output, double blended,
                                                      DerivativeSums const& sums) {
  PackedSmooth const& model = sums.model;
  PackedLeaf const& leaf = model.leaves[number];
  int const axis_count = model.axis_count;
  LeafAxis const* const axes = model.axes + std::int64_t(number) * axis_count;
  LeafBands const* const bands = model.bands + std::int64_t(number) * axis_count;
  double const* const coefficients = coefficients_of(model, tree, leaf, output);
  auto const held = [&](int j) { return held_back(coordinate(axes[j], x[j]), leaf.overhang); };
  auto const center_slope = [&](int j) { return leaf.terms > 1 ? coefficients[1 + j] : 0.0; };

  LeafSweep sweep;
  sweep.factors = model.terms + tree.first_term;
  sweep.axes = axis_count;
  sweep.count = leaf.terms;
  sweep.terms[0] = 1;
  for (int j = 0; j < axis_count; ++j) sweep.terms[1 + j] = held(j).value;
  multiply_terms(sweep.factors, axis_count, leaf.terms, sweep.terms);
  sweep.sweep_back(coefficients);
  double excess = sum_terms(coefficients, sweep.terms, leaf.terms) - blended;
  for (int j = 0; j < axis_count; ++j)
    excess = fused(center_slope(j), coordinate(axes[j], x[j]) - sweep.terms[1 + j], excess);

  auto const slope = [&](int j) {
    return fused(sweep.adjoints[1 + j] - center_slope(j), held(j).slope, center_slope(j)) * axes[j].inverse_radius;
  };
  for (int i = 0; i < axis_count; ++i) {
    Jet const weight_i = axis_weight(bands[i], x[i]);
    double const total_i = fused(weight_i.slope, excess, slope(i));
    sums.first(i) = fused(weight, total_i, sums.first(i));
    if (!sums.hessian) continue;
    double changes[max_leaf_terms];
    sweep.hessian_row(i, changes);
    for (int j = 0; j <= i; ++j) {
      double const own = j == i ? (sweep.adjoints[1 + i] - center_slope(i)) * held(i).curvature : 0;
      double const curvature =
          fused(changes[1 + j], held(i).slope * held(j).slope, own) * axes[i].inverse_radius * axes[j].inverse_radius;
      double total = fused(axis_weight(bands[j], x[j]).slope, total_i, fused(weight_i.slope, slope(j), curvature));
      if (j == i) total = fused(weight_i.curvature, excess, total);
      sums.second(i, j) = fused(weight, total, sums.second(i, j));
    }
  }
}

/// Returns one output and writes its derivatives, all in the caller's units.
template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION double differentiate(double const* raw, double const* x, int output,
                                                 DerivativeSums const& sums) {
  PackedSmooth const& model = sums.model;
  for (int i = 0; i < model.input_count; ++i) sums.gradient[i] = 0;
  for (int i = 0; sums.hessian && i < model.input_count * model.input_count; ++i) sums.hessian[i] = 0;
  double margin = 0;
  for (int t = 0; t < model.tree_count; ++t) {
    PackedSmoothTree const& tree = model.trees[t];
    double const before = margin;
    add_smooth_tree<Lanes>(model, tree, x, output, output + 1, &margin);
    for_each_blended_leaf(model, tree, x, [&](int leaf, double weight) {
      add_leaf_derivatives(tree, leaf, weight, x, output, margin - before, sums);
    });
  }
  Jet const out = output_jet(model.outputs[output], margin);
  for (int i = model.axis_count - 1; i >= 0; --i) {
    Jet const in = input_jet(model.inputs[i], raw[i], x[i]);
    for (int j = 0; sums.hessian && j <= i; ++j) {
      double const coded = fused(out.curvature * sums.first(i), sums.first(j), out.slope * sums.second(i, j));
      double const own = j == i ? out.slope * sums.first(i) * in.curvature : 0;
      sums.second(i, j) = sums.second(j, i) =
          fused(coded * in.slope, input_jet(model.inputs[j], raw[j], x[j]).slope, own);
    }
    sums.first(i) = times(out.slope * sums.first(i), in.slope);
  }
  return output_value(model.outputs[output], margin);
}

}  // namespace kermes::detail
