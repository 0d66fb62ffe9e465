#pragma once

#include "backend/shapes.hpp"
#include "backend/tile.hpp"
#include "tree/histograms.hpp"

// How the work of building histograms from one page of the rows is cut up.
namespace kermes::detail {

static_assert(tile_features == features_per_group, "a tile covers one narrow group");

/// The cells of one group that one tile covers: all of a narrow group's, or those of a few wide features.
struct Window {
  std::int32_t group;
  std::int32_t first_feature, features;
  std::int32_t first_bin, bins;
};

/// Rows of one node, for one team in each window and leaf output.
struct Chunk {
  std::int32_t histogram_slot;
  std::int32_t tree;
  std::uint32_t begin, end;
  bool is_whole_node;
};

struct HistogramWork {
  Trees trees;
  int page;
  GradientColumns gradient_columns;  // from the page's first row on
  Bins bins;
  Histograms histograms;
  Window const* windows;
  int window_count;
  ListedRow const* list;  // (tree, place); null at roots that have all rows, in order
  ArrayView<Chunk> chunks;
  std::uint32_t* chunk_count;

  KOKKOS_FORCEINLINE_FUNCTION BinSums* sums_of(int histogram_slot, int leaf_output, Window window) const {
    return histograms.of(histogram_slot, leaf_output, bins.groups[window.group]) + window.first_bin;
  }
};

/// Cuts each histogram's rows into chunks, and clears the histograms that more than one team will add to.
struct PlanHistograms {
  static constexpr int threads = 256;
  using Scratch = std::uint32_t;
  HistogramWork work;
  HistogramBatch batch;
  std::uint32_t chunk_rows;
  bool other_ranks_add;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& first_chunk) const {
    int const in_batch = team.index() / work.window_count, window_index = team.index() % work.window_count;
    int const node = batch.built(work.trees, in_batch), histogram_slot = batch.first_histogram_slot + in_batch;
    if (node < 0) return;
    std::uint32_t const size = work.list ? work.trees.room(node, work.page).listed : std::uint32_t(work.bins.rows);
    bool const is_whole = size <= chunk_rows && work.trees.pages == 1;
    // The one team that builds a band can clear each bin when it first meets it.
    bool const fills_later = work.histograms.filled && is_whole && !other_ranks_add;
    if (work.histograms.filled) mark_filled(team, histogram_slot, work.windows[window_index], !fills_later);
    if (work.page == 0 && (!is_whole || work.bins.offsets) && !fills_later)
      clear(team, histogram_slot, work.windows[window_index]);
    if (window_index > 0) return;
    std::uint32_t const begin = begin_of(node, size);
    KOKKOS_ASSERT(std::int64_t(begin) + size <= work.bins.rows);
    std::uint32_t const count = is_whole ? 1 : divide_up(size, chunk_rows), rows = divide_up(size, max(count, 1U));
    int const tree = work.trees.nodes[node].tree;
    if (team.rank() == 0) first_chunk = Kokkos::atomic_fetch_add(work.chunk_count, count);
    if (team.rank() == Team::size - 1) place(node, histogram_slot, begin, size);
    team.barrier();
    team_for(team, 0U, count, [&](std::uint32_t c) {
      work.chunks[first_chunk + c] = {histogram_slot, tree, begin + min(c * rows, size),
                                      begin + min((c + 1) * rows, size), is_whole};
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear(Team const& team, int histogram_slot, Window const window) const {
    for (int leaf_output = 0; leaf_output < work.trees.leaf_outputs; ++leaf_output) {
      BinSums* const sums = work.sums_of(histogram_slot, leaf_output, window);
      if (window.features == features_per_group)
        team_for(team, 0, window.bins * 2 * features_per_group,
                 [&](int i) { reinterpret_cast<std::int64_t*>(sums)[i] = 0; });
      else
        team_for_cells(team, window.bins, window.features, [&](int bin, int feature) {
          sums[bin].g[window.first_feature + feature] = sums[bin].h[window.first_feature + feature] = 0;
        });
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void mark_filled(Team const& team, int histogram_slot, Window const window,
                                               bool all) const {
    if (window.first_feature > 0 || window.first_bin > 0) return;
    FeatureGroup const group = work.bins.groups[window.group];
    GroupSums const sums = work.histograms.group_sums(histogram_slot, 0, group);
    team_for(team, 0, group.bins, [&](int bin) { sums.filled[bin] = all; });
    if (all) return;
    sums.clear(0);
    sums.clear(group.bins - 1);
  }

  /// A left child's rows fill its parent's room from the front, and a right child's from the back.
  KOKKOS_INLINE_FUNCTION std::uint32_t begin_of(int node, std::uint32_t size) const {
    int const parent = work.trees.nodes[node].parent;
    if (parent < 0) return 0;
    Room const& above = work.trees.room(parent, work.page);
    return node == work.trees.nodes[parent].left ? above.begin : above.begin + above.size - size;
  }

  KOKKOS_INLINE_FUNCTION void place(int node, int histogram_slot, std::uint32_t begin, std::uint32_t size) const {
    Trees const& trees = work.trees;
    trees.nodes[node].histogram_slot = histogram_slot;
    trees.room(node, work.page).begin = begin;
    trees.room(node, work.page).size = size;
    if (!batch.paired) return;
    int const parent = trees.nodes[node].parent, sibling = batch.sibling(node);
    Room const above = trees.room(parent, work.page);
    trees.nodes[sibling].histogram_slot = trees.nodes[parent].histogram_slot;
    trees.room(sibling, work.page).begin = node < sibling ? above.begin + size : above.begin;
    trees.room(sibling, work.page).size = above.size - size;
  }
};

/// A chunk's rows with their packed gradients in one leaf output.
struct ChunkRows {
  ListedRow const* list;
  PackedGradient const* packed;
  bool list_has_gradients;
  int gradient_column;

  KOKKOS_FORCEINLINE_FUNCTION ChunkRows(HistogramWork const& work, Chunk const& chunk, int leaf_output)
      : list(work.list ? work.list + chunk.tree * work.bins.rows : nullptr),
        packed(work.gradient_columns.packed +
               (chunk.tree * work.trees.leaf_outputs + leaf_output) * work.gradient_columns.rows),
        list_has_gradients(leaf_output == 0),
        gradient_column(chunk.tree * work.trees.leaf_outputs + leaf_output) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t row(std::uint32_t at) const { return list ? list[at].row : at; }
  KOKKOS_FORCEINLINE_FUNCTION ListedRow operator[](std::uint32_t at) const {
    if (!list) return {at, packed[at]};
    ListedRow const entry = list[at];
    return {entry.row, list_has_gradients ? entry.packed : packed[entry.row]};
  }
};

}  // namespace kermes::detail
