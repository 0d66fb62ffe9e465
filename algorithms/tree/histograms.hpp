#pragma once

#include "backend/shapes.hpp"
#include "binning/bins.hpp"
#include "tree/nodes.hpp"

namespace kermes::detail {

/// One bin of one group's histogram. After split search it holds the sums up to and with that bin.
struct BinSums {
  std::int64_t g[features_per_group], h[features_per_group];

  KOKKOS_FORCEINLINE_FUNCTION Sums operator[](int in_group) const { return {g[in_group], h[in_group]}; }
};

/// A histogram from one group's first bin on. If there is `filled`, the bins that it does not mark are empty, and
/// their memory holds anything. A group's first and last bins are always filled.
struct GroupSums {
  BinSums* bins;
  std::uint8_t* filled;

  KOKKOS_FORCEINLINE_FUNCTION bool is_filled(std::int64_t bin) const { return !filled || filled[bin]; }
  KOKKOS_FORCEINLINE_FUNCTION void clear(std::int64_t bin) const {
    for_each_lane<features_per_group>([&](int j) { bins[bin].g[j] = bins[bin].h[j] = 0; });
    filled[bin] = 1;
  }

  /// Both after split search. `bin` may be -1.
  KOKKOS_FORCEINLINE_FUNCTION Sums up_to(int bin, int in_group) const {
    if (bin < 0) return {0, 0};
    while (!is_filled(bin)) --bin;
    return bins[bin][in_group];
  }
  KOKKOS_FORCEINLINE_FUNCTION Sums in(int bin, int in_group) const {
    return is_filled(bin) ? bins[bin][in_group] - up_to(bin - 1, in_group) : Sums{0, 0};
  }
};

/// A pool of histograms, as (histogram slot, leaf output, bin).
struct Histograms {
  BinSums* bins;
  std::int64_t bins_per_leaf_output;
  int leaf_outputs;
  int histogram_slots;
  std::uint8_t* filled;  // for each of `bins`; only a host keeps it, for sparse rows and one leaf output

  KOKKOS_FORCEINLINE_FUNCTION BinSums* of(int histogram_slot, int leaf_output, FeatureGroup const& group) const {
    KOKKOS_ASSERT(histogram_slot >= 0 && histogram_slot < histogram_slots && leaf_output < leaf_outputs &&
                  group.first_bin + group.bins <= bins_per_leaf_output);
    return bins + (std::int64_t(histogram_slot) * leaf_outputs + leaf_output) * bins_per_leaf_output + group.first_bin;
  }
  KOKKOS_FORCEINLINE_FUNCTION GroupSums group_sums(int histogram_slot, int leaf_output,
                                                   FeatureGroup const& group) const {
    BinSums* const first = of(histogram_slot, leaf_output, group);
    return {first, filled ? filled + (first - bins) : nullptr};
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
