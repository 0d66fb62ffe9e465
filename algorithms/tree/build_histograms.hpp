#pragma once

#include "backend/shapes.hpp"
#include "backend/tile.hpp"
#include "tree/histograms.hpp"

// Histograms from rows. The bins lie as (row, group), with a group's 16 features in one 16- or 32-byte slice. A node's
// rows are a run of the row list, each with its packed gradient, and the run is cut into chunks. One team takes one
// chunk, one window of 256 bins of one group, and one leaf output. It adds the rows to a tile of 32-bit counters in
// scratch, as (bin, feature, h or g), and then the tile to the pool's 64-bit sums, which lie as
// (histogram slot, leaf output, bin of a group, g or h, feature).
namespace kermes::detail {

static_assert(tile_features == features_per_group, "a tile covers one group");

/// The bins of one group that one tile covers.
struct Window {
  std::int32_t group;
  std::int32_t first_bin;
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
  GradientColumns gradient_columns;
  Bins bins;
  Histograms histograms;
  ArrayView<Window const> windows;
  int window_count;
  ListedRow const* list;  // (tree, place); null at the roots, which have all rows in order
  ArrayView<Chunk> chunks;
  std::uint32_t* chunk_count;

  KOKKOS_FORCEINLINE_FUNCTION int bins_in(Window window) const {
    return min(bins.groups[window.group].bins - window.first_bin, int(tile_bins));
  }
  KOKKOS_FORCEINLINE_FUNCTION BinSums* sums_of(int histogram_slot, int leaf_output, Window window) const {
    return histograms.of(histogram_slot, leaf_output, bins.groups[window.group]) + window.first_bin;
  }
};

/// Cuts each histogram's rows into chunks, and clears the histograms that more than one team will add to.
struct PlanHistograms {
  static constexpr int threads = 256;
  using Scratch = char;
  HistogramWork work;
  HistogramBatch batch;
  std::uint32_t chunk_rows;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    int const in_batch = team.index() / work.window_count, window_index = team.index() % work.window_count;
    int const node = batch.built(work.trees, in_batch), histogram_slot = batch.first_histogram_slot + in_batch;
    if (node < 0) return;
    std::uint32_t const size = work.list ? work.trees.listed[node] : std::uint32_t(work.bins.rows);
    if (size > chunk_rows || work.bins.offsets) {
      Window const window = work.windows[window_index];
      for (int leaf_output = 0; leaf_output < work.trees.leaf_outputs; ++leaf_output) {
        auto* const sums = reinterpret_cast<std::int64_t*>(work.sums_of(histogram_slot, leaf_output, window));
        team_for(team, 0, work.bins_in(window) * 2 * features_per_group, [&](int i) { sums[i] = 0; });
      }
    }
    if (window_index > 0 || team.rank() > 0) return;
    GrowingNode const& placed = place(node, histogram_slot, size);
    KOKKOS_ASSERT(std::int64_t(placed.begin) + size <= work.bins.rows);
    std::uint32_t const count = max(divide_up(size, chunk_rows), 1U), rows = divide_up(size, count);
    std::uint32_t const first = Kokkos::atomic_fetch_add(work.chunk_count, count);
    for (std::uint32_t c = 0; c < count; ++c)
      work.chunks[first + c] = {histogram_slot, placed.tree, placed.begin + c * rows,
                                placed.begin + min((c + 1) * rows, size), count == 1};
  }

  /// A left child's rows fill its parent's room from the front, and a right child's from the back.
  KOKKOS_INLINE_FUNCTION GrowingNode const& place(int node, int histogram_slot, std::uint32_t size) const {
    GrowingNode& mine = work.trees.nodes[node];
    mine.histogram_slot = histogram_slot;
    mine.size = size;
    if (mine.parent < 0) return mine;
    GrowingNode const& parent = work.trees.nodes[mine.parent];
    bool const is_left = node == parent.left;
    mine.begin = is_left ? parent.begin : parent.begin + parent.size - size;
    if (!batch.paired) return mine;
    GrowingNode& other = work.trees.nodes[batch.sibling(node)];
    other.histogram_slot = parent.histogram_slot;
    other.size = parent.size - size;
    other.begin = is_left ? parent.begin + size : parent.begin;
    return mine;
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
        packed(work.gradient_columns.packed + (chunk.tree * work.trees.leaf_outputs + leaf_output) * work.bins.rows),
        list_has_gradients(leaf_output == 0),
        gradient_column(chunk.tree * work.trees.leaf_outputs + leaf_output) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t row(std::uint32_t at) const { return list ? list[at].row : at; }
  KOKKOS_FORCEINLINE_FUNCTION ListedRow operator[](std::uint32_t at) const {
    if (!list) return {at, packed[at]};
    ListedRow const entry = list[at];
    return {entry.row, list_has_gradients ? entry.packed : packed[entry.row]};
  }
};

/// Adds a chunk's rows to a tile in scratch, and the tile to the node's histogram.
template <class Bin>
struct BuildDenseHistograms {
  static constexpr int threads = 512, max_oversized = 512;
  struct Scratch {
    Tile tile;
    std::uint32_t oversized_count, unfinished;
    std::uint32_t oversized_at[max_oversized];
  };
  HistogramWork work;
  Slice<Bin> const* slices;
  SumGuard guard;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const window_index = team.index() % work.window_count, rest = team.index() / work.window_count;
    int const leaf_output = rest % work.trees.leaf_outputs;
    if (std::uint32_t(rest / work.trees.leaf_outputs) >= *work.chunk_count) return;
    Chunk const chunk = work.chunks[rest / work.trees.leaf_outputs];
    KOKKOS_ASSERT(chunk.begin <= chunk.end && chunk.end <= work.bins.rows &&
                  chunk.end - chunk.begin <= max_rows_in_tile);
    Window const window = work.windows[window_index];
    ChunkRows const rows(work, chunk, leaf_output);
    int const bins = work.bins_in(window);
    BinSums* const sums = work.sums_of(chunk.histogram_slot, leaf_output, window);

    team_for(team, 0, min(bins + 1, int(tile_bins)) * 2 * features_per_group,
             [&](int i) { scratch.tile.counters[i] = 0; });
    if (team.rank() == 0) scratch.oversized_count = 0;
    team.barrier();
    if (TeamTuning<Team>::skips_padding && work.bins.groups[window.group].used_features <= features_per_group / 2)
      add_rows<features_per_group / 2>(team, scratch, chunk, rows, window);
    else if (TeamTuning<Team>::skips_padding &&
             work.bins.groups[window.group].used_features <= 3 * features_per_group / 4)
      add_rows<3 * features_per_group / 4>(team, scratch, chunk, rows, window);
    else
      add_rows<features_per_group>(team, scratch, chunk, rows, window);
    team.barrier();
    std::uint32_t const histogram =
        (chunk.histogram_slot * work.trees.leaf_outputs + leaf_output) * work.window_count + window_index;
    bool const all_noted = scratch.oversized_count <= max_oversized;
    guard.by_stripes(team, histogram, bins, !chunk.is_whole_node, [&](int first, int end) {
      with_widest_vectors([&] {
        flush(team, scratch.tile.counters + first * 2 * features_per_group, sums + first, end - first,
              chunk.is_whole_node);
      });
      team.barrier();
      if (all_noted) add_oversized(team, scratch, rows, window, first, end, sums);
    });
    if (!all_noted) add_by_digits(team, scratch, chunk, rows, window, histogram, sums);
  }

  template <int Features, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, Scratch& scratch, Chunk const chunk, ChunkRows const rows,
                                            Window const window) const {
    constexpr std::uint32_t in_flight = TeamTuning<Team>::rows_in_flight, ahead = TeamTuning<Team>::rows_prefetched;
    Slice<Bin> const* const mine = slices + window.group;
    std::size_t const stride = work.bins.group_count;
    for (std::uint32_t first = chunk.begin + team.rank(); first < chunk.end; first += in_flight * Team::size) {
      if (ahead > 0) prefetch(mine + rows.row(min(first + ahead, chunk.end - 1)) * stride);
      ListedRow entry[in_flight];
      for (std::uint32_t k = 0; k < in_flight; ++k)
        entry[k] = rows[k ? min(first + k * Team::size, chunk.end - 1) : first];
      std::conditional_t<in_flight == 1, Slice<Bin> const*, Slice<Bin>> slice[in_flight];
      for (std::uint32_t k = 0; k < in_flight; ++k) hold_slice(slice[k], mine + entry[k].row * stride);
      KERMES_UNROLL
      for (std::uint32_t k = 0; k < in_flight; ++k) {
        if (k && first + k * Team::size >= chunk.end) break;
        KOKKOS_ASSERT(entry[k].row < work.bins.rows);
        if (entry[k].packed != oversized)
          add_row<Features>(team, scratch.tile, held(slice[k]), entry[k].packed, window.first_bin);
        else if (auto const place = team_add(team, &scratch.oversized_count, 1); place < max_oversized)
          scratch.oversized_at[place] = first + k * Team::size;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void hold_slice(Slice<Bin>& copy, Slice<Bin> const* slice) { copy = *slice; }
  KOKKOS_FORCEINLINE_FUNCTION static void hold_slice(Slice<Bin> const*& pointer, Slice<Bin> const* slice) {
    pointer = slice;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Slice<Bin> const& held(Slice<Bin> const& copy) { return copy; }
  KOKKOS_FORCEINLINE_FUNCTION static Slice<Bin> const& held(Slice<Bin> const* pointer) { return *pointer; }

  template <int Features, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void add_row(Team const& team, Tile& tile, Slice<Bin> const& slice,
                                                  PackedGradient packed, [[maybe_unused]] std::uint32_t first_bin) {
    if constexpr (sizeof(Bin) == 1) {
      add_to_tile<Features>(team, tile, slice, packed);
    } else {
      KERMES_UNROLL
      for (int in_group = 0; in_group < Features; ++in_group)
        if (slice.bin[in_group] - first_bin < tile_bins)
          add_to_cell(team, tile, slice.bin[in_group] - first_bin, in_group, packed);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void flush(Team const& team, std::uint32_t const* counters, BinSums* sums,
                                                int bins, bool alone, int shift = 0) {
    auto const each_cell = [&](auto const& put) {
      team_for_cells(team, bins, features_per_group, [&](int bin, int in_group) {
        put(sums[bin].h[in_group], counters[(bin * features_per_group + in_group) * 2]);
        put(sums[bin].g[in_group], std::int32_t(counters[(bin * features_per_group + in_group) * 2 + 1]));
      });
    };
    if (alone)
      each_cell([](std::int64_t& sum, std::int64_t value) { sum = value; });
    else
      each_cell([&](std::int64_t& sum, std::int64_t value) {
        SumGuard::add(team, sum, std::int64_t(std::uint64_t(value) << shift));
      });
  }

  /// A few rows that do not fit 16 bits go straight to the 64-bit sums.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_oversized(Team const& team, Scratch const& scratch, ChunkRows const& rows,
                                                 Window window, int first_bin, int end_bin, BinSums* sums) const {
    team_for_cells(team, int(scratch.oversized_count), features_per_group, [&](int i, int in_group) {
      ListedRow const entry = rows[scratch.oversized_at[i]];
      int const bin =
          slices[std::size_t(entry.row) * work.bins.group_count + window.group].bin[in_group] - window.first_bin;
      if (bin < first_bin || bin >= end_bin) return;
      Sums const x = work.gradient_columns.coarse(rows.gradient_column, entry.row);
      SumGuard::add(team, sums[bin].g[in_group], x.g);
      SumGuard::add(team, sums[bin].h[in_group], x.h);
    });
  }

  /// Many such rows pass through the tile once for each 16-bit digit.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_by_digits(Team const& team, Scratch& scratch, Chunk const& chunk,
                                                 ChunkRows const& rows, Window window, std::uint32_t histogram,
                                                 BinSums* sums) const {
    constexpr std::uint64_t sign_bits = 0x8000800080008000;  // adding and flipping them gives each digit a sign
    int const bins = work.bins_in(window);
    for (int shift = 0; shift == 0 || scratch.unfinished > 0; shift += 16) {
      team.barrier();
      team_for(team, 0, bins * 2 * features_per_group, [&](int i) { scratch.tile.counters[i] = 0; });
      if (team.rank() == 0) scratch.unfinished = 0;
      team.barrier();
      bool has_more = false;
      team_for(team, chunk.begin, chunk.end, [&](std::uint32_t at) {
        ListedRow const entry = rows[at];
        if (entry.packed != oversized) return;
        Sums const x = work.gradient_columns.coarse(rows.gradient_column, entry.row);
        std::uint64_t const g = ((x.g + sign_bits) ^ sign_bits) >> shift, h = std::uint64_t(x.h) >> shift;
        has_more |= (g | h) >> 16 != 0;
        if (PackedGradient const digits = PackedGradient(g) << 16 | PackedGradient(h & 0xffff))
          add_row<features_per_group>(team, scratch.tile,
                                      slices[std::size_t(entry.row) * work.bins.group_count + window.group], digits,
                                      window.first_bin);
      });
      if (has_more) team_add(team, &scratch.unfinished, 1);
      team.barrier();
      guard.by_stripes(team, histogram, bins, !chunk.is_whole_node, [&](int first, int end) {
        flush(team, scratch.tile.counters + first * 2 * features_per_group, sums + first, end - first, false, shift);
      });
    }
  }
};

/// A sparse row's entries are too scattered for a tile, and go straight to the 64-bit sums.
struct BuildSparseHistograms {
  static constexpr int threads = 256;
  using Scratch = char;
  HistogramWork work;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    int const leaf_output = team.index() % work.trees.leaf_outputs;
    if (std::uint32_t(team.index() / work.trees.leaf_outputs) >= *work.chunk_count) return;
    Chunk const chunk = work.chunks[team.index() / work.trees.leaf_outputs];
    ChunkRows const rows(work, chunk, leaf_output);
    Bins const& bins = work.bins;
    team_for(team, chunk.begin, chunk.end, [&](std::uint32_t at) {
      std::uint32_t const row = rows.row(at);
      Sums const x = work.gradient_columns.coarse(rows.gradient_column, row);
      for (auto entry = bins.offsets[row]; entry < bins.offsets[row + 1] && bins.entry_columns[entry] != no_column;
           ++entry) {
        std::uint32_t const column = bins.entry_columns[entry];
        BinSums& sums = work.histograms.of(chunk.histogram_slot, leaf_output,
                                           bins.groups[column / features_per_group])[bins.entry_bins[entry]];
        add_atomically(&sums.g[column % features_per_group], x.g);
        add_atomically(&sums.h[column % features_per_group], x.h);
      }
    });
  }
};

}  // namespace kermes::detail
