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

  struct Scale {
    double middle, inverse_radius;
  };

  CodedMatrix x;
  int any_feature;  // that may be read in place of padding
  int leaves, leaf_outputs;
  int width;                               // the most features in a leaf
  ArrayView<std::int32_t const> features;  // (leaf, width), padded with -1
  ArrayView<std::int32_t> leaf_of_row;
  ValueRange* ranges;             // (leaf, width)
  Scale* scales;                  // of the ranges
  std::int64_t* largest_targets;  // (leaf, leaf output), as the bits of a double
  std::int64_t* moments;          // (leaf, leaf output, moment)

  KOKKOS_INLINE_FUNCTION static int first_moment(int term) { return first_term + term * (term + 3) / 2; }
  KOKKOS_INLINE_FUNCTION int moment_count() const { return first_moment(width + 1); }

  /// Reads `width` values: the row's of its leaf's features, and then zeros. Returns whether all are there.
  KOKKOS_FORCEINLINE_FUNCTION bool read(std::int64_t row, int leaf, double* values) const {
    std::int32_t const* const mine = features.data() + std::int64_t(leaf) * width;
    bool complete = true;
    x.with_row(row, [&](auto const& value) {
      for (int j = 0; j < width; ++j) {
        double const found = value(mine[j] < 0 ? any_feature : mine[j]);
        values[j] = mine[j] < 0 ? 0 : found;
        complete &= is_finite(values[j]);
      }
    });
    return complete && width > 0 && mine[0] >= 0;
  }
};

/// Finds each row's leaf and, if the row has a hessian, widens that leaf's ranges. An item takes `Rows` rows.
template <int Rows>
struct PlaceRows {
  LeafProblem problem;
  PackedTrees tree;
  GradientColumns gradient_columns;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    Matrix const& x = problem.x.raw;
    std::int64_t const first = item * Rows;
    auto const row = [&](int i) { return min(first + i, x.rows - 1); };
    Leaf leaves[Rows];
    if (problem.x.is_plain() && is_plain_for<float>(tree.inputs_are_plain))
      walk<Rows, 1>(
          tree, 0,
          [&](int i, std::uint32_t probe) {
            return key_of(problem.x.plain(row(i), tree.inputs[probe / 2].column)) + probe % 2;
          },
          leaves);
    else
      for (int i = 0; i < Rows; ++i)
        walk<1, 1>(
            tree, 0,
            [&](int, std::uint32_t probe) {
              return input_key(tree, probe / 2, value_at(x, row(i), tree.inputs[probe / 2].column, not_a_number())) +
                     probe % 2;
            },
            leaves + i);
    for (int i = 0; i < Rows && first + i < x.rows; ++i) place(first + i, leaves[i].number);
  }

  KOKKOS_FORCEINLINE_FUNCTION void place(std::int64_t row, int leaf) const {
    KOKKOS_ASSERT(leaf < problem.leaves && problem.width <= max_leaf_features);
    problem.leaf_of_row[row] = leaf;
    double values[max_leaf_features];
    if (!problem.read(row, leaf, values)) return;
    bool counts = false;
    for (int leaf_output = 0; leaf_output < problem.leaf_outputs; ++leaf_output) {
      Gradient const gradient = gradient_columns.gradients[leaf_output * gradient_columns.rows + row];
      counts |= gradient.h > 0;
      raise_to(problem.largest_targets + std::int64_t(leaf) * problem.leaf_outputs + leaf_output,
               bits_as<std::int64_t>(magnitude(target_of(gradient))));
    }
    for (int j = 0; counts && j < problem.width; ++j)
      problem.ranges[std::int64_t(leaf) * problem.width + j].widen(values[j]);
  }
};

struct FindScales {
  LeafProblem problem;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    problem.scales[at] = {problem.ranges[at].middle(), problem.ranges[at].inverse_radius()};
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
    with_widest_vectors([&] {
      team_for(team, block.begin, block.end, [&](std::int64_t row) {
        int const leaf = problem.leaf_of_row[row];
        if (leaf < near_leaves)
          add_row(row, leaf, block.gradient_column,
                  [&, sums = scratch.sums + leaf * count](int at, std::int64_t x) { team_add(team, sums + at, x); });
        else
          add_row(row, leaf, block.gradient_column,
                  [&](int at, std::int64_t x) { add_atomically(global(leaf) + at, x); });
      });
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
    if (whole.h <= 0 || !problem.read(row, leaf, values)) return;
    auto const largest =
        bits_as<double>(problem.largest_targets[std::int64_t(leaf) * problem.leaf_outputs + leaf_output]);
    add(LeafProblem::row_count, 1);
    if (largest > 0) add(LeafProblem::squares, std::int64_t(-double(whole.g) * (target_of(gradient) / largest)));
    // Padding gives terms of 0, and spares a host a loop of a length that it cannot foresee.
    int const width = problem.width;
    LeafProblem::Scale const* const scales = problem.scales + std::int64_t(leaf) * width;
    KERMES_UNROLL
    for (int i = 0; i <= max_leaf_features; ++i) {
      if (i > width) break;
      terms[i] = i == 0 ? 1 : (values[i - 1] - scales[i - 1].middle) * scales[i - 1].inverse_radius;
      add(LeafProblem::first_moment(i), std::int64_t(double(whole.g) * terms[i]));
      KERMES_UNROLL
      for (int j = 0; j <= i; ++j)
        add(LeafProblem::first_moment(i) + 1 + j, std::int64_t(double(whole.h) * terms[i] * terms[j]));
    }
  }
};

}  // namespace kermes::detail
