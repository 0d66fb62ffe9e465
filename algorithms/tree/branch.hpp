#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "tree/split_rule.hpp"

// The steps that shape the trees. Each is one team's work, as the order of the nodes must not depend on timing.
namespace kermes::detail {

constexpr int shaping_threads = 256;

struct ShapingScratch {
  std::int32_t counts[shaping_threads];
};

/// Calls visit(i, number) for each i from `begin` up to `end` that is `chosen`, numbering them in order.
/// Returns how many there are.
template <class Team, class Chosen, class Visit>
KOKKOS_INLINE_FUNCTION int enumerate(Team const& team, ShapingScratch& scratch, int begin, int end,
                                     Chosen const& chosen, Visit const& visit) {
  int const length = max(divide_up(end - begin, int(Team::size)), 1);
  int const busy = min(divide_up(end - begin, length), int(Team::size));
  int const first = min(begin + team.rank() * length, end), last = min(first + length, end);
  int mine = 0, number = 0, total = 0;
  for (int i = first; i < last; ++i) mine += chosen(i);
  scratch.counts[team.rank()] = mine;
  team.barrier();
  for (int thread = 0; thread < busy; ++thread) {
    total += scratch.counts[thread];
    if (thread < team.rank()) number = total;
  }
  for (int i = first; i < last; ++i)
    if (chosen(i)) visit(i, number++);
  team.barrier();
  return total;
}

KOKKOS_FORCEINLINE_FUNCTION void start_node(Trees const& trees, int node, int tree, int parent, std::uint64_t path) {
  KOKKOS_ASSERT(node < trees.capacity);
  trees.nodes[node] = {tree, parent, -1, -1, path, 0, 0, 0, false, false, 0};
  trees.routes[node] = {node, -1, 0, 0, 0};
  trees.listed[node] = 0;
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

/// Decides which nodes of a level split, and makes their children: the next level.
struct Branch {
  static constexpr int threads = shaping_threads, resident_threads = threads;
  using Scratch = ShapingScratch;
  Trees trees;
  Level level;
  Units const* units;
  SplitRule rule;
  int max_leaves;  // 0 for no limit
  bool best_first;
  ArrayView<std::int32_t> queues;  // (tree, max_leaves)
  ArrayView<std::int32_t> child_count;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    team_for(team, level.first, level.end(), [&](int node) { judge(node); });
    team.barrier();
    if (max_leaves > 0) {
      team_for(team, 0, level.end(), [&](int node) { trees.nodes[node].splits = false; });
      team.barrier();
      team_for(team, 0, trees.count, [&](int tree) { spend_leaves(tree); });
      team.barrier();
    }
    int const children =
        2 * enumerate(
                team, scratch, level.first, level.end(), [&](int node) { return trees.nodes[node].splits; },
                [&](int node, int number) { make_children(node, level.end() + 2 * number); });
    team_for(team, level.end() + children, level.end() + 2 * level.count,
             [&](int node) { start_node(trees, node, -1, -1, 0); });
    if (team.rank() == 0) child_count(0) = children;
  }

  KOKKOS_INLINE_FUNCTION Totals totals(int node, int leaf_output) const {
    return in_real_units(trees.sums[trees.at(node, leaf_output)],
                         units[trees.nodes[node].tree * trees.leaf_outputs + leaf_output]);
  }

  /// Sets the gain of a split that is worth making. The least gain is relative, so that it holds at any scale.
  KOKKOS_INLINE_FUNCTION void judge(int node) const {
    if (trees.nodes[node].tree < 0 || trees.choices[node].score == no_score) return;
    double gain = trees.choices[node].score;
    for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output)
      gain -= rule.score(totals(node, leaf_output), trees.bounds[trees.at(node, leaf_output)]);
    if (gain <= 0x1p-36 * ::fabs(trees.choices[node].score) || gain < rule.gamma) return;
    trees.nodes[node].gain = gain;
    trees.nodes[node].splits = true;
  }

  /// Replays growth one split at a time over the nodes known so far, until the leaves run out. Deeper nodes can
  /// only push others out, so one that is passed over now is never needed, and levels can grow whole.
  KOKKOS_INLINE_FUNCTION void spend_leaves(int tree) const {
    std::int32_t* const heap = &queues(std::int64_t(tree) * max_leaves);
    int size = 0;
    auto const before = [&](int a, int b) {
      double const gain_a = trees.nodes[a].gain, gain_b = trees.nodes[b].gain;
      return best_first && gain_a != gain_b ? gain_a > gain_b : a < b;
    };
    auto const push = [&](int node) {
      if (trees.nodes[node].gain == 0) return;
      KOKKOS_ASSERT(size < max_leaves);
      int at = size++;
      for (; at > 0 && before(node, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
      heap[at] = node;
    };
    auto const pop = [&] {
      int const top = heap[0], last = heap[--size];
      int at = 0;
      for (int child = 1; child < size; at = child, child = 2 * at + 1) {
        if (child + 1 < size && before(heap[child + 1], heap[child])) ++child;
        if (before(last, heap[child])) break;
        heap[at] = heap[child];
      }
      heap[at] = last;
      return top;
    };
    push(tree);
    for (int leaves = 1; leaves < max_leaves && size > 0; ++leaves) {
      GrowingNode& node = trees.nodes[pop()];
      node.splits = true;
      for (int side = 0; node.left >= 0 && side < 2; ++side) push(node.left + side);
    }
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
      Totals const l = totals(left, leaf_output), r = totals(left + 1, leaf_output);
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
