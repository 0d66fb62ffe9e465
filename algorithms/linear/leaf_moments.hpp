#pragma once

#include <kermes/detail/inference/walk.hpp>

#include "linear/ranges.hpp"
#include "tree/gradient_units.hpp"
#include "tree/row_blocks.hpp"

// The normal equations of each leaf of one tree, in fixed point. Each feature is mapped onto [-1, 1] within its
// leaf, so that no product exceeds the row's own gradient or hessian and the sums keep their precision.
namespace kermes::detail {

constexpr int max_leaf_features = 15;

/// The Newton step that a row alone would take.
KOKKOS_FORCEINLINE_FUNCTION double target_of(Gradient x) { return x.h > 0 ? -double(x.g) / x.h : 0; }

struct LeafProblem {
  // The moments of a leaf and leaf output: the gradient and hessian of all rows. Then, of the rows with all the leaf's
  // features: their number; the sum of h t^2 over the largest |t|, for targets t; and for each term i from the
  // constant on, its sum with the gradient and its sums with the hessian and terms 0 to i.
  enum Moment { all_g, all_h, row_count, squares, first_term };

  CodedMatrix x;
  int leaves, leaf_outputs;
  int width;                               // the most features in a leaf
  ArrayView<std::int32_t const> features;  // (leaf, width), padded with -1
  ArrayView<std::int32_t> leaf_of_row;
  ValueRange* ranges;             // (leaf, width)
  std::int64_t* largest_targets;  // (leaf, leaf output), as the bits of a double
  std::int64_t* moments;          // (leaf, leaf output, moment)

  KOKKOS_INLINE_FUNCTION static int first_moment(int term) { return first_term + term * (term + 3) / 2; }
  KOKKOS_INLINE_FUNCTION int moment_count() const { return first_moment(width + 1); }

  /// Reads the row's values of its leaf's features. Returns how many there are, or -1 if one is missing.
  KOKKOS_INLINE_FUNCTION int read(std::int64_t row, int leaf, double* values) const {
    int count = 0;
    for (std::int64_t at = std::int64_t(leaf) * width; count < width && features(at) >= 0; ++count, ++at)
      if (!is_finite(values[count] = x.at(row, features(at)))) return -1;
    return count;
  }
};

/// Finds each row's leaf and, if the row has a hessian, widens that leaf's ranges.
struct PlaceRows {
  LeafProblem problem;
  PackedTrees tree;
  GradientColumns gradient_columns;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    auto const keys = [&](int, std::uint32_t probe) {
      double const raw = value_at(problem.x.raw, row, tree.inputs[probe / 2].column, not_a_number());
      return input_key(tree, probe / 2, raw) + probe % 2;
    };
    Leaf leaf;
    walk<1, 1>(tree, 0, keys, &leaf);
    KOKKOS_ASSERT(leaf.number < problem.leaves && problem.width <= max_leaf_features);
    problem.leaf_of_row[row] = leaf.number;
    double values[max_leaf_features];
    int const features = problem.read(row, leaf.number, values);
    bool counts = false;
    for (int leaf_output = 0; features > 0 && leaf_output < problem.leaf_outputs; ++leaf_output) {
      Gradient const gradient = gradient_columns.gradients[leaf_output * gradient_columns.rows + row];
      counts |= gradient.h > 0;
      raise_to(problem.largest_targets + std::int64_t(leaf.number) * problem.leaf_outputs + leaf_output,
               bits_as<std::int64_t>(magnitude(target_of(gradient))));
    }
    for (int j = 0; counts && j < features; ++j)
      problem.ranges[std::int64_t(leaf.number) * problem.width + j].widen(values[j]);
  }
};

template <int Capacity>
struct SumMoments {
  static constexpr int threads = 256;
  struct Scratch {
    std::int64_t sums[Capacity];
  };
  LeafProblem problem;
  RowBlocks blocks;
  GradientColumns gradient_columns;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const block = blocks[team.index()];
    int const count = problem.moment_count(), near_leaves = min(problem.leaves, Capacity / count);
    auto const global = [&](int leaf) {
      return problem.moments + (std::int64_t(leaf) * problem.leaf_outputs + block.gradient_column) * count;
    };
    team_for(team, 0, near_leaves * count, [&](int i) { scratch.sums[i] = 0; });
    team.barrier();
    team_for(team, block.begin, block.end, [&](std::int64_t row) {
      int const leaf = problem.leaf_of_row[row];
      if (leaf < near_leaves)
        add_row(row, leaf, block.gradient_column,
                [&](int at, std::int64_t x) { team_add(team, &scratch.sums[leaf * count + at], x); });
      else
        add_row(row, leaf, block.gradient_column,
                [&](int at, std::int64_t x) { add_atomically(global(leaf) + at, x); });
    });
    team.barrier();
    team_for(team, 0, near_leaves * count, [&](int i) {
      if (scratch.sums[i]) add_atomically(global(i / count) + i % count, scratch.sums[i]);
    });
  }

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void add_row(std::int64_t row, int leaf, int leaf_output, Add const& add) const {
    Gradient const gradient = gradient_columns.gradients[leaf_output * blocks.rows + row];
    Sums const whole = gradient_columns.units[leaf_output].fine(gradient);
    add(LeafProblem::all_g, whole.g);
    add(LeafProblem::all_h, whole.h);
    double values[max_leaf_features], terms[max_leaf_features + 1];
    int const features = problem.width > 0 && whole.h > 0 ? problem.read(row, leaf, values) : -1;
    if (features <= 0) return;
    auto const largest =
        bits_as<double>(problem.largest_targets[std::int64_t(leaf) * problem.leaf_outputs + leaf_output]);
    add(LeafProblem::row_count, 1);
    if (largest > 0) add(LeafProblem::squares, std::int64_t(-double(whole.g) * (target_of(gradient) / largest)));
    for (int i = 0; i <= features; ++i) {
      terms[i] = 1;
      if (i > 0) {
        ValueRange const range = problem.ranges[std::int64_t(leaf) * problem.width + i - 1];
        terms[i] = (values[i - 1] - range.middle()) * range.inverse_radius();
      }
      add(LeafProblem::first_moment(i), std::int64_t(double(whole.g) * terms[i]));
      for (int j = 0; j <= i; ++j)
        add(LeafProblem::first_moment(i) + 1 + j, std::int64_t(double(whole.h) * terms[i] * terms[j]));
    }
  }
};

}  // namespace kermes::detail
