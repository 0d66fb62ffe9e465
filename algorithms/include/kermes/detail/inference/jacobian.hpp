#pragma once

#include <kermes/detail/inference/walk.hpp>

// Derivatives of a row's values with respect to its raw features. Only linear leaves have slopes.
namespace kermes::detail {

/// The rows of a Jacobian, one a margin. Products stand alone or in an explicit fma, so no compiler fuses them.
struct JacobianRows {
  double* entries;
  int columns;

  KOKKOS_INLINE_FUNCTION double& operator()(int row, int column) const { return entries[row * columns + column]; }
  KOKKOS_INLINE_FUNCTION void scale(int row, double factor) const {
    for (int j = 0; j < columns; ++j) (*this)(row, j) *= factor;
  }
};

/// Adds the slopes of one margin with respect to the features as the trees see them.
template <class Keys>
KOKKOS_INLINE_FUNCTION void add_slopes(PackedTrees const& forest, int margin, Keys const& keys, JacobianRows jacobian) {
  bool const vectors = forest.leaf_stride > 1;
  int const group = vectors ? 0 : margin;
  for (int tree = forest.groups[group].begin; tree < forest.groups[group].end; ++tree) {
    Leaf leaf;
    walk<1, 1>(forest, tree, keys, &leaf);
    if (!is_linear_for(forest, leaf.number, keys, 0)) continue;
    for (int term = forest.term_begin[leaf.number] + 1; term < forest.term_begin[leaf.number + 1]; ++term) {
      int const used_feature = forest.term_features[term];
      jacobian(margin, forest.inputs[used_feature < 0 ? ~used_feature : used_feature].column) +=
          forest.coefficients[std::size_t(term) * forest.leaf_stride + (vectors ? margin : 0)];
    }
  }
}

KOKKOS_INLINE_FUNCTION double logistic(double margin) {
  apply_link(Link::sigmoid, Strided<double>{&margin, 0}, 1);
  return margin;
}

KOKKOS_INLINE_FUNCTION void sort_with_rows(double* margins, int count, JacobianRows jacobian) {
  auto const exchange = [](double& a, double& b) {
    double const was_a = a;
    a = b;
    b = was_a;
  };
  for (int k = 1; k < count; ++k)
    for (int at = k; at > 0 && key_of(float(margins[at])) < key_of(float(margins[at - 1])); --at) {
      exchange(margins[at], margins[at - 1]);
      for (int j = 0; j < jacobian.columns; ++j) exchange(jacobian(at, j), jacobian(at - 1, j));
    }
}

/// Turns margins and their Jacobian into values and theirs, for any link but argmax.
KOKKOS_INLINE_FUNCTION void link_with_jacobian(Link link, double* values, int count, JacobianRows jacobian) {
  if (link == Link::sorted) sort_with_rows(values, count, jacobian);
  for (int k = 0; k < count; ++k) {
    if (link == Link::step) jacobian.scale(k, 0);
    if (link == Link::softplus) jacobian.scale(k, logistic(values[k]));
    if (link == Link::signed_square) jacobian.scale(k, 2 * ::fabs(values[k]));
    for (int j = 0; link == Link::expectiles && k > 0 && j < jacobian.columns; ++j)
      jacobian(k, j) = ::fma(logistic(values[k]), jacobian(k, j), jacobian(k - 1, j));
  }
  apply_link(link, Strided<double>{values, 1}, count);
  for (int j = 0; link == Link::softmax && j < jacobian.columns; ++j) {
    double mean = 0;
    for (int k = 0; k < count; ++k) mean = ::fma(values[k], jacobian(k, j), mean);
    for (int k = 0; k < count; ++k) jacobian(k, j) -= mean;
  }
  for (int k = 0; k < count; ++k) {
    if (link == Link::sigmoid) jacobian.scale(k, values[k] * (1 - values[k]));
    if (link == Link::exp || link == Link::softmax) jacobian.scale(k, values[k]);
  }
}

}  // namespace kermes::detail
