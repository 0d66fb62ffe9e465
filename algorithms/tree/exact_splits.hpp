#pragma once

#include "binning/cuts.hpp"
#include "tree/search_context.hpp"

// Exact search, for one tree with one leaf output. The entries are sorted once, by column and value, and cut into
// stretches at each column's end and every `length` entries. A thread sweeps one stretch for all nodes of the level at
// once, with a tally for each. If a column has several stretches or missing values, a first pass finds what each
// tally starts from.
namespace kermes::detail {

struct ExactEntries {
  std::int32_t const* features;  // of each column; null if they are the same
  ArrayView<std::uint8_t const> doubles;
  ArrayView<std::int64_t const> column_offsets;
  std::uint64_t const* keys;
  std::uint32_t const* rows;
  std::uint32_t* ranks;  // the first entry of the column with the same value
  std::int64_t row_count;

  KOKKOS_FORCEINLINE_FUNCTION int feature_of(int column) const { return features ? features[column] : column; }
};

struct RankEntries {
  ExactEntries entries;
  int columns;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t entry) const {
    std::uint64_t const key = entries.keys[entry];
    entries.ranks[entry] = std::uint32_t(entry);
    if (entry == 0 || entries.keys[entry - 1] != key) return;
    int const column = partition_point(0, columns, [&](int c) { return entries.column_offsets[c + 1] <= entry; });
    entries.ranks[entry] = std::uint32_t(
        partition_point(entries.column_offsets[column], entry, [&](std::int64_t e) { return entries.keys[e] < key; }));
  }
};

/// All that a sweep needs of a row, for one gather.
struct SweptRow {
  Gradient gradient;
  std::int32_t node;  // within the level; negative if it takes no part
};

struct DescribeRows {
  SearchContext context;
  std::int32_t const* node_of_row;
  ArrayView<SweptRow> rows;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    int const node = context.level.depth == 0 ? 0 : node_of_row[row] - context.level.first;
    rows[row] = {context.gradient_columns.gradients[row], context.gradient_columns.packed[row] != 0 ? node : -1};
  }
};

constexpr std::uint32_t no_rank = 0xffffffff;

/// One node in one stretch.
struct SweepTally {
  Sums below, missing;
  std::uint32_t last_rank;  // of the node's entries so far
  // The best split so far lies between these ranks, or after all values.
  std::uint32_t left_rank, right_rank;
  std::int32_t missing_goes_left;
  double score;
  Sums left;
};

/// The stretches of some columns.
struct Sweep {
  SearchContext context;
  ExactEntries entries;
  SweptRow const* rows;
  ColumnRange columns;
  std::int64_t length, stretches;
  SweepTally* tallies;  // (stretch, node of the level)

  struct Stretch {
    int column;
    std::int64_t begin, end;
    bool is_last, needs_first_pass;
  };

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t first_stretch(int column) const {
    return column - columns.begin + (entries.column_offsets[column] - entries.column_offsets[columns.begin]) / length;
  }

  KOKKOS_INLINE_FUNCTION Stretch operator[](std::int64_t number) const {
    int const column =
        partition_point(columns.begin, columns.end, [&](int c) { return first_stretch(c + 1) <= number; });
    std::int64_t const begin = entries.column_offsets[column], end = entries.column_offsets[column + 1];
    std::int64_t const cut = entries.column_offsets[columns.begin] + (number - (column - columns.begin)) * length;
    return {column, max(begin, cut), min(end, cut + length), number + 1 == first_stretch(column + 1),
            first_stretch(column + 1) - first_stretch(column) > 1 || end - begin < entries.row_count};
  }

  /// Calls visit(node, its tally, rank, sums) for each entry that takes part.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_entries(std::int64_t number, Stretch const stretch, Visit const& visit) const {
    SweepTally* const mine = tallies + number * context.level.count;
    Units const units = context.gradient_columns.units[0];
    std::uint32_t const *const row_of = entries.rows, *const ranks = entries.ranks;
    SweptRow const* const swept = rows;
    for (std::int64_t entry = stretch.begin; entry < stretch.end; ++entry) {
      prefetch(swept + row_of[min(entry + 24, stretch.end - 1)]);
      SweptRow const row = swept[row_of[entry]];
      if (row.node >= 0) visit(row.node, mine[row.node], ranks[entry], units.coarse(row.gradient));
    }
  }
};

struct SumStretches {
  Sweep sweep;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t number) const {
    int const nodes = sweep.context.level.count;
    for (int node = 0; node < nodes; ++node)
      sweep.tallies[number * nodes + node] = {{0, 0}, {0, 0}, no_rank, no_rank, no_rank, 0, no_score, {0, 0}};
    Sweep::Stretch const stretch = sweep[number];
    if (!stretch.needs_first_pass) return;
    sweep.for_entries(number, stretch, [](int, SweepTally& tally, std::uint32_t rank, Sums x) {
      tally.below = tally.below + x;
      tally.last_rank = rank;
    });
  }
};

/// For one column and node, turns the stretches' own sums into those before them.
struct StartStretches {
  Sweep sweep;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    Level const& level = sweep.context.level;
    int const column = sweep.columns.begin + int(item / level.count), node = int(item % level.count);
    std::int64_t const first = sweep.first_stretch(column), end = sweep.first_stretch(column + 1);
    SweepTally* const tallies = sweep.tallies + node;
    Sums below{0, 0};
    std::uint32_t last_rank = no_rank;
    for (std::int64_t number = first; number < end; ++number) {
      SweepTally& tally = tallies[number * level.count];
      Sums const own = tally.below;
      std::uint32_t const own_last = tally.last_rank;
      tally.below = below;
      tally.last_rank = last_rank;
      below = below + own;
      if (own_last != no_rank) last_rank = own_last;
    }
    bool const is_summed = sweep[first].needs_first_pass;
    Sums const missing = is_summed ? sweep.context.trees.sums[level.first + node] - below : Sums{0, 0};
    // No split beats the score of a feature that is not allowed, and that score alone is no split.
    double const score =
        sweep.context.allows(level.first + node, sweep.entries.feature_of(column)) ? no_score : -no_score;
    for (std::int64_t number = first; number < end; ++number) {
      tallies[number * level.count].missing = missing;
      tallies[number * level.count].score = score;
    }
  }
};

template <bool Clips>
struct SweepStretches {
  Sweep sweep;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t number) const {
    SearchContext const& context = sweep.context;
    Sweep::Stretch const stretch = sweep[number];
    SplitRule const rule = context.rule;
    Units const units = context.gradient_columns.units[0];
    int const direction = rule.direction(sweep.entries.feature_of(stretch.column));
    Sums const* const totals = context.trees.sums + context.level.first;
    Bounds const* const bounds = context.trees.bounds + context.level.first;
    auto const consider = [&](int node, SweepTally& tally, std::uint32_t rank, bool missing_goes_left) {
      Sums const left = missing_goes_left ? tally.below + tally.missing : tally.below;
      Totals const l = in_real_units(left, units), r = in_real_units(totals[node] - left, units);
      double const score = rule.pair_score<Clips>(l, r, bounds[node], direction);
      if (score > tally.score && rule.permits(l.h, r.h, 1))
        tally = {tally.below, tally.missing, tally.last_rank, tally.last_rank, rank, missing_goes_left, score, left};
    };
    sweep.for_entries(number, stretch, [&](int node, SweepTally& tally, std::uint32_t rank, Sums x) {
      if (tally.last_rank < rank) {
        consider(node, tally, rank, false);
        if (!tally.missing.is_zero()) consider(node, tally, rank, true);
      }
      tally.below = tally.below + x;
      tally.last_rank = rank;
    });
    for (int node = 0; stretch.is_last && node < context.level.count; ++node)
      if (SweepTally& tally = sweep.tallies[number * context.level.count + node]; tally.last_rank != no_rank)
        consider(node, tally, no_rank, false);
  }
};

/// Keeps a node's best split of these columns and the earlier ones. Of equal scores, the first counts.
struct ChooseExactSplit {
  static constexpr int threads = 256;
  struct Scratch {
    std::int64_t best[threads];
  };
  Sweep sweep;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const tally = [&](std::int64_t number) -> SweepTally const& {
      return sweep.tallies[number * sweep.context.level.count + team.index()];
    };
    std::int64_t best = -1;
    auto const offer = [&](std::int64_t number) {
      if (number < 0 || tally(number).left_rank == no_rank) return;
      if (best < 0 ||
          (tally(number).score != tally(best).score ? tally(number).score > tally(best).score : number < best))
        best = number;
    };
    team_for(team, std::int64_t(0), sweep.stretches, offer);
    for (int half = Team::size / 2; half > 0; half /= 2) {
      if (team.rank() >= half && team.rank() < 2 * half) scratch.best[team.rank()] = best;
      team.barrier();
      if (team.rank() < half) offer(scratch.best[team.rank() + half]);
    }
    if (team.rank() > 0) return;
    int const node = sweep.context.level.first + team.index();
    SplitChoice& choice = sweep.context.trees.choices[node];
    if (sweep.columns.begin == 0) choice = {no_score, -1, -1, 0, 0, 0, 0, 0};
    if (best < 0 || tally(best).score <= choice.score) return;
    SweepTally const& found = tally(best);
    int const column = sweep[best].column, feature = sweep.entries.feature_of(column);
    double threshold = infinity();
    if (found.right_rank != no_rank) {
      double const below = value_of_key(sweep.entries.keys[found.left_rank]),
                   above = value_of_key(sweep.entries.keys[found.right_rank]);
      threshold = sweep.entries.doubles[column] ? midway<double>(below, above) : midway<float>(below, above);
    }
    sweep.context.trees.left_sums[node] = found.left;
    choice = {found.score, feature, feature, threshold, 0, 0, std::int16_t(found.missing_goes_left), 0};
  }
};

}  // namespace kermes::detail
