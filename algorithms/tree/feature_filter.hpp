#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "tree/nodes.hpp"

namespace kermes::detail {

/// Where `index` lands in a random permutation of `count` things: a Feistel network, walked until it is in range.
KOKKOS_INLINE_FUNCTION std::uint32_t shuffled(Random random, std::uint32_t index, std::uint32_t count) {
  int half = 1;
  while (std::uint64_t(1) << 2 * half < count) ++half;
  std::uint32_t const mask = (1U << half) - 1;
  do {
    for (std::uint64_t round = 1; round <= 6; ++round)
      index = (index & mask) << half |
              (((index >> half) ^ std::uint32_t(random.bits(round << 32 | (index & mask)))) & mask);
  } while (index >= count);
  return std::uint32_t((index + random.bits(0) % count) % count);
}

/// The features that a node may split on, after column sampling and interaction constraints.
struct FeatureFilter {
  std::uint32_t features;
  std::uint32_t by_tree, by_level, by_node;  // how many each stage keeps of the last one's
  Random random;                             // of this round's forest member
  int first_output;
  int constraint_words;
  std::uint64_t const* constraints;  // (feature, word): the interaction sets that hold the feature

  KOKKOS_FORCEINLINE_FUNCTION bool allows(Trees const& trees, int node, int depth, int feature) const {
    return (by_node == features || is_sampled(trees.nodes[node], depth, feature)) &&
           (constraint_words == 0 || may_interact(trees, node, feature));
  }

  KOKKOS_INLINE_FUNCTION bool is_sampled(GrowingNode const& node, int depth, std::uint32_t place) const {
    Random const tree = random.of(first_output + node.tree);
    if (by_tree < features && (place = shuffled(tree.of(0), place, features)) >= by_tree) return false;
    if (by_level < by_tree && (place = shuffled(tree.of(1).of(depth), place, by_tree)) >= by_level) return false;
    return by_node == by_level || shuffled(tree.of(2).of(node.path), place, by_level) < by_node;
  }

  /// Whether one set holds the feature and all those on the path, or the path has no other.
  KOKKOS_INLINE_FUNCTION bool may_interact(Trees const& trees, int node, int feature) const {
    bool alone = true;
    for (int word = 0; word < constraint_words; ++word) {
      std::uint64_t shared = constraints[std::int64_t(feature) * constraint_words + word];
      for (int above = trees.nodes[node].parent; above >= 0; above = trees.nodes[above].parent) {
        shared &= constraints[std::int64_t(trees.choices[above].feature) * constraint_words + word];
        alone &= trees.choices[above].feature == feature;
      }
      if (shared || alone) return true;
    }
    return false;
  }
};

}  // namespace kermes::detail
