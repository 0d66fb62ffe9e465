#pragma once

#include "tree/scan_categories.hpp"

namespace kermes::detail {

/// Turns the best of a node's candidates into its choice, its left sums and its category set.
struct ChooseSplit {
  static constexpr int threads = 32;
  struct Scratch {
    alignas(Candidate) char candidates[threads * sizeof(Candidate)];
  };
  HistogramSearch search;
  SortedCategories sorted;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Trees const& trees = search.context.trees;
    int const node = search.jobs.first_node + team.index();
    if (trees.nodes[node].tree < 0) return;
    Candidate mine;
    share(team, 0, search.candidates_per_node, [&](int i) {
      if (search.candidates_of(node)[i].beats(mine)) mine = search.candidates_of(node)[i];
    });
    auto* const slots = reinterpret_cast<Candidate*>(scratch.candidates);
    keep_best(team, slots, mine);
    Candidate const best = slots[0];
    if (best.column < 0) {
      if (team.rank() == 0) trees.choices[node] = {no_score, -1, -1, 0, 0, 0, 0, 0};
      return;
    }

    Column const& column = search.bins.columns[best.column];
    std::uint32_t const* const chosen = column.categorical ? sorted_bins(team.index(), best.column) : nullptr;
    share(team, 0, trees.planes, [&](int plane) {
      Sums left = search.up_to(node, plane, best.column, chosen ? column.bins - 1 : best.first);
      for (int place = best.first; chosen && place < best.end; ++place)
        left = left - category_sums(search, node, plane, best.column, int(chosen[place]));
      trees.left_sums[trees.at(node, plane)] =
          best.missing_goes_left ? left + search.missing(node, plane, best.column) : left;
    });
    if (team.rank() > 0) return;
    bool const has_cut = !chosen && best.first + 1 < column.bins;
    trees.choices[node] = {best.score,
                           search.context.first_feature + best.source,
                           best.column,
                           has_cut  ? value_of_key(search.bins.cuts[column.first_cut + best.first])
                           : chosen ? 0
                                    : infinity(),
                           std::uint16_t(best.first),
                           std::uint16_t(column.bins),
                           best.missing_goes_left != 0,
                           column.categorical};
    if (chosen) write_set(trees.set(node), trees.set_words, best, chosen, column.bins);
  }

  KOKKOS_INLINE_FUNCTION std::uint32_t const* sorted_bins(int node_of_jobs, int column) const {
    int const index = partition_point(0, sorted.count, [&](int i) { return sorted.columns[i] < column; });
    return sorted.bins + sorted.begin(node_of_jobs, index);
  }

  KOKKOS_INLINE_FUNCTION static void write_set(std::uint64_t* set, int words, Candidate const& best,
                                               std::uint32_t const* chosen, int missing_bin) {
    auto const insert = [&](std::uint32_t bin) { set[bin / 64] |= std::uint64_t(1) << bin % 64; };
    for (int word = 0; word < words; ++word) set[word] = 0;
    for (int place = best.first; place < best.end; ++place) insert(chosen[place]);
    if (!best.missing_goes_left) insert(missing_bin);
  }
};

}  // namespace kermes::detail
