#pragma once

#include <kermes/detail/backend/quad.hpp>
#include <kermes/detail/numerics/elementary.hpp>
#include <kermes/detail/smooth/packed_smooth.hpp>

// A leaf's polynomial. Beyond the leaf's rows its coordinates u are held back to s(u), and the value is
// P(s) + slopes * (u - s), with the slopes of the leaf's centre. That is a line far out, and twice differentiable.
namespace kermes::detail {

/// A product that no compiler can fuse with a later sum.
KOKKOS_FORCEINLINE_FUNCTION double times(double a, double b) { return fused(a, b, 0.0); }

KOKKOS_FORCEINLINE_FUNCTION double coordinate(LeafAxis const& axis, double x) {
  return times(x - axis.center, axis.inverse_radius);
}

/// A function of one variable at a point, with two derivatives.
struct Jet {
  double value, slope, curvature;
};

KOKKOS_INLINE_FUNCTION Jet held_back(double u, double overhang) {
  double const past = magnitude(u) - (1 + overhang);
  if (past <= 0) return {u, 1, 0};
  double const t = min(past, overhang) / overhang;
  return {with_sign_of(fused(overhang, polynomial(t, 0.0, 1.0, 0.0, -1.0, 0.5), 1 + overhang), u),
          polynomial(t, 1.0, 0.0, -3.0, 2.0), times(with_sign_of(t, u), fused(t, 6.0, -6.0)) / overhang};
}

/// Fills in the terms after the constant and the coordinates.
KOKKOS_FORCEINLINE_FUNCTION void multiply_terms(TermFactors const* factors, int axes, int count, double* terms) {
  for (int term = axes + 1; term < count; ++term)
    terms[term] = terms[factors[term].parent] * terms[factors[term].coordinate];
}

/// The constant, which is by far the largest, is added last.
KOKKOS_FORCEINLINE_FUNCTION double sum_terms(double const* coefficients, double const* terms, int count) {
  double sums[4] = {};
  int term = 1;
  for (; term + 4 <= count; term += 4)
    for (int i = 0; i < 4; ++i) sums[i] = fused(coefficients[term + i], terms[term + i], sums[i]);
  for (; term < count; ++term) sums[0] = fused(coefficients[term], terms[term], sums[0]);
  return coefficients[0] + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/// Horner's rule in two variables, on coefficients that lie by degree and then by the power of v. Each lane holds one
/// power of v, and is complete once the steps in u have come down to that degree. Lanes above it then hold nothing.
template <int Degree, class Lanes>
KOKKOS_FORCEINLINE_FUNCTION double horner(double const* coefficients, double u, double v) {
  auto const* const aligned = static_cast<double const*>(__builtin_assume_aligned(coefficients, 16));
  auto const of_degree = [&](int degree) { return aligned + degree * (degree + 1) / 2; };
  Lanes low{}, high{};
  low.load(of_degree(Degree));
  if constexpr (Degree > 4) high.load(of_degree(Degree) + 4);
  double value = of_degree(Degree)[Degree];
  KERMES_UNROLL
  for (int degree = Degree - 1; degree >= 0; --degree) {
    low.multiply_add(u, of_degree(degree));
    if (degree >= 4) high.multiply_add(u, of_degree(degree) + 4);
    value = fused(value, v, degree >= 4 ? high.lanes[degree % 4] : low.lanes[degree % 4]);
  }
  return value;
}

template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION double plane_value(int degree, double const* coefficients, double u, double v) {
  if (degree > 6) return horner<8, Lanes>(coefficients, u, v);
  return degree > 4 ? horner<6, Lanes>(coefficients, u, v) : horner<4, Lanes>(coefficients, u, v);
}

KOKKOS_FORCEINLINE_FUNCTION double const* coefficients_of(PackedSmooth const& model, PackedSmoothTree const& tree,
                                                          PackedLeaf const& leaf, int output) {
  return model.coefficients + leaf.first_coefficient +
         output * (tree.plane_degree ? plane_terms(tree.plane_degree) : leaf.terms);
}

/// Calls use(output, value) with one leaf's value for each output from `begin` up to `end`.
template <class Lanes, class Use>
KOKKOS_FORCEINLINE_FUNCTION void leaf_values(PackedSmooth const& model, PackedSmoothTree const& tree, int number,
                                             double const* x, int begin, int end, Use const& use) {
  PackedLeaf const& leaf = model.leaves[number];
  LeafAxis const* const axes = model.axes + std::int64_t(number) * model.axis_count;
  double terms[max_leaf_terms];
  bool is_held = false;
  terms[0] = 1;
  for (int j = 0; j < model.axis_count; ++j) {
    double const u = coordinate(axes[j], x[j]);
    terms[1 + j] = held_back(u, leaf.overhang).value;
    is_held |= terms[1 + j] != u;
  }
  if (!tree.plane_degree) multiply_terms(model.terms + tree.first_term, model.axis_count, leaf.terms, terms);
  for (int output = begin; output < end; ++output) {
    double const* const coefficients = coefficients_of(model, tree, leaf, output);
    double value = tree.plane_degree ? plane_value<Lanes>(tree.plane_degree, coefficients, terms[1], terms[2])
                                     : sum_terms(coefficients, terms, leaf.terms);
    for (int j = 0; is_held && leaf.terms > 1 && j < model.axis_count; ++j)
      value = fused(coefficients[1 + j], coordinate(axes[j], x[j]) - terms[1 + j], value);
    use(output, value);
  }
}

}  // namespace kermes::detail
