#pragma once

#include "binning/bins.hpp"
#include "tree/nodes.hpp"

namespace kermes::detail {

/// One bin of one group's histogram. After split search it holds the sums up to and with that bin.
struct BinSums {
  std::int64_t g[lanes], h[lanes];

  KOKKOS_FORCEINLINE_FUNCTION Sums operator[](int lane) const { return {g[lane], h[lane]}; }
};

/// A pool of histograms, as (slot, plane, bin).
struct Histograms {
  BinSums* bins;
  std::int64_t bins_per_plane;
  int planes;

  KOKKOS_FORCEINLINE_FUNCTION BinSums* of(int slot, int plane, Group const& group) const {
    return bins + (std::int64_t(slot) * planes + plane) * bins_per_plane + group.first_bin;
  }
};

/// Histograms to build from rows, in adjacent slots. If `paired`, each is that of the smaller of two siblings, and
/// the other's is what remains of their parent's, in its slot.
struct Jobs {
  int first_node;
  int count;
  int first_slot;
  bool paired;

  KOKKOS_FORCEINLINE_FUNCTION int nodes() const { return paired ? 2 * count : count; }

  /// The job's node, or -1 if it is unused.
  KOKKOS_FORCEINLINE_FUNCTION int built(Trees const& trees, int job) const {
    int const first = first_node + (paired ? 2 * job : job);
    if (trees.nodes[first].tree < 0) return -1;
    return paired && !trees.nodes[first].is_smaller ? first + 1 : first;
  }

  KOKKOS_FORCEINLINE_FUNCTION int sibling(int node) const { return first_node + ((node - first_node) ^ 1); }
};

}  // namespace kermes::detail
