#pragma once

#include "tree/plan_histograms.hpp"

namespace kermes::detail {

/// A sparse row's entries are too scattered for a tile, and go straight to the 64-bit sums.
struct BuildSparseHistograms {
  static constexpr int threads = 256;
  using Scratch = char;
  HistogramWork work;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    constexpr int row_threads = min(int(Team::size), 8);  // they read adjacent entries
    int const leaf_output = team.index() % work.trees.leaf_outputs;
    if (std::uint32_t(team.index() / work.trees.leaf_outputs) >= *work.chunk_count) return;
    Chunk const chunk = work.chunks[team.index() / work.trees.leaf_outputs];
    ChunkRows const rows(work, chunk, leaf_output);
    Bins const bins = work.bins;
    BinSums* const histogram = work.histograms.of(chunk.histogram_slot, leaf_output, bins.groups[0]);
    for (std::uint32_t at = chunk.begin + team.rank() / row_threads; at < chunk.end; at += Team::size / row_threads) {
      std::uint32_t const row = rows.row(at);
      Sums const x = work.gradient_columns.coarse(rows.gradient_column, row);
      std::int64_t const end = bins.offsets[row + 1];
      for (std::int64_t entry = bins.offsets[row] + team.rank() % row_threads; entry < end; entry += row_threads) {
        std::uint32_t const column = bins.entry_columns[entry];
        if (column == no_column) break;
        BinSums& sums = histogram[bins.groups[column / features_per_group].first_bin + bins.entry_bins[entry]];
        SumGuard::add_unlocked(team, !chunk.is_whole_node, sums.g[column % features_per_group], x.g);
        SumGuard::add_unlocked(team, !chunk.is_whole_node, sums.h[column % features_per_group], x.h);
      }
    }
  }
};

}  // namespace kermes::detail
