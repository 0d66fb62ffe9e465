#pragma once

#include "tree/scan_histograms.hpp"

namespace kermes::detail {

/// The bins of each categorical column, for each node of the batch, in order of their leaf weight.
struct SortedCategories {
  int count;  // of categorical columns
  std::int32_t const* columns;
  std::int64_t const* offsets;  // (node of the batch, categorical column)
  std::uint32_t* keys;          // `missing_key` where the node has no such row
  std::uint32_t* bins;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t begin(int node_in_batch, int index) const {
    return offsets[std::int64_t(node_in_batch) * count + index];
  }
};

KOKKOS_FORCEINLINE_FUNCTION Sums category_sums(HistogramSearch const& search, int node, int leaf_output, int column,
                                               int bin) {
  return search.up_to(node, leaf_output, column, bin) - search.up_to(node, leaf_output, column, bin - 1);
}

/// Writes the keys to sort by: the category's leaf weight, summed over the leaf outputs.
struct WeighCategories {
  HistogramSearch search;
  SortedCategories sorted;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    Trees const& trees = search.context.trees;
    std::int64_t const per_node = sorted.offsets[sorted.count], within = at % per_node;
    int const node = search.batch.first_node + int(at / per_node);
    int const index = partition_point(0, sorted.count, [&](int i) { return sorted.offsets[i + 1] <= within; });
    auto const bin = int(within - sorted.offsets[index]);
    double weight = 0;
    bool occurs = false;
    for (int leaf_output = 0; trees.nodes[node].tree >= 0 && leaf_output < trees.leaf_outputs; ++leaf_output) {
      Sums const sums = category_sums(search, node, leaf_output, sorted.columns[index], bin);
      Units const& units =
          search.context.gradient_columns.units[trees.nodes[node].tree * trees.leaf_outputs + leaf_output];
      weight += search.context.rule.weight(in_real_units(sums, units), {no_score, -no_score});
      occurs |= !sums.is_zero();
    }
    sorted.keys[at] = occurs ? key_of(narrow(weight)) : missing_key;
    sorted.bins[at] = bin;
  }
};

/// For one node and categorical column: tries each category against the rest if they are few, and otherwise
/// the runs at both ends of their order.
struct ScanCategories {
  HistogramSearch search;
  SortedCategories sorted;
  int max_cat_to_onehot, max_cat_threshold;
  Sums* running;  // (item, leaf output)

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    Trees const& trees = search.context.trees;
    auto const node_in_batch = int(item / sorted.count), index = int(item % sorted.count);
    int const node = search.batch.first_node + node_in_batch, column = sorted.columns[index];
    Column const& about = search.bins.columns[column];
    Candidate& best = search.candidates_of(node)[index] = Candidate();
    if (trees.nodes[node].tree < 0 || !search.context.allows(node, about.source)) return;

    std::int64_t const begin = sorted.begin(node_in_batch, index);
    int const present = partition_point(0, about.bins, [&](int i) { return sorted.keys[begin + i] != missing_key; });
    Sums* const chosen = running + item * trees.leaf_outputs;
    auto const choose = [&](int place, bool alone) {
      for (int leaf_output = 0; leaf_output < trees.leaf_outputs; ++leaf_output)
        chosen[leaf_output] = (alone ? Sums{0, 0} : chosen[leaf_output]) +
                              category_sums(search, node, leaf_output, column, int(sorted.bins[begin + place]));
    };
    auto const consider = [&](int first, int end) {
      for (int missing_left = 1; missing_left >= 0; --missing_left) {
        double const score = search.context.score(node, 0, [&](int leaf_output) {
          Sums const left = trees.sums[trees.at(node, leaf_output)] - chosen[leaf_output];
          return missing_left ? left : left - search.missing(node, leaf_output, column);
        });
        if (score > best.score) best = {score, about.source, column, first, end, missing_left == 1};
      }
    };

    bool const one_hot = about.bins < max_cat_to_onehot;
    int const steps = one_hot ? present : min(present, max(max_cat_threshold - 1, 1));
    for (int step = 0; step < steps; ++step) {
      choose(step, one_hot || step == 0);
      consider(one_hot ? step : 0, step + 1);
    }
    for (int step = 0; !one_hot && step < steps; ++step) {
      choose(present - 1 - step, step == 0);
      consider(present - 1 - step, present);
    }
  }
};

}  // namespace kermes::detail
