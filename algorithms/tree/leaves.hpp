#pragma once

#include "backend/atomics.hpp"
#include "tree/row_blocks.hpp"
#include "tree/split_rule.hpp"

namespace kermes::detail {

/// The leaf that each training row ended in.
struct RowLeaves {
  GrowingNode const* nodes;
  std::int32_t const* node_of_row;  // null if no root split
  std::int64_t rows;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int tree, std::int64_t row) const {
    return nodes[node_of_row ? node_of_row[tree * rows + row] : tree].leaf;
  }
};

/// Sums the gradients of each leaf, in the fine units.
struct SumLeaves {
  static constexpr int threads = 512, max_leaves = 2048;
  struct Scratch {
    Sums sums[max_leaves];
  };
  RowBlocks blocks;
  GradientColumns gradient_columns;
  RowLeaves leaf_of;
  int leaf_outputs;
  int leaf_bound;
  Sums* leaf_sums;  // (leaf, leaf output)

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const block = blocks[team.index()];
    int const tree = block.gradient_column / leaf_outputs, leaf_output = block.gradient_column % leaf_outputs,
              near = min(leaf_bound, int(max_leaves));
    auto const add_globally = [&](int leaf, Sums x) {
      add_atomically(&leaf_sums[std::int64_t(leaf) * leaf_outputs + leaf_output].g, x.g);
      add_atomically(&leaf_sums[std::int64_t(leaf) * leaf_outputs + leaf_output].h, x.h);
    };
    team_for(team, 0, near, [&](int leaf) { scratch.sums[leaf] = {0, 0}; });
    team.barrier();
    Units const units = gradient_columns.units[block.gradient_column];
    Gradient const* const gradients = gradient_columns.gradients + block.gradient_column * blocks.rows;
    RowLeaves const leaves = leaf_of;
    team_for(team, block.begin, block.end, [&](std::int64_t row) {
      int const leaf = leaves(tree, row);
      KOKKOS_ASSERT(leaf >= 0 && leaf < leaf_bound);
      Sums const x = units.fine(gradients[row]);
      if (leaf >= near) return add_globally(leaf, x);
      team_add(team, &scratch.sums[leaf].g, x.g);
      team_add(team, &scratch.sums[leaf].h, x.h);
    });
    team.barrier();
    team_for(team, 0, near, [&](int leaf) {
      if (!scratch.sums[leaf].is_zero()) add_globally(leaf, scratch.sums[leaf]);
    });
  }
};

/// A finished node, as the host reads it. Nodes that no root leads to hold nothing of use.
struct NodeRecord {
  SplitChoice choice;
  double gain;
  double cover;       // of a leaf
  std::int32_t left;  // -1 in a leaf
  std::int32_t leaf;
};

/// Where the nodes of a batch of trees wait for the host, each table with an entry or a row for every node.
struct Records {
  NodeRecord* nodes;
  float* values;
  std::uint64_t* sets;
};

/// Works out the leaves' values, and records every node.
struct RecordNodes {
  Trees trees;
  Units const* units;
  SplitRule rule;
  double step;
  Sums const* leaf_sums;
  Records records;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    auto const n = int(at);
    GrowingNode const& node = trees.nodes[n];
    NodeRecord record{{}, 0, 0, -1, node.leaf};
    if (node.splits) record = {trees.choices[n], node.gain, 0, node.left, -1};
    for (int word = 0; word < trees.set_words; ++word)
      records.sets[at * trees.set_words + word] = record.choice.categorical ? trees.set(n)[word] : 0;
    // A node below a leaf repeats that leaf's values, for the rows that ended there.
    int leaf_node = n;
    while (trees.nodes[leaf_node].parent >= 0 && !trees.nodes[trees.nodes[leaf_node].parent].splits)
      leaf_node = trees.nodes[leaf_node].parent;
    for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output) {
      float& value = records.values[trees.at(n, leaf_output)] = 0;
      if (node.leaf < 0) continue;
      Units const& unit = units[node.tree * trees.leaf_outputs + leaf_output];
      Sums const sums = leaf_sums[trees.at(node.leaf, leaf_output)];
      Totals const totals{double(sums.g) * unit.fine_g.size, double(sums.h) * unit.fine_h.size};
      value = narrow(step * rule.weight(totals, trees.bounds[trees.at(leaf_node, leaf_output)]));
      record.cover += totals.h;
    }
    records.nodes[n] = record;
  }
};

/// Adds each row's leaves to its margins, from where the row ended, without a walk.
struct AddLeaves {
  std::int32_t const* node_of_row;  // null if no root split
  std::int64_t rows;
  int tree_count, leaf_outputs;
  float const* values;  // (node, leaf output)
  float* margins;       // (gradient column, row)

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int tree = 0; tree < tree_count; ++tree) {
      std::int64_t const node = node_of_row ? node_of_row[tree * rows + row] : tree;
      for (int leaf_output = 0; leaf_output < leaf_outputs; ++leaf_output)
        margins[(tree * leaf_outputs + leaf_output) * rows + row] += values[node * leaf_outputs + leaf_output];
    }
  }
};

}  // namespace kermes::detail
