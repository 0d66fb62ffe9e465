#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "tree/selection.hpp"
#include "tree/split_rule.hpp"

// The steps that shape the trees. Each is one team's work, as the order of the nodes must not depend on timing.
namespace kermes::detail {

KOKKOS_FORCEINLINE_FUNCTION void start_node(Trees const& trees, int node, int tree, int parent, std::uint64_t path) {
  KOKKOS_ASSERT(node < trees.capacity);
  trees.nodes[node] = {tree, parent, -1, -1, path, 0, false, false, 0, 0};
  trees.routes[node] = {node, -1, 0, 0, 0};
  for (int page = 0; page < trees.pages; ++page) trees.room(node, page).listed = 0;
}

struct StartRoots {
  Trees trees;
  ArrayView<Sums const> totals;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t gradient_column) const {
    auto const tree = int(gradient_column / trees.leaf_outputs);
    if (gradient_column % trees.leaf_outputs == 0) start_node(trees, tree, tree, -1, 0);
    trees.sums[gradient_column] = totals[gradient_column];
    trees.bounds[gradient_column] = {no_score, -no_score};
  }
};

KOKKOS_INLINE_FUNCTION Totals totals_of(Trees const& trees, Units const* units, int node, int leaf_output) {
  return in_real_units(trees.sums[trees.at(node, leaf_output)],
                       units[trees.nodes[node].tree * trees.leaf_outputs + leaf_output]);
}

/// Sets the gain of a split that is worth making. The least gain is relative, so that it holds at any scale.
KOKKOS_INLINE_FUNCTION void judge_split(Trees const& trees, Units const* units, SplitRule const& rule, int node) {
  if (trees.nodes[node].tree < 0 || trees.choices[node].score == no_score) return;
  double gain = trees.choices[node].score;
  for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output)
    gain -= rule.score(totals_of(trees, units, node, leaf_output), trees.bounds[trees.at(node, leaf_output)]);
  if (gain <= 0x1p-36 * ::fabs(trees.choices[node].score) || gain < rule.gamma) return;
  trees.nodes[node].gain = gain;
  trees.nodes[node].splits = true;
}

/// Decides which nodes of a level split, unless that is done, and makes their children: the next level.
struct Branch {
  static constexpr int threads = shaping_threads, resident_threads = threads;
  using Scratch = ShapingScratch;
  Trees trees;
  Level level;
  Units const* units;
  SplitRule rule;
  bool is_judged;
  ArrayView<std::int32_t> child_count;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    if (!is_judged) team_for(team, level.first, level.end(), [&](int node) { judge_split(trees, units, rule, node); });
    team.barrier();
    int const children =
        2 * enumerate(
                team, scratch, level.first, level.end(), [&](int node) { return trees.nodes[node].splits; },
                [&](int node, int number) { make_children(node, level.end() + 2 * number); });
    team_for(team, level.end() + children, level.end() + 2 * level.count,
             [&](int node) { start_node(trees, node, -1, -1, 0); });
    if (team.rank() == 0) child_count(0) = children;
  }

  KOKKOS_INLINE_FUNCTION void make_children(int node, int left) const {
    GrowingNode& parent = trees.nodes[node];
    SplitChoice const choice = trees.choices[node];
    parent.left = left;
    for (int side = 0; side < 2; ++side) start_node(trees, left + side, parent.tree, node, mix(parent.path) + side);
    int const direction = choice.categorical ? 0 : rule.direction(choice.feature);
    double left_excess = 0;
    for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output) {
      std::int64_t const at = trees.at(node, leaf_output);
      trees.sums[trees.at(left, leaf_output)] = trees.left_sums[at];
      trees.sums[trees.at(left + 1, leaf_output)] = trees.sums[at] - trees.left_sums[at];
      Totals const l = totals_of(trees, units, left, leaf_output), r = totals_of(trees, units, left + 1, leaf_output);
      left_excess += l.h - r.h;
      Bounds const whole = trees.bounds[at];
      double const middle = direction ? (rule.weight(l, whole) + rule.weight(r, whole)) / 2 : 0;
      Bounds const lower{whole.low, middle}, upper{middle, whole.high};
      trees.bounds[trees.at(left, leaf_output)] = direction > 0 ? lower : direction < 0 ? upper : whole;
      trees.bounds[trees.at(left + 1, leaf_output)] = direction > 0 ? upper : direction < 0 ? lower : whole;
    }
    int const smaller = left + (left_excess > 0),
              right_bins = choice.missing_bin - choice.last_left_bin - choice.missing_goes_left;
    trees.nodes[smaller].is_smaller = true;
    trees.routes[node] = {left, smaller, std::uint32_t(choice.column), std::uint16_t(choice.last_left_bin + 1),
                          std::uint16_t(choice.categorical ? 0 : right_bins)};
  }
};

/// Numbers the leaves, and points each node below one to it. With `prune_below`, splits that gain less and lead to
/// no other are undone first.
struct NumberLeaves {
  static constexpr int threads = shaping_threads, resident_threads = threads;
  using Scratch = ShapingScratch;
  Trees trees;
  int node_count;
  double prune_below;
  int leaf_bound;
  Sums* leaf_sums;  // cleared here

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    GrowingNode* const nodes = trees.nodes;
    for (int n = node_count - 1; prune_below > 0 && team.rank() == 0 && n >= 0; --n)
      if (nodes[n].splits)
        nodes[n].splits =
            nodes[n].gain >= prune_below || nodes[nodes[n].left].splits || nodes[nodes[n].left + 1].splits;
    team.barrier();
    auto const is_in_tree = [&](int n) { return nodes[n].parent < 0 || nodes[nodes[n].parent].splits; };
    enumerate(
        team, scratch, 0, node_count, [&](int n) { return nodes[n].tree >= 0 && !nodes[n].splits && is_in_tree(n); },
        [&](int n, int leaf) { nodes[n].leaf = leaf; });
    team_for(team, 0, node_count, [&](int n) {
      int above = n;
      while (!is_in_tree(above)) above = nodes[above].parent;
      if (above != n) nodes[n].leaf = nodes[above].leaf;
    });
    team_for(team, std::int64_t(0), std::int64_t(leaf_bound) * trees.leaf_outputs, [&](std::int64_t i) {
      leaf_sums[i] = {0, 0};
    });
  }
};

}  // namespace kermes::detail
