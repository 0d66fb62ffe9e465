#pragma once

#include "tree/gradient_units.hpp"

// The trees that grow together, level by level. A leaf has one output, or with vector leaves several, and output k of
// tree t uses gradient column t * leaf_outputs + k. The roots are nodes 0 onwards; siblings are adjacent.
namespace kermes::detail {

/// Nodes of one depth. The host may know only an upper bound of their number; the surplus nodes are unused.
struct Level {
  int depth;
  int first;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION int end() const { return first + count; }
};

struct GrowingNode {
  std::int32_t tree;            // -1 if unused
  std::int32_t parent;          // -1 at a root
  std::int32_t left;            // -1 without children
  std::int32_t leaf;            // once the tree is done, the number of the leaf that takes this node's rows
  std::uint64_t path;           // names the node, whatever else has grown
  std::int32_t histogram_slot;  // in the pool
  bool is_smaller;              // than its sibling, by hessian
  bool splits;
  double gain;
  std::uint64_t priority;  // with max_leaves: the lowest on its path, or 0 if it is not worth splitting
};

/// A node's part of one page's row list. If the node is listed, just its rows stand there.
struct Room {
  std::uint32_t begin, size;
  std::uint32_t listed;  // so far
};

constexpr double no_score = -1e300;

/// A node's best split.
struct SplitChoice {
  double score;  // of both children together, or `no_score`
  std::int32_t feature;
  std::int32_t column;  // of the binned matrix on the rank that holds the feature
  double threshold;
  std::uint16_t last_left_bin;
  std::uint16_t missing_bin;
  std::int16_t missing_goes_left;
  std::int16_t categorical;
};

/// All that a row needs to move on from a node. One without children sends it to itself.
struct alignas(16) Route {
  std::int32_t left;
  std::int32_t smaller_child;  // -1 without children
  std::uint32_t column;
  std::uint16_t first_right_bin;
  std::uint16_t right_bins;  // how many; 0 if a set decides, or if there are no children

  KOKKOS_FORCEINLINE_FUNCTION bool stays() const { return smaller_child < 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool sends_right(std::uint32_t bin) const { return bin - first_right_bin < right_bins; }
};

struct Bounds {
  double low, high;
};

struct Trees {
  int count;
  int leaf_outputs;
  int set_words;
  int capacity;  // in nodes
  int pages;     // of the binned rows
  GrowingNode* nodes;
  SplitChoice* choices;
  Route* routes;
  Room* rooms;  // (node, page)
  // (node, leaf output)
  Sums* sums;
  Sums* left_sums;
  Bounds* bounds;
  // (node, word): the bins that a categorical split sends right
  std::uint64_t* sets;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(int node, int leaf_output) const {
    KOKKOS_ASSERT(node >= 0 && node < capacity && leaf_output >= 0 && leaf_output < leaf_outputs);
    return std::int64_t(node) * leaf_outputs + leaf_output;
  }
  KOKKOS_FORCEINLINE_FUNCTION Room& room(int node, int page) const {
    KOKKOS_ASSERT(node >= 0 && node < capacity && page >= 0 && page < pages);
    return rooms[std::int64_t(node) * pages + page];
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* set(int node) const {
    KOKKOS_ASSERT(node >= 0 && node < capacity);
    return sets + std::int64_t(node) * set_words;
  }
};

struct alignas(8) ListedRow {
  std::uint32_t row;
  PackedGradient packed;  // of the first leaf output
};

}  // namespace kermes::detail
