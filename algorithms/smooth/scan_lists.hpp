#pragma once

#include "backend/strips.hpp"
#include "smooth/row_jobs.hpp"
#include "smooth/training_rows.hpp"

namespace kermes::detail {

/// Counts the rows of each block that pass its filter. Run again with `selected` and each block's place in it, it
/// writes them there.
struct SelectRows {
  static constexpr int threads = 256;
  struct Scratch {
    std::uint32_t rows[list_block_rows + 1], count;
  };
  SmoothTable table;
  std::uint32_t const* keys;
  ListBlock const* blocks;
  RowFilter const* filters;
  std::int64_t* counts_or_places;
  std::int32_t* selected;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    ListBlock const block = blocks[team.index()];
    RowFilter const filter = filters[block.job];
    team_for(team, 0, 1, [&](int) { scratch.count = 0; });
    team.barrier();
    Appender<Team> passed(scratch.rows, scratch.count);
    team_for(team, 0, block.size, [&](int i) {
      std::int32_t const row = block.rows[i];
      if (filter.max_key < UINT32_MAX && keys[row] > filter.max_key) return;
      if (filter.max_key == UINT32_MAX) prefetch(table[block.rows[min(i + 16, block.size - 1)]] + filter.column);
      double const value = table[row][filter.column];
      passed.push_if(team, (value >= filter.low) & (value < filter.high), row);
    });
    passed.finish();
    team.barrier();
    if (!selected) return team_for(team, 0, 1, [&](int) { counts_or_places[team.index()] = scratch.count; });
    std::int32_t* const to = selected + counts_or_places[team.index()];
    team_for(team, 0, int(scratch.count), [&](int i) { to[i] = std::int32_t(scratch.rows[i]); });
  }
};

/// The extremes of each list's inputs, residuals and weights.
struct FindExtents {
  static constexpr int threads = 256;
  struct Scratch {};
  SmoothTable table;
  ListBlock const* blocks;
  std::int64_t* maxima;  // (list, column, {-value, value})

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch&) const {
    ListBlock const block = blocks[team.index()];
    int const columns = table.weight_column() + 1, parts = min(divide_up(Team::size, 8), block.size);
    team_for_cells(team, parts, columns, [&](int part, int column) {
      double low = table[block.rows[part]][column], high = low;
      for (int i = part + parts; i < block.size; i += parts) {
        if (column == 0) prefetch_row(table, block, i + 16);
        double const value = table[block.rows[i]][column];
        low = min(low, value);
        high = max(high, value);
      }
      std::int64_t* const pair = maxima + 2 * (std::int64_t(block.job) * columns + column);
      raise_to_double(pair, -low);
      raise_to_double(pair + 1, high);
    });
  }
};

/// Each bin's count of rows, and its extremes, which show gaps and repeated values.
struct BinValues {
  static constexpr int threads = 256;
  struct Scratch {
    std::uint32_t counts[value_bins];
  };
  SmoothTable table;
  ListBlock const* blocks;
  BinningJob const* jobs;
  std::int64_t* counts;  // (job, bin)
  std::int64_t* maxima;  // (job, bin, {-value, value})

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    ListBlock const block = blocks[team.index()];
    BinningJob const job = jobs[block.job];
    std::int64_t const first = std::int64_t(block.job) * value_bins;
    team_for(team, 0, value_bins, [&](int bin) { scratch.counts[bin] = 0; });
    team.barrier();
    team_for(team, 0, block.size, [&](int i) {
      prefetch(table[block.rows[min(i + 16, block.size - 1)]] + job.column);
      double const value = table[block.rows[i]][job.column];
      int const bin = min(int((value - job.low) * job.bins_per_unit), value_bins - 1);
      team_add(team, scratch.counts + bin, 1);
      raise_to_double(maxima + 2 * (first + bin), -value);
      raise_to_double(maxima + 2 * (first + bin) + 1, value);
    });
    team.barrier();
    team_for(team, 0, value_bins, [&](int bin) {
      if (scratch.counts[bin]) add_atomically(counts + first + bin, scratch.counts[bin]);
    });
  }
};

}  // namespace kermes::detail
