#pragma once

#include "backend/team_sort.hpp"
#include "tree/scan_histograms.hpp"

// A categorical split takes one category against the rest if they are few, and otherwise a run at either end of their
// order by leaf weight. An item is one node of the batch and one categorical column.
namespace kermes::detail {

struct SortedCategories {
  int count;  // of categorical columns
  std::int32_t const* columns;
  std::int64_t const* offsets;  // of each column's categories among a node's, and their number
  int max_cat_to_onehot, max_run;
  int room;               // for the runs at one end
  std::uint64_t* order;   // (node of the batch, category): the weight's key above the bin, for those that the node has
  std::int32_t* present;  // how many those are, by item
  Sums* runs;             // (item, end, length - 1, leaf output)

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* order_of(std::int64_t item) const {
    return order + item / count * offsets[count] + offsets[item % count];
  }
  KOKKOS_FORCEINLINE_FUNCTION Sums* run(std::int64_t item, int end, int step, int leaf_outputs) const {
    KOKKOS_ASSERT(step >= 0 && step < room);
    return runs + ((2 * item + end) * room + step) * leaf_outputs;
  }

  /// The sums of the categories that a candidate picks.
  KOKKOS_FORCEINLINE_FUNCTION Sums const* picked(std::int64_t item, int bins, Candidate const& candidate,
                                                 int leaf_outputs) const {
    bool const from_low_end = bins < max_cat_to_onehot || candidate.first == 0;
    return run(item, !from_low_end, from_low_end ? candidate.end - 1 : candidate.end - candidate.first - 1,
               leaf_outputs);
  }
};

/// Finds one item's best split.
struct ScanCategories {
  static constexpr int threads = 256;
  union Scratch {
    std::uint32_t present;
    TeamSortScratch sort;
    alignas(Candidate) char candidates[threads * sizeof(Candidate)];
  };
  HistogramSearch search;
  SortedCategories sorted;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const item = team.index(), index = item % sorted.count;
    int const node = search.batch.first_node + item / sorted.count, column = sorted.columns[index];
    Column const about = search.bins.columns[column];
    Candidate& result = search.candidates_of(node)[index];
    if (team.rank() == 0) result = Candidate();
    if (search.context.trees.nodes[node].tree < 0 || !search.searches(column) ||
        !search.context.allows(node, about.source))
      return;

    std::uint64_t* const order = sorted.order_of(item);
    int const present = weigh(team, scratch, node, column, order);
    bool const one_hot = about.bins < sorted.max_cat_to_onehot;
    int const steps = one_hot ? present : min(present, sorted.max_run), ends = one_hot ? 1 : 2;
    sort_ends(team, scratch.sort, order, present, steps);
    sum_runs(team, node, column, present, steps, one_hot);

    // Of equal scores the first counts, so `first` holds the number of the try until the best is known.
    Candidate mine;
    team_for(team, 0, 2 * ends * steps, [&](int tried) {
      Trees const& trees = search.context.trees;
      Sums const* const picked = sorted.run(item, tried / 2 / steps, tried / 2 % steps, trees.leaf_outputs);
      double const score = search.context.score(node, 0, [&](int leaf_output) {
        Sums const left = trees.sums[trees.at(node, leaf_output)] - picked[leaf_output];
        return tried % 2 == 0 ? left : left - search.missing(node, leaf_output, column);
      });
      if (score > mine.score) mine = {score, about.source, column, tried, 0, 0};
    });
    auto* const offers = reinterpret_cast<Candidate*>(scratch.candidates);
    keep_best(team, offers, mine);
    if (team.rank() > 0 || offers[0].column < 0) return;
    int const tried = offers[0].first, step = tried / 2 % steps;
    bool const at_high_end = tried / 2 >= steps;
    result = {offers[0].score,
              about.source,
              column,
              at_high_end ? present - 1 - step
              : one_hot   ? step
                          : 0,
              at_high_end ? present : step + 1,
              tried % 2 == 0};
    sorted.present[item] = present;
  }

  /// `histogram` is that of the first leaf output.
  KOKKOS_FORCEINLINE_FUNCTION Sums sums_in(GroupSums histogram, int leaf_output, int column, int bin) const {
    histogram.bins += leaf_output * search.histograms.bins_per_leaf_output;
    return histogram.in(bin, column % features_per_group);
  }

  /// Lists the node's categories with their leaf weights, summed over the leaf outputs, and returns their number.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int weigh(Team const& team, Scratch& scratch, int node, int column,
                                        std::uint64_t* order) const {
    int const leaf_outputs = search.context.trees.leaf_outputs;
    Units const* const units =
        search.context.gradient_columns.units + search.context.trees.nodes[node].tree * leaf_outputs;
    GroupSums const histogram = search.sums_of(node, 0, column);
    SplitRule const rule = search.context.rule;
    if (team.rank() == 0) scratch.present = 0;
    team.barrier();
    team_for(team, 0, search.bins.columns[column].bins, [&](int bin) {
      double weight = 0;
      bool occurs = false;
      for (int leaf_output = 0; leaf_output < leaf_outputs; ++leaf_output) {
        Sums const sums = sums_in(histogram, leaf_output, column, bin);
        if (sums.is_zero()) continue;
        weight += rule.weight(in_real_units(sums, units[leaf_output]), {no_score, -no_score});
        occurs = true;
      }
      if (occurs)
        order[team_add(team, &scratch.present, 1)] = std::uint64_t(key_of(narrow(weight))) << 32 | unsigned(bin);
    });
    team.barrier();
    return int(scratch.present);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_runs(Team const& team, int node, int column, int present, int steps,
                                            bool one_hot) const {
    int const item = team.index(), leaf_outputs = search.context.trees.leaf_outputs;
    GroupSums const histogram = search.sums_of(node, 0, column);
    std::uint64_t const* const order = sorted.order_of(item);
    team_for(team, 0, one_hot ? steps : 2 * steps, [&](int i) {
      auto const bin = int(std::uint32_t(order[i < steps ? i : present - 1 - (i - steps)]));
      for (int leaf_output = 0; leaf_output < leaf_outputs; ++leaf_output)
        sorted.run(item, i / steps, i % steps, leaf_outputs)[leaf_output] =
            sums_in(histogram, leaf_output, column, bin);
    });
    team.barrier();
    // Doubling: each pass adds the last sum of a block's lower half to its upper half.
    for (int half = 1; !one_hot && half < steps; half *= 2) {
      team_for(team, 0, 2 * steps, [&](int i) {
        int const end = i >= steps, step = i - end * steps;
        for (int leaf_output = 0; (step & half) && leaf_output < leaf_outputs; ++leaf_output) {
          Sums& sums = sorted.run(item, end, step, leaf_outputs)[leaf_output];
          sums = sums + sorted.run(item, end, (step & -half) - 1, leaf_outputs)[leaf_output];
        }
      });
      team.barrier();
    }
  }
};

}  // namespace kermes::detail
