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
  // With feature_weights the samples are drawn beforehand, as (tree or node of the level, feature).
  std::uint8_t const *of_trees = nullptr, *of_levels = nullptr, *of_nodes = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool allows(Trees const& trees, Level const& level, int node, int feature) const {
    return (by_node == features || is_sampled(trees.nodes[node], level, node, feature)) &&
           (constraint_words == 0 || may_interact(trees, node, feature));
  }

  KOKKOS_INLINE_FUNCTION Random of_tree(int tree) const { return random.of(first_output + tree).of(0); }
  KOKKOS_INLINE_FUNCTION Random of_level(int tree, int depth) const {
    return random.of(first_output + tree).of(1).of(depth);
  }
  KOKKOS_INLINE_FUNCTION Random of_node(GrowingNode const& node) const {
    return random.of(first_output + node.tree).of(2).of(node.path);
  }

  KOKKOS_INLINE_FUNCTION bool is_in_tree(int tree, std::uint32_t feature) const {
    if (of_trees) return of_trees[std::int64_t(tree) * features + feature];
    return by_tree == features || shuffled(of_tree(tree), feature, features) < by_tree;
  }

  KOKKOS_INLINE_FUNCTION bool is_sampled(GrowingNode const& node, Level const& level, int number,
                                         std::uint32_t place) const {
    if (of_nodes) return of_nodes[std::int64_t(number - level.first) * features + place];
    if (of_levels) return of_levels[std::int64_t(node.tree) * features + place];
    if (by_tree < features && (place = shuffled(of_tree(node.tree), place, features)) >= by_tree) return false;
    if (by_level < by_tree && (place = shuffled(of_level(node.tree, level.depth), place, by_tree)) >= by_level)
      return false;
    return by_node == by_level || shuffled(of_node(node), place, by_level) < by_node;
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
