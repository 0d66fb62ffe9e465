#pragma once

#include "tree/nodes.hpp"

// Where each rank searches only some features, a node takes the best of the ranks' choices. Each step leaves zero bits
// in the places of the other ranks, so that a sum over the ranks tells all.
namespace kermes::detail {

struct Offer {
  double score;
  std::int64_t feature;
};

/// Writes (node, rank).
struct OfferScores {
  Trees trees;
  Level level;
  int rank, ranks;
  Offer* offers;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    int const node = level.first + int(at / ranks);
    bool const offered = at % ranks == rank && trees.nodes[node].tree >= 0;
    offers[at] = offered ? Offer{trees.choices[node].score, trees.choices[node].feature} : Offer{0, 0};
  }
};

/// Copies each node's choice, left sums and category set into one message, if this rank's won, or back from it.
struct PassWinners {
  OfferScores scores;
  std::int64_t* words;
  bool receives;

  KOKKOS_INLINE_FUNCTION static int words_per_node(Trees const& trees) {
    return int(sizeof(SplitChoice) + trees.leaf_outputs * sizeof(Sums)) / 8 + trees.set_words;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    Trees const& trees = scores.trees;
    int const node = scores.level.first + int(at);
    Offer const* const offers = scores.offers + at * scores.ranks;
    int winner = 0;
    for (int rank = 1; !receives && rank < scores.ranks; ++rank)
      if (offers[rank].score != offers[winner].score ? offers[rank].score > offers[winner].score
                                                     : offers[rank].feature < offers[winner].feature)
        winner = rank;
    std::int64_t* next = words + at * words_per_node(trees);
    auto const pass = [&](auto* values, int count) {
      for (int i = 0; i < count; ++i, next += sizeof *values / 8) {
        if (receives)
          memcpy(values + i, next, sizeof *values);
        else if (winner == scores.rank)
          memcpy(next, values + i, sizeof *values);
        else
          memset(next, 0, sizeof *values);
      }
    };
    pass(trees.choices + node, 1);
    pass(trees.left_sums + trees.at(node, 0), trees.leaf_outputs);
    pass(trees.set(node), trees.set_words);
  }
};

}  // namespace kermes::detail
