#pragma once

#include "backend/tile.hpp"
#include "tree/scan_categories.hpp"

namespace kermes::detail {

/// Turns the best of a node's candidates into its choice, its left sums and its category set.
struct ChooseSplit {
  static constexpr int threads = least_team_threads;
  struct Scratch {
    alignas(Candidate) char candidates[threads * sizeof(Candidate)];
  };
  HistogramSearch search;
  SortedCategories sorted;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Trees const& trees = search.context.trees;
    int const node = search.batch.first_node + team.index();
    if (trees.nodes[node].tree < 0) return;
    Candidate mine;
    team_for(team, 0, search.candidates_per_node, [&](int i) {
      if (search.candidates_of(node)[i].beats(mine)) mine = search.candidates_of(node)[i];
    });
    auto* const offers = reinterpret_cast<Candidate*>(scratch.candidates);
    keep_best(team, offers, mine);
    Candidate const best = offers[0];
    if (best.column < 0) {
      if (team.rank() == 0) trees.choices[node] = {no_score, -1, -1, 0, 0, 0, 0, 0};
      return;
    }

    Column const& column = search.bins.columns[best.column];
    bool const chosen = column.categorical;
    std::int64_t const item = chosen ? item_of(team.index(), best.column) : 0;
    // A category that the node never saw goes left, so missing values must too: the children swap if need be.
    bool const missing_goes_left = column.categorical || best.missing_goes_left;
    team_for(team, 0, trees.leaf_outputs, [&](int leaf_output) {
      Sums left = search.sums_of(node, leaf_output, best.column)
                      .up_to(chosen ? column.bins - 1 : best.first, best.column % features_per_group);
      Sums const picked = chosen ? sorted.picked(item, column.bins, best, trees.leaf_outputs)[leaf_output] : Sums{0, 0};
      left = chosen && !best.missing_goes_left ? picked : left - picked;
      trees.left_sums[trees.at(node, leaf_output)] =
          missing_goes_left ? left + search.missing(node, leaf_output, best.column) : left;
    });
    if (chosen) write_set(team, trees.set(node), trees.set_words, best, item);
    if (team.rank() > 0) return;
    bool const has_cut = !chosen && best.first + 1 < column.bins;
    trees.choices[node] = {best.score,
                           search.context.first_feature + best.source,
                           column.stored,
                           has_cut  ? value_of_key(search.bins.cuts[column.first_cut + best.first])
                           : chosen ? 0
                                    : infinity(),
                           std::uint16_t(best.first),
                           std::uint16_t(column.bins),
                           missing_goes_left,
                           column.categorical};
  }

  KOKKOS_INLINE_FUNCTION std::int64_t item_of(int node_in_batch, int column) const {
    int const index = partition_point(0, sorted.count, [&](int i) { return sorted.columns[i] < column; });
    return std::int64_t(node_in_batch) * sorted.count + index;
  }

  /// The node's categories on the other side than missing values.
  template <class Team>
  KOKKOS_INLINE_FUNCTION void write_set(Team const& team, std::uint64_t* set, int words, Candidate const& best,
                                        std::int64_t item) const {
    team_for(team, 0, words, [&](int word) { set[word] = 0; });
    team.barrier();
    std::uint64_t const* const order = sorted.order_of(item);
    team_for(team, 0, sorted.present[item], [&](int place) {
      auto const bin = std::uint32_t(order[place]);
      if ((place >= best.first && place < best.end) == bool(best.missing_goes_left))
        SumGuard::add(team, reinterpret_cast<std::int64_t&>(set[bin / 64]), std::int64_t(std::uint64_t(1) << bin % 64));
    });
  }
};

}  // namespace kermes::detail
