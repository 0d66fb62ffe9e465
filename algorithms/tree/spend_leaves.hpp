#pragma once

#include "tree/branch.hpp"

// With max_leaves, a tree is what growing one split at a time would give, over the nodes known so far. Deeper nodes can
// only push others out, so one that is passed over now is never needed, and levels can grow whole.
// Such growth takes the nodes in the order of their priority: the lowest rank on their path. So all above the first
// priority that the leaves do not cover are split at once, and only the few that share it are replayed in turn.
namespace kermes::detail {

/// Judges a level's nodes, and decides anew which nodes split. A team takes one tree.
struct SpendLeaves {
  static constexpr int threads = shaping_threads, resident_threads = threads;
  struct Scratch {
    ShapingScratch shaping;
    std::uint32_t sure, queued;
  };
  Trees trees;
  Level level;
  Units const* units;
  SplitRule rule;
  int max_leaves;
  bool best_first;
  ArrayView<std::int32_t> queues;  // (tree, max_leaves)

  KOKKOS_INLINE_FUNCTION std::uint64_t rank_of(int node) const {
    double const gain = trees.nodes[node].gain;
    return best_first || gain == 0 ? bits_as<std::uint64_t>(gain) : ~std::uint64_t(node + 1);
  }
  KOKKOS_INLINE_FUNCTION std::uint64_t priority_above(int node) const {
    return trees.nodes[node].parent < 0 ? ~std::uint64_t(0) : trees.nodes[trees.nodes[node].parent].priority;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    GrowingNode* const nodes = trees.nodes;
    int const tree = team.index();
    std::int32_t* const queue = &queues(std::int64_t(tree) * max_leaves);
    if (team.rank() == 0) scratch.sure = scratch.queued = 0;
    team_for(team, level.first, level.end(), [&](int node) {
      if (nodes[node].tree != tree) return;
      judge_split(trees, units, rule, node);
      nodes[node].priority = min(priority_above(node), rank_of(node));
    });
    std::uint64_t const uncovered = nth_largest(team, scratch.shaping, level.end(), max_leaves - 1, [&](int node) {
      return nodes[node].tree == tree ? nodes[node].priority : 0;
    });
    team_for(team, 0, level.end(), [&](int node) {
      if (nodes[node].tree != tree) return;
      nodes[node].splits = nodes[node].priority > uncovered;
      if (nodes[node].splits)
        team_add(team, &scratch.sure, 1);
      else if (uncovered > 0 && nodes[node].priority == uncovered && priority_above(node) > uncovered)
        queue[team_add(team, &scratch.queued, 1)] = node;
    });
    team.barrier();
    if (team.rank() == 0) replay(queue, int(scratch.queued), max_leaves - 1 - int(scratch.sure));
  }

  KOKKOS_INLINE_FUNCTION void replay(std::int32_t* heap, int queued, int splits) const {
    int size = 0;
    auto const before = [&](int a, int b) { return rank_of(a) != rank_of(b) ? rank_of(a) > rank_of(b) : a < b; };
    auto const push = [&](int node) {
      if (rank_of(node) == 0) return;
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
    for (int i = 0; i < queued; ++i) push(heap[i]);
    for (; splits > 0 && size > 0; --splits) {
      GrowingNode& node = trees.nodes[pop()];
      node.splits = true;
      for (int side = 0; node.left >= 0 && side < 2; ++side) push(node.left + side);
    }
  }
};

}  // namespace kermes::detail
