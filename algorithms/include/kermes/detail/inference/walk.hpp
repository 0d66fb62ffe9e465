#pragma once

#include <kermes/detail/backend/heap_step.hpp>
#include <kermes/detail/inference/input_key.hpp>

// The one tree walk, for batches and for the caller's kernels. A row is first turned into keys: for each used feature,
// a 32-bit integer that orders as its value does, with missing last. A node holds a key and a probe, which is twice
// the used feature's number, plus 1 if missing goes left. `keys(row, probe)` gives the row's key plus that bit, so one
// comparison decides. Shallow trees are padded to full ones, and eight share a heap in which node n has the children
// 2n and 2n + 1; the last level holds the leaves' values. Other trees are linked nodes, whose leaves loop to
// themselves.
namespace kermes::detail {

KOKKOS_FORCEINLINE_FUNCTION bool has_category(std::uint32_t const* set, std::uint32_t key) {
  if (key - key_of(0.0F) >= key_of(0x1p24F) - key_of(0.0F)) return false;
  auto const code = std::uint32_t(std::int32_t(bits_as<float>(key - key_of(0.0F))));
  return set[1 + min(code / 32, set[0])] >> code % 32 & 1;
}

struct Leaf {
  std::int32_t number;
  float first_value;
};

KOKKOS_FORCEINLINE_FUNCTION Leaf leaf_numbered(PackedTrees const& forest, std::int32_t number) {
  return {number, forest.leaf_values[std::size_t(number) * forest.leaf_stride]};
}

/// The heap that holds a full tree. Counting bytes keeps its address apart from the nodes', which stay 32-bit.
KOKKOS_FORCEINLINE_FUNCTION FullNode const* heap_of(PackedTrees const& forest, int tree) {
  std::size_t const bytes = (2 * trees_at_once * sizeof(FullNode)) << forest.full_depth;
  return reinterpret_cast<FullNode const*>(reinterpret_cast<char const*>(forest.full_nodes) +
                                           unsigned(tree) / trees_at_once * bytes);
}

KOKKOS_FORCEINLINE_FUNCTION NativeIndex root_of(int tree) { return trees_at_once + unsigned(tree) % trees_at_once; }

/// Which of its 2^Levels descendants a row reaches from `node`. Every test is made, so rows can share a vector.
template <int Levels, class Keys>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t descendant(FullNode const* heap, NativeIndex node, Keys const& keys,
                                                     int row) {
  if constexpr (Levels == 0) {
    return 0;
  } else {
    std::uint32_t const left = descendant<Levels - 1>(heap, 2 * node, keys, row);
    std::uint32_t const right = descendant<Levels - 1>(heap, 2 * node + 1, keys, row) + (1U << (Levels - 1));
    return heap[node].key < keys(row, heap[node].probe) ? right : left;
  }
}

/// Goes on from the nodes start(j) of `first_level`.
template <int Rows, int Trees, class Keys, class Start>
KOKKOS_FORCEINLINE_FUNCTION void walk_full(PackedTrees const& forest, int first_tree, Keys const& keys, int first_level,
                                           Start const& start, Leaf* leaves) {
  KOKKOS_ASSERT(first_level <= forest.full_depth && first_tree % trees_at_once + Trees <= trees_at_once);
  FullNode const* const heap = heap_of(forest, first_tree);
  NativeIndex at[Rows * Trees];
  KERMES_UNROLL
  for (int j = 0; j < Rows * Trees; ++j) at[j] = start(j);
  for (int level = first_level; level < forest.full_depth; ++level) {
    KERMES_UNROLL
    for (int j = 0; j < Rows * Trees; ++j) {
      FullNode const node = heap[at[j]];
      at[j] = heap_child(at[j], node.key, keys(j / Trees, node.probe));
    }
  }
  KERMES_UNROLL
  for (int j = 0; j < Rows * Trees; ++j) {
    FullNode const node = heap[at[j]];
    leaves[j] = {std::int32_t(node.probe), bits_as<float>(node.key)};
  }
}

template <int Rows, int Trees, bool HasSets, class Keys>
KOKKOS_FORCEINLINE_FUNCTION void walk_linked(PackedTrees const& forest, int first_tree, Keys const& keys,
                                             Leaf* leaves) {
  std::int32_t at[Rows * Trees];
  KERMES_UNROLL
  for (int j = 0; j < Rows * Trees; ++j) at[j] = forest.roots[first_tree + j % Trees];
  for (std::int32_t all_leaves = 0; all_leaves >= 0;) {
    all_leaves = -1;
    KERMES_UNROLL
    for (int j = 0; j < Rows * Trees; ++j) {
      LinkedNode const node = forest.linked_nodes[at[j]];
      std::uint32_t const key = keys(j / Trees, node.probe);
      bool right = node.key < key;
      if (HasSets && node.extra > 0) right |= has_category(forest.category_sets + node.extra, key - (node.probe & 1));
      at[j] = node.left + right;
      all_leaves &= node.extra;
    }
  }
  KERMES_UNROLL
  for (int j = 0; j < Rows * Trees; ++j) leaves[j] = leaf_numbered(forest, ~forest.linked_nodes[at[j]].extra);
}

/// Takes several rows through several trees at once, which hides the latency of each step.
template <int Rows, int Trees, class Keys>
KOKKOS_FORCEINLINE_FUNCTION void walk(PackedTrees const& forest, int first_tree, Keys const& keys, Leaf* leaves) {
  if (forest.full_depth >= 0)
    walk_full<Rows, Trees>(
        forest, first_tree, keys, 0, [&](int j) { return root_of(first_tree) + j % Trees; }, leaves);
  else if (forest.has_sets || !specializes_walks)
    walk_linked<Rows, Trees, true>(forest, first_tree, keys, leaves);
  else
    walk_linked<Rows, Trees, false>(forest, first_tree, keys, leaves);
}

/// Whether the leaf's linear model holds for this row, rather than its constant.
template <class Keys>
KOKKOS_INLINE_FUNCTION bool is_linear_for(PackedTrees const& forest, int leaf, Keys const& keys, int row) {
  int const begin = forest.term_begin[leaf], end = forest.term_begin[leaf + 1];
  bool finite = begin < end;
  for (int term = begin + 1; term < end; ++term) finite &= is_finite(term_value(forest.term_features[term], keys, row));
  return finite;
}

template <class Keys>
KOKKOS_INLINE_FUNCTION float linear_value(PackedTrees const& forest, int leaf, int part, Keys const& keys, int row) {
  std::size_t const stride = forest.leaf_stride;
  if (!is_linear_for(forest, leaf, keys, row)) return forest.leaf_values[leaf * stride + part];
  int const begin = forest.term_begin[leaf], end = forest.term_begin[leaf + 1];
  double sum = forest.coefficients[begin * stride + part];
  for (int term = begin + 1; term < end; ++term)
    sum = ::fma(forest.coefficients[term * stride + part], term_value(forest.term_features[term], keys, row), sum);
  return narrow(sum);
}

/// Adds each row's `Trees` leaves, in order, to its `Width` margins from `margin` on.
template <int Rows, int Trees, int Width, class Keys>
KOKKOS_FORCEINLINE_FUNCTION void add_leaves(PackedTrees const& forest, Leaf const* leaves, int margin, Keys const& keys,
                                            float (*sums)[Width]) {
  if (forest.term_begin) {
    // An indexed array lies in memory, and nvcc puts others of its type there too: hence a copy, and a wide one.
    std::int64_t numbers[Rows * Trees];
    KERMES_UNROLL
    for (int j = 0; j < Rows * Trees; ++j) numbers[j] = leaves[j].number;
    for (int j = 0; j < Rows * Trees; ++j)
      for (int k = 0; k < Width; ++k)
        if (margin + k < forest.margins)
          sums[j / Trees][k] += linear_value(forest, int(numbers[j]), Width > 1 ? margin + k : 0, keys, j / Trees);
    return;
  }
  KERMES_UNROLL
  for (int j = 0; j < Rows * Trees; ++j) {
    if constexpr (Width == 1) {
      sums[j / Trees][0] += leaves[j].first_value;
    } else {
      Band const band = *reinterpret_cast<Band const*>(forest.leaf_values +
                                                       std::size_t(leaves[j].number) * forest.leaf_stride + margin);
      for (int k = 0; k < Width; ++k) sums[j / Trees][k] += band.value[k];
    }
  }
}

/// Writes one of a row's margins, which come in order. For argmax only the key of the `largest` so far is kept.
template <class Out>
KOKKOS_FORCEINLINE_FUNCTION void put_margin(Link link, Out const& out, int margin, float value,
                                            std::uint32_t& largest) {
  if (link != Link::argmax) {
    out(margin) = value;
  } else if (margin == 0 || key_of(value) > largest) {
    largest = key_of(value);
    out(0) = float(margin);
  }
}

KOKKOS_FORCEINLINE_FUNCTION void store(float& to, double value) { to = narrow(value); }
KOKKOS_FORCEINLINE_FUNCTION void store(double& to, double value) { to = value; }

/// Turns what put_margin wrote into the row's values.
template <class Out>
KOKKOS_INLINE_FUNCTION void finish_row(Link link, Out const& out, int margins, Scaling const* scalings) {
  if (link == Link::argmax) return;
  if (link != Link::identity) apply_link(link, out, margins);
  for (int k = 0; scalings && k < margins; ++k) store(out(k), decode(scalings[k], double(out(k))));
}

template <class T>
struct Strided {
  T* first;
  std::int64_t stride;
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int k) const { return first[k * stride]; }
};

}  // namespace kermes::detail
