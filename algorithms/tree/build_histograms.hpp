#pragma once

#include "backend/shapes.hpp"
#include "backend/tile.hpp"
#include "tree/histograms.hpp"

namespace kermes::detail {

static_assert(tile_lanes == lanes, "a tile covers one group");

/// The bins of one group that one tile covers.
struct Window {
  std::int32_t group;
  std::int32_t first_bin;
};

/// Rows of one node, for one team in each window and plane.
struct Chunk {
  std::int32_t slot;
  std::int32_t tree;
  std::uint32_t begin, end;
  bool is_whole_node;
};

struct HistogramWork {
  Trees trees;
  Channels channels;
  Bins bins;
  Histograms histograms;
  Window const* windows;
  int window_count;
  ListedRow const* list;  // (tree, place); null at the roots, which have all rows in order
  Chunk* chunks;
  std::uint32_t* chunk_count;

  KOKKOS_FORCEINLINE_FUNCTION int bins_in(Window window) const {
    return least(bins.groups[window.group].bins - window.first_bin, int(tile_bins));
  }
  KOKKOS_FORCEINLINE_FUNCTION BinSums* sums_of(int slot, int plane, Window window) const {
    return histograms.of(slot, plane, bins.groups[window.group]) + window.first_bin;
  }
};

/// Cuts each job's rows into chunks, and clears the histograms that more than one team will add to.
struct PlanHistograms {
  static constexpr int threads = 256;
  using Scratch = char;
  HistogramWork work;
  Jobs jobs;
  std::uint32_t chunk_rows;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    int const job = team.index() / work.window_count, window_index = team.index() % work.window_count;
    int const node = jobs.built(work.trees, job), slot = jobs.first_slot + job;
    if (node < 0) return;
    std::uint32_t const size = work.list ? work.trees.listed[node] : std::uint32_t(work.bins.rows);
    if (size > chunk_rows || work.bins.offsets) {
      Window const window = work.windows[window_index];
      for (int plane = 0; plane < work.trees.planes; ++plane) {
        auto* const sums = reinterpret_cast<std::int64_t*>(work.sums_of(slot, plane, window));
        share(team, 0, work.bins_in(window) * 2 * lanes, [&](int i) { sums[i] = 0; });
      }
    }
    if (window_index > 0 || team.rank() > 0) return;
    GrowingNode const& placed = place(node, slot, size);
    std::uint32_t const count = greatest(divide_up(size, chunk_rows), 1U), rows = divide_up(size, count);
    Chunk* const chunks = work.chunks + Kokkos::atomic_fetch_add(work.chunk_count, count);
    for (std::uint32_t c = 0; c < count; ++c)
      chunks[c] = {slot, placed.tree, placed.begin + c * rows, placed.begin + least((c + 1) * rows, size), count == 1};
  }

  /// A left child's rows fill its parent's room from the front, and a right child's from the back.
  KOKKOS_INLINE_FUNCTION GrowingNode const& place(int node, int slot, std::uint32_t size) const {
    GrowingNode& mine = work.trees.nodes[node];
    mine.slot = slot;
    mine.size = size;
    if (mine.parent < 0) return mine;
    GrowingNode const& parent = work.trees.nodes[mine.parent];
    bool const is_left = node == parent.left;
    mine.begin = is_left ? parent.begin : parent.begin + parent.size - size;
    if (!jobs.paired) return mine;
    GrowingNode& other = work.trees.nodes[jobs.sibling(node)];
    other.slot = parent.slot;
    other.size = parent.size - size;
    other.begin = is_left ? parent.begin + size : parent.begin;
    return mine;
  }
};

/// A chunk's rows with their pairs in one plane.
struct ChunkRows {
  ListedRow const* list;
  Pair const* pairs;
  bool list_has_pairs;
  int channel;

  KOKKOS_FORCEINLINE_FUNCTION ChunkRows(HistogramWork const& work, Chunk const& chunk, int plane)
      : list(work.list ? work.list + chunk.tree * work.bins.rows : nullptr),
        pairs(work.channels.pairs + (chunk.tree * work.trees.planes + plane) * work.bins.rows),
        list_has_pairs(plane == 0),
        channel(chunk.tree * work.trees.planes + plane) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t row(std::uint32_t at) const { return list ? list[at].row : at; }
  KOKKOS_FORCEINLINE_FUNCTION ListedRow operator[](std::uint32_t at) const {
    if (!list) return {at, pairs[at]};
    ListedRow const entry = list[at];
    return {entry.row, list_has_pairs ? entry.pair : pairs[entry.row]};
  }
};

/// Adds a chunk's rows to a tile in scratch, and the tile to the node's histogram.
template <class Bin>
struct BuildDenseHistograms {
  static constexpr int threads = 512, most_oversized = 512;
  struct Scratch {
    Tile tile;
    std::uint32_t oversized_count;
    std::uint32_t oversized_at[most_oversized];
  };
  HistogramWork work;
  Slice<Bin> const* slices;
  SumGuard guard;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const window_index = team.index() % work.window_count, rest = team.index() / work.window_count;
    int const plane = rest % work.trees.planes;
    if (std::uint32_t(rest / work.trees.planes) >= *work.chunk_count) return;
    Chunk const chunk = work.chunks[rest / work.trees.planes];
    Window const window = work.windows[window_index];
    ChunkRows const rows(work, chunk, plane);
    int const bins = work.bins_in(window);
    BinSums* const sums = work.sums_of(chunk.slot, plane, window);

    share(team, 0, least(bins + 1, int(tile_bins)) * 2 * lanes, [&](int i) { scratch.tile.counters[i] = 0; });
    if (team.rank() == 0) scratch.oversized_count = 0;
    team.barrier();
    if (Team::is_host && work.bins.groups[window.group].used_lanes <= lanes / 2)
      add_rows<lanes / 2>(team, scratch, chunk, rows, window);
    else if (Team::is_host && work.bins.groups[window.group].used_lanes <= 3 * lanes / 4)
      add_rows<3 * lanes / 4>(team, scratch, chunk, rows, window);
    else
      add_rows<lanes>(team, scratch, chunk, rows, window);
    team.barrier();
    std::uint32_t const histogram = (chunk.slot * work.trees.planes + plane) * work.window_count + window_index;
    guard.by_stripes(team, histogram, bins, !chunk.is_whole_node, [&](int first, int end) {
      with_widest_vectors([&] {
        flush(team, scratch.tile.counters + first * 2 * lanes, sums + first, end - first, chunk.is_whole_node);
      });
      team.barrier();
      add_oversized(team, scratch, chunk, rows, window, first, end, sums);
    });
  }

  template <int Lanes, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, Scratch& scratch, Chunk const chunk, ChunkRows const rows,
                                            Window const window) const {
    // Gathers cost more than adds: a device loads several rows before it uses one, and a host prefetches.
    constexpr std::uint32_t in_flight = Team::is_host ? 1 : 4, ahead = 24;
    Slice<Bin> const* const mine = slices + window.group;
    std::size_t const stride = work.bins.group_count;
    for (std::uint32_t first = chunk.begin + team.rank(); first < chunk.end; first += in_flight * Team::size) {
      if (Team::is_host) prefetch(mine + rows.row(least(first + ahead, chunk.end - 1)) * stride);
      ListedRow entry[in_flight];
      for (std::uint32_t k = 0; k < in_flight; ++k)
        entry[k] = rows[k ? least(first + k * Team::size, chunk.end - 1) : first];
      std::conditional_t<Team::is_host, Slice<Bin> const*, Slice<Bin>> slice[in_flight];
      for (std::uint32_t k = 0; k < in_flight; ++k) hold_slice(slice[k], mine + entry[k].row * stride);
      KERMES_UNROLL
      for (std::uint32_t k = 0; k < in_flight; ++k) {
        if (k && first + k * Team::size >= chunk.end) break;
        if (entry[k].pair != oversized)
          add_row<Lanes>(team, scratch.tile, held(slice[k]), entry[k].pair, window.first_bin);
        else if (auto const place = team_add(team, &scratch.oversized_count, 1); place < most_oversized)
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

  template <int Lanes, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void add_row(Team const& team, Tile& tile, Slice<Bin> const& slice, Pair pair,
                                                  [[maybe_unused]] std::uint32_t first_bin) {
    if constexpr (sizeof(Bin) == 1) {
      add_to_tile<Lanes>(team, tile, slice, pair);
    } else {
      KERMES_UNROLL
      for (int lane = 0; lane < Lanes; ++lane)
        if (slice.bin[lane] - first_bin < tile_bins) add_to_cell(team, tile, slice.bin[lane] - first_bin, lane, pair);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void flush(Team const& team, std::uint32_t const* counters, BinSums* sums,
                                                int bins, bool alone) {
    auto const each_cell = [&](auto const& put) {
      share_cells(team, bins, lanes, [&](int bin, int lane) {
        put(sums[bin].h[lane], counters[(bin * lanes + lane) * 2]);
        put(sums[bin].g[lane], std::int32_t(counters[(bin * lanes + lane) * 2 + 1]));
      });
    };
    if (alone)
      each_cell([](std::int64_t& sum, std::int64_t value) { sum = value; });
    else
      each_cell([&](std::int64_t& sum, std::int64_t value) { SumGuard::add(team, sum, value); });
  }

  /// Rows that do not fit 16 bits go straight to the 64-bit sums.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_oversized(Team const& team, Scratch const& scratch, Chunk const& chunk,
                                                 ChunkRows const& rows, Window window, int first_bin, int end_bin,
                                                 BinSums* sums) const {
    bool const all_noted = scratch.oversized_count <= most_oversized;
    share_cells(team, int(all_noted ? scratch.oversized_count : chunk.end - chunk.begin), lanes, [&](int i, int lane) {
      ListedRow const entry = rows[all_noted ? scratch.oversized_at[i] : chunk.begin + i];
      if (entry.pair != oversized) return;
      int const bin =
          slices[std::size_t(entry.row) * work.bins.group_count + window.group].bin[lane] - window.first_bin;
      if (bin < first_bin || bin >= end_bin) return;
      Sums const x = work.channels.coarse(rows.channel, entry.row);
      SumGuard::add(team, sums[bin].g[lane], x.g);
      SumGuard::add(team, sums[bin].h[lane], x.h);
    });
  }
};

/// A sparse row's entries are too scattered for a tile, and go straight to the 64-bit sums.
struct BuildSparseHistograms {
  static constexpr int threads = 256;
  using Scratch = char;
  HistogramWork work;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    int const plane = team.index() % work.trees.planes;
    if (std::uint32_t(team.index() / work.trees.planes) >= *work.chunk_count) return;
    Chunk const chunk = work.chunks[team.index() / work.trees.planes];
    ChunkRows const rows(work, chunk, plane);
    Bins const& bins = work.bins;
    share(team, chunk.begin, chunk.end, [&](std::uint32_t at) {
      std::uint32_t const row = rows.row(at);
      Sums const x = work.channels.coarse(rows.channel, row);
      for (auto entry = bins.offsets[row]; entry < bins.offsets[row + 1] && bins.entry_columns[entry] != no_column;
           ++entry) {
        std::uint32_t const column = bins.entry_columns[entry];
        BinSums& sums = work.histograms.of(chunk.slot, plane, bins.groups[column / lanes])[bins.entry_bins[entry]];
        add_atomically(&sums.g[column % lanes], x.g);
        add_atomically(&sums.h[column % lanes], x.h);
      }
    });
  }
};

}  // namespace kermes::detail
