#pragma once

#include <kermes/inference/walk.hpp>

#include "backend/atomics.hpp"
#include "binning/coded_matrix.hpp"
#include "tree/gradient_units.hpp"
#include "tree/row_blocks.hpp"

// The normal equations of each leaf of one tree, in fixed point. Each feature is mapped onto [-1, 1] within its
// leaf, so that no product exceeds the row's own gradient or hessian and the sums keep their precision.
namespace kermes::detail {

constexpr int most_leaf_features = 15;

/// A feature's extremes within a leaf, as maxima that start at 0.
struct LeafRange {
  std::int64_t highest_key, lowest_key_inverted;

  KOKKOS_INLINE_FUNCTION double lowest() const {
    return highest_key ? value_of_key(~std::uint32_t(lowest_key_inverted)) : 0;
  }
  KOKKOS_INLINE_FUNCTION double highest() const { return highest_key ? value_of_key(std::uint32_t(highest_key)) : 0; }
  KOKKOS_INLINE_FUNCTION double middle() const { return (lowest() + highest()) / 2; }
  /// 0 for a feature that is constant in the leaf.
  KOKKOS_INLINE_FUNCTION double inverse_radius() const { return highest() > lowest() ? 2 / (highest() - lowest()) : 0; }
};

struct LeafProblem {
  CodedMatrix x;
  int leaves, planes;
  int width;                     // the most features in a leaf
  std::int32_t const* features;  // (leaf, width), padded with -1
  std::int32_t* leaf_of_row;
  LeafRange* ranges;  // (leaf, width)
  // (leaf, plane, moment): the gradient and hessian of all rows; then, of those with all the leaf's features, for
  // each term i from the constant on, its sum with the gradient and its sums with the hessian and terms 0 to i.
  std::int64_t* moments;

  KOKKOS_INLINE_FUNCTION static int first_moment(int term) { return 2 + term * (term + 3) / 2; }
  KOKKOS_INLINE_FUNCTION int moment_count() const { return first_moment(width + 1); }

  /// Reads the row's values of its leaf's features. Returns how many there are, or -1 if one is missing.
  KOKKOS_INLINE_FUNCTION int read(std::int64_t row, int leaf, float* values) const {
    int count = 0;
    for (std::int32_t const* mine = features + std::int64_t(leaf) * width; count < width && mine[count] >= 0; ++count)
      if (!is_finite(values[count] = x.at(row, mine[count]))) return -1;
    return count;
  }
};

/// Finds each row's leaf, and widens that leaf's ranges.
struct PlaceRows {
  LeafProblem problem;
  PackedTrees tree;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    auto const keys = [&](int, std::uint32_t probe) {
      return key_of(problem.x.at(row, tree.inputs[probe / 2].column)) + probe % 2;
    };
    Leaf leaf;
    walk<1, 1>(tree, 0, keys, &leaf);
    problem.leaf_of_row[row] = leaf.number;
    float values[most_leaf_features];
    for (int j = problem.read(row, leaf.number, values) - 1; j >= 0; --j) {
      LeafRange& range = problem.ranges[std::int64_t(leaf.number) * problem.width + j];
      raise_to(&range.highest_key, key_of(values[j]));
      raise_to(&range.lowest_key_inverted, ~key_of(values[j]));
    }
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
  Channels channels;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const block = blocks[team.index()];
    int const count = problem.moment_count(), near_leaves = least(problem.leaves, Capacity / count);
    auto const global = [&](int leaf) {
      return problem.moments + (std::int64_t(leaf) * problem.planes + block.channel) * count;
    };
    share(team, 0, near_leaves * count, [&](int i) { scratch.sums[i] = 0; });
    team.barrier();
    share(team, block.begin, block.end, [&](std::int64_t row) {
      int const leaf = problem.leaf_of_row[row];
      if (leaf < near_leaves)
        add_row(row, leaf, block.channel,
                [&](int at, std::int64_t x) { team_add(team, &scratch.sums[leaf * count + at], x); });
      else
        add_row(row, leaf, block.channel, [&](int at, std::int64_t x) { add_atomically(global(leaf) + at, x); });
    });
    team.barrier();
    share(team, 0, near_leaves * count, [&](int i) {
      if (scratch.sums[i]) add_atomically(global(i / count) + i % count, scratch.sums[i]);
    });
  }

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void add_row(std::int64_t row, int leaf, int plane, Add const& add) const {
    Sums const whole = channels.units[plane].fine(channels.gradients[plane * blocks.rows + row]);
    add(0, whole.g);
    add(1, whole.h);
    float values[most_leaf_features];
    double terms[most_leaf_features + 1];
    int const features = problem.width > 0 ? problem.read(row, leaf, values) : -1;
    for (int i = 0; i <= features; ++i) {
      terms[i] = 1;
      if (i > 0) {
        LeafRange const range = problem.ranges[std::int64_t(leaf) * problem.width + i - 1];
        terms[i] = (values[i - 1] - range.middle()) * range.inverse_radius();
      }
      add(LeafProblem::first_moment(i), std::int64_t(double(whole.g) * terms[i]));
      for (int j = 0; j <= i; ++j)
        add(LeafProblem::first_moment(i) + 1 + j, std::int64_t(double(whole.h) * terms[i] * terms[j]));
    }
  }
};

}  // namespace kermes::detail
