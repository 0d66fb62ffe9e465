#pragma once

#include "tree/plan_histograms.hpp"

// Histograms from dense rows. A row's bins lie group by group, with a group's 16 features in 16 or 32 bytes. A node's
// rows are a run of the row list, each with its packed gradient, and the run is cut into chunks. One team takes one
// chunk, one window and one leaf output. It adds the rows to a tile of 32-bit counters in scratch, as
// (bin, feature, h or g), and then the tile to the pool's 64-bit sums, which lie as
// (histogram slot, leaf output, bin of a group, g or h, feature).
namespace kermes::detail {

/// Adds a chunk's rows to a tile in scratch, and the tile to the node's histogram. All the windows have `Features`.
template <int Features>
struct BuildDenseHistograms {
  static constexpr int threads = 512, max_oversized = 512;
  static constexpr bool is_narrow = Features == features_per_group;
  using RowBins = Slice<std::conditional_t<is_narrow, std::uint8_t, std::uint16_t>, Features>;
  struct Scratch {
    Tile tile;
    std::uint32_t oversized_count, unfinished;
    std::uint32_t oversized_at[max_oversized];
  };
  HistogramWork work;
  SumGuard guard;

  /// A window's bins in each row.
  struct Slices {
    std::uint8_t const* first;
    std::size_t stride;

    KOKKOS_FORCEINLINE_FUNCTION RowBins const* operator()(std::uint32_t row) const {
      return reinterpret_cast<RowBins const*>(first + row * stride);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Slices slices_of(Window const& window) const {
    DenseBins const& bins = work.bins.by_row;
    return {bins.address(0, window.group * features_per_group + window.first_feature), bins.row_stride};
  }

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
    int const bins = window.bins;
    BinSums* const sums = work.sums_of(chunk.histogram_slot, leaf_output, window);

    team_for(team, 0, bins * 2 * Features, [&](int i) { scratch.tile.counters[i] = 0; });
    if (team.rank() == 0) scratch.oversized_count = 0;
    team.barrier();
    constexpr bool skips_padding = is_narrow && TeamTuning<Team>::skips_padding;
    int const used_features = work.bins.groups[window.group].used_features;
    if (skips_padding && used_features <= Features / 2)
      add_rows<Features / 2>(team, scratch, chunk, rows, window);
    else if (skips_padding && used_features <= 3 * Features / 4)
      add_rows<3 * Features / 4>(team, scratch, chunk, rows, window);
    else
      add_rows<Features>(team, scratch, chunk, rows, window);
    team.barrier();
    std::uint32_t const histogram =
        (chunk.histogram_slot * work.trees.leaf_outputs + leaf_output) * work.window_count + window_index;
    bool const all_noted = scratch.oversized_count <= max_oversized;
    guard.by_stripes(team, histogram, bins, !chunk.is_whole_node, [&](int first, int end) {
      with_widest_vectors([&] { flush(team, scratch.tile, window, first, end, sums, chunk.is_whole_node); });
      team.barrier();
      if (all_noted) add_oversized(team, scratch, rows, window, first, end, sums);
    });
    if (!all_noted) add_by_digits(team, scratch, chunk, rows, window, histogram, sums);
  }

  template <int Used, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, Scratch& scratch, Chunk const chunk, ChunkRows const rows,
                                            Window const window) const {
    constexpr std::uint32_t in_flight = TeamTuning<Team>::rows_in_flight, ahead = TeamTuning<Team>::rows_prefetched;
    Slices const slices = slices_of(window);
    for (std::uint32_t first = chunk.begin + team.rank(); first < chunk.end; first += in_flight * Team::size) {
      if (ahead > 0) prefetch(slices(rows.row(min(first + ahead, chunk.end - 1))));
      ListedRow entry[in_flight];
      for (std::uint32_t k = 0; k < in_flight; ++k)
        entry[k] = rows[k ? min(first + k * Team::size, chunk.end - 1) : first];
      std::conditional_t<in_flight == 1, RowBins const*, RowBins> slice[in_flight];
      for (std::uint32_t k = 0; k < in_flight; ++k) hold_slice(slice[k], slices(entry[k].row));
      KERMES_UNROLL
      for (std::uint32_t k = 0; k < in_flight; ++k) {
        if (k && first + k * Team::size >= chunk.end) break;
        KOKKOS_ASSERT(entry[k].row < work.bins.rows);
        if (entry[k].packed != oversized)
          add_row<Used>(team, scratch.tile, held(slice[k]), entry[k].packed, window);
        else if (auto const place = team_add(team, &scratch.oversized_count, 1); place < max_oversized)
          scratch.oversized_at[place] = first + k * Team::size;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void hold_slice(RowBins& copy, RowBins const* slice) { copy = *slice; }
  KOKKOS_FORCEINLINE_FUNCTION static void hold_slice(RowBins const*& pointer, RowBins const* slice) { pointer = slice; }
  KOKKOS_FORCEINLINE_FUNCTION static RowBins const& held(RowBins const& copy) { return copy; }
  KOKKOS_FORCEINLINE_FUNCTION static RowBins const& held(RowBins const* pointer) { return *pointer; }

  template <int Used, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void add_row(Team const& team, Tile& tile, RowBins const& slice,
                                                  PackedGradient packed, [[maybe_unused]] Window const& window) {
    if constexpr (is_narrow)
      add_to_tile<Used>(team, tile, slice, packed);
    else
      add_wide_to_tile<Features>(team, tile, slice, window.first_bin, window.bins, packed);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void flush(Team const& team, Tile const& tile, Window const& window, int first_bin,
                                                int end_bin, BinSums* window_sums, bool alone, int shift = 0) {
    std::uint32_t const* const counters = tile.counters + first_bin * 2 * Features;
    BinSums* const sums = window_sums + first_bin;
    int const first_feature = is_narrow ? 0 : window.first_feature;
    auto const each_cell = [&](auto const& put) {
      team_for_cells(team, end_bin - first_bin, Features, [&](int bin, int feature) {
        put(sums[bin].h[first_feature + feature], counters[(bin * Features + feature) * 2]);
        put(sums[bin].g[first_feature + feature], std::int32_t(counters[(bin * Features + feature) * 2 + 1]));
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
    team_for_cells(team, int(scratch.oversized_count), Features, [&](int i, int feature) {
      ListedRow const entry = rows[scratch.oversized_at[i]];
      int const bin = slices_of(window)(entry.row)->bin[feature] - window.first_bin;
      int const in_group = window.first_feature + feature;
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
    int const bins = window.bins;
    for (int shift = 0; shift == 0 || scratch.unfinished > 0; shift += 16) {
      team.barrier();
      team_for(team, 0, bins * 2 * Features, [&](int i) { scratch.tile.counters[i] = 0; });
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
          add_row<Features>(team, scratch.tile, *slices_of(window)(entry.row), digits, window);
      });
      if (has_more) team_add(team, &scratch.unfinished, 1);
      team.barrier();
      guard.by_stripes(team, histogram, bins, !chunk.is_whole_node,
                       [&](int first, int end) { flush(team, scratch.tile, window, first, end, sums, false, shift); });
    }
  }
};

}  // namespace kermes::detail
