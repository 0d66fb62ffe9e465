#pragma once

#include "binning/bins.hpp"
#include "tree/nodes.hpp"

namespace kermes::detail {

/// One bin of one group's histogram. After split search it holds the sums up to and with that bin.
struct BinSums {
  std::int64_t g[features_per_group], h[features_per_group];

  KOKKOS_FORCEINLINE_FUNCTION Sums operator[](int in_group) const { return {g[in_group], h[in_group]}; }

  KOKKOS_FORCEINLINE_FUNCTION bool equals(BinSums const& other) const {
    std::int64_t differences = 0;
    for (int j = 0; j < features_per_group; ++j) differences |= (g[j] ^ other.g[j]) | (h[j] ^ other.h[j]);
    return differences == 0;
  }
};

/// A pool of histograms, as (histogram slot, leaf output, bin).
struct Histograms {
  BinSums* bins;
  std::int64_t bins_per_leaf_output;
  int leaf_outputs;
  int histogram_slots;

  KOKKOS_FORCEINLINE_FUNCTION BinSums* of(int histogram_slot, int leaf_output, FeatureGroup const& group) const {
    KOKKOS_ASSERT(histogram_slot >= 0 && histogram_slot < histogram_slots && leaf_output < leaf_outputs &&
                  group.first_bin + group.bins <= bins_per_leaf_output);
    return bins + (std::int64_t(histogram_slot) * leaf_outputs + leaf_output) * bins_per_leaf_output + group.first_bin;
  }
};

/// Histograms to build from rows, in adjacent slots. If `paired`, each is that of the smaller of two siblings, and
/// the other's is what remains of their parent's, in its slot.
struct HistogramBatch {
  int first_node;
  int count;
  int first_histogram_slot;
  bool paired;

  KOKKOS_FORCEINLINE_FUNCTION int nodes() const { return paired ? 2 * count : count; }

  /// The node of one of the batch's histograms, or -1 if it is unused.
  KOKKOS_FORCEINLINE_FUNCTION int built(Trees const& trees, int in_batch) const {
    int const first = first_node + (paired ? 2 * in_batch : in_batch);
    if (trees.nodes[first].tree < 0) return -1;
    return paired && !trees.nodes[first].is_smaller ? first + 1 : first;
  }

  KOKKOS_FORCEINLINE_FUNCTION int sibling(int node) const { return first_node + ((node - first_node) ^ 1); }
};

}  // namespace kermes::detail
