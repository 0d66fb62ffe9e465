#pragma once

#include "tree/plan_histograms.hpp"

namespace kermes::detail {

/// A sparse row's entries are too scattered for a tile, and go straight to the 64-bit sums. One team takes one chunk,
/// one leaf output and one band.
struct BuildSparseHistograms {
  static constexpr int threads = 256;
  using Scratch = char;
  HistogramWork work;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    with_widest_vectors([&] { add_rows(team); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team) const {
    constexpr int row_threads = min(int(Team::size), 8);  // they read adjacent entries
    constexpr std::uint32_t ahead = TeamTuning<Team>::rows_prefetched;
    Bins const bins = work.bins;
    int const rest = team.index() / bins.bands, leaf_output = rest % work.trees.leaf_outputs;
    if (std::uint32_t(rest / work.trees.leaf_outputs) >= *work.chunk_count) return;
    Chunk const chunk = work.chunks[rest / work.trees.leaf_outputs];
    ChunkRows const rows(work, chunk, leaf_output);
    std::int64_t const* const offsets = bins.band_offsets(team.index() % bins.bands);
    GroupSums const histogram = work.histograms.group_sums(chunk.histogram_slot, leaf_output, bins.groups[0]);
    for (std::uint32_t at = chunk.begin + team.rank() / row_threads; at < chunk.end; at += Team::size / row_threads) {
      if (ahead > 0 && rows.list && at + ahead < chunk.end) {
        prefetch(offsets + rows.row(at + ahead));
        std::int64_t const soon = offsets[rows.row(at + ahead / 2)];
        prefetch(bins.entry_columns + soon);
        prefetch(bins.entry_bins + soon);
      }
      auto const [row, packed] = rows[at];
      Sums const x = packed == oversized ? work.gradient_columns.coarse(rows.gradient_column, row) : unpack(packed);
      std::int64_t const end = offsets[row + 1];
      for (std::int64_t entry = offsets[row] + team.rank() % row_threads; entry < end; entry += row_threads) {
        std::uint32_t const column = bins.entry_columns[entry];
        if (column == no_column) break;
        std::int64_t const bin = bins.groups[column / features_per_group].first_bin + bins.entry_bins[entry];
        if (!histogram.is_filled(bin)) histogram.clear(bin);
        BinSums& sums = histogram.bins[bin];
        SumGuard::add_unlocked(team, !chunk.is_whole_node, sums.g[column % features_per_group], x.g);
        SumGuard::add_unlocked(team, !chunk.is_whole_node, sums.h[column % features_per_group], x.h);
      }
    }
  }
};

}  // namespace kermes::detail
