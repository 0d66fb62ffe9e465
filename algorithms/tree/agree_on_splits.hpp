#pragma once

#include "tree/nodes.hpp"

// With columns split over ranks, each node takes the best of the ranks' choices. Features are numbered in rank order,
// so the lower rank wins a tie.
namespace kermes::detail {

/// Writes (node, rank): this rank's scores and zero bits for the others', ready to be summed.
struct OfferScores {
  Trees trees;
  Level level;
  int rank, ranks;
  ArrayView<double> scores;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    scores[at] = at % ranks == rank ? trees.choices[level.first + at / ranks].score : 0;
  }
};

/// Zeroes this rank's choice where another's is better, so that a sum over the ranks leaves the winner's.
struct WithdrawLosers {
  OfferScores offers;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    auto const score_of = [&](int rank) { return offers.scores(at * offers.ranks + rank); };
    int winner = 0;
    for (int rank = 1; rank < offers.ranks; ++rank)
      if (score_of(rank) > score_of(winner)) winner = rank;
    if (winner == offers.rank) return;
    Trees const& trees = offers.trees;
    int const node = offers.level.first + int(at);
    trees.choices[node] = {};
    for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output)
      trees.left_sums[trees.at(node, leaf_output)] = {0, 0};
    for (int word = 0; word < trees.set_words; ++word) trees.set(node)[word] = 0;
  }
};

}  // namespace kermes::detail
