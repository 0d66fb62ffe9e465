#pragma once

#include "tree/filled_bins.hpp"
#include "tree/search_context.hpp"

namespace kermes::detail {

/// The best split of one node within some columns. It has no padding, or nvcc would copy it byte by byte.
struct alignas(16) Candidate {
  double score = no_score;
  std::int32_t source = -1;
  std::int32_t column = -1;
  // Numeric: `first` is the last bin that goes left. Categorical: the sorted bins from `first` up to `end` go right.
  std::int32_t first = 0, end = 0;
  std::int64_t missing_goes_left = 0;

  /// Ties go to the lower feature, then to the lower bin, then to missing values going right.
  KOKKOS_FORCEINLINE_FUNCTION bool beats(Candidate const& other) const {
    if (score != other.score) return score > other.score;
    if (source != other.source) return source < other.source;
    return 2 * first + missing_goes_left < 2 * other.first + other.missing_goes_left;
  }
};

/// Leaves the best of the threads' candidates in `offers[0]`.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void keep_best(Team const& team, Candidate* offers, Candidate const& mine) {
  offers[team.rank()] = mine;
  team.barrier();
  for (int half = Team::size / 2; half > 0; half /= 2) {
    if (team.rank() < half && offers[team.rank() + half].beats(offers[team.rank()]))
      offers[team.rank()] = offers[team.rank() + half];
    team.barrier();
  }
}

struct HistogramSearch {
  SearchContext context;
  Bins bins;
  Histograms histograms;
  HistogramBatch batch;
  ColumnRange searched;   // by this rank
  Candidate* candidates;  // (node of the batch, categorical column or strip of a group)
  int candidates_per_node;

  KOKKOS_FORCEINLINE_FUNCTION Candidate* candidates_of(int node) const {
    KOKKOS_ASSERT(node >= batch.first_node && node < batch.first_node + batch.nodes());
    return candidates + std::int64_t(node - batch.first_node) * candidates_per_node;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool searches(int column) const {
    return column >= searched.begin && column < searched.end;
  }

  KOKKOS_FORCEINLINE_FUNCTION GroupSums sums_of(int node, int leaf_output, FeatureGroup const& group) const {
    return histograms.group_sums(context.trees.nodes[node].histogram_slot, leaf_output, group);
  }
  KOKKOS_FORCEINLINE_FUNCTION GroupSums sums_of(int node, int leaf_output, int column) const {
    return sums_of(node, leaf_output, bins.groups[column / features_per_group]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Sums missing(int node, int leaf_output, int column) const {
    FeatureGroup const& group = bins.groups[column / features_per_group];
    return context.trees.sums[context.trees.at(node, leaf_output)] -
           sums_of(node, leaf_output, group).bins[group.bins - 1][column % features_per_group];
  }
};

/// For one histogram and one strip of a group's features: accumulates the bins, subtracts for the sibling, and scores
/// every numeric split of both nodes. A device thread has one feature and a segment of the bins; a host's vectors span
/// the features.
template <bool Clips>
struct ScanHistograms {
  static constexpr int threads = 256, resident_threads = 768, segments_in_run = 8;
  struct Scratch {
    Sums segment_sums[threads], run_sums[threads / segments_in_run];
    alignas(Candidate) char candidates[threads * sizeof(Candidate)];
  };
  HistogramSearch search;
  int strip_features;
  std::uint32_t* chunk_count;

  template <class Team>
  struct Part {
    static constexpr int width = TeamTuning<Team>::template vector_width<features_per_group>;
    int strip, first_column, in_group, segment, begin, end;
    std::int64_t bins[width];
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    if (team.index() == 0 && team.rank() == 0) *chunk_count = 0;
    Part<Team> part;
    part.strip = Part<Team>::width == features_per_group ? features_per_group : strip_features;
    int const strips = search.bins.group_count * (features_per_group / part.strip), strip = team.index() % strips;
    int const built = search.batch.built(search.context.trees, team.index() / strips);
    if (built < 0) return;
    auto const offer = [&](int which, Candidate const& best) {
      int const node = which ? search.batch.sibling(built) : built;
      if (team.rank() == 0) search.candidates_of(node)[search.candidates_per_node - strips + strip] = best;
    };
    if (int const first = strip * part.strip; first >= search.searched.end ||
                                              first + part.strip <= search.searched.begin ||
                                              search.bins.columns[first].source < 0) {
      for (int which = 0; which < 1 + search.batch.paired; ++which) offer(which, Candidate());
      return;
    }
    part.first_column = strip * part.strip + team.rank() % part.strip;
    part.in_group = Part<Team>::width == features_per_group ? 0 : part.first_column % features_per_group;
    part.segment = team.rank() / part.strip;
    FeatureGroup const group = search.bins.groups[part.first_column / features_per_group];
    int const length = divide_up(group.bins, Team::size * Part<Team>::width / part.strip);
    part.begin = min(part.segment * length, group.bins);
    part.end = min(part.begin + length, group.bins);
    for (int j = 0; j < Part<Team>::width; ++j)
      part.bins[j] = search.searches(part.first_column + j) ? search.bins.columns[part.first_column + j].bins : 0;

    with_widest_vectors([&] {
      for (int leaf_output = 0; leaf_output < search.histograms.leaf_outputs; ++leaf_output)
        accumulate(team, scratch, part, group, built, leaf_output);
      for (int which = 0; which < 1 + search.batch.paired; ++which) {
        int const node = which ? search.batch.sibling(built) : built;
        auto* const offers = reinterpret_cast<Candidate*>(scratch.candidates);
        keep_best(team, offers, best_in(part, group, node));
        offer(which, offers[0]);
      }
    });
  }

  /// The bin of missing values is left out, so that the group's last bin holds the sums of all present values.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Team const& team, Scratch& scratch, Part<Team> const& part,
                                              FeatureGroup const& group, int built, int leaf_output) const {
    GrowingNode const* const nodes = search.context.trees.nodes;
    BinSums* __restrict__ const mine = search.histograms.of(nodes[built].histogram_slot, leaf_output, group);
    std::int64_t g[Part<Team>::width] = {}, h[Part<Team>::width] = {};
    auto const add_bin = [&](int bin) {
      for_each_lane<Part<Team>::width>([&](int j) {
        std::int64_t const mask = -std::int64_t(bin < part.bins[j]);
        g[j] += mine[bin].g[part.in_group + j] & mask;
        h[j] += mine[bin].h[part.in_group + j] & mask;
      });
    };
    bool const paired = search.batch.paired;
    BinSums* __restrict__ const other =
        paired ? search.histograms.of(nodes[search.batch.sibling(built)].histogram_slot, leaf_output, group) : nullptr;
    if constexpr (Team::size > 1) {
      for (int bin = part.begin; bin < part.end; ++bin) add_bin(bin);
      accumulate_from(sums_before(team, scratch, part, {g[0], h[0]}), part, mine, other);
      team.barrier();
    } else if (search.histograms.filled) {
      accumulate_filled(search.sums_of(built, 0, group),
                        paired ? search.sums_of(search.batch.sibling(built), 0, group) : GroupSums{}, group.bins,
                        part.bins);
    } else {
      for (int bin = part.begin; bin < part.end; ++bin) {
        add_bin(bin);
        for_each_lane<Part<Team>::width>([&](int j) {
          mine[bin].g[part.in_group + j] = g[j];
          mine[bin].h[part.in_group + j] = h[j];
        });
        if (paired)
          for_each_lane<Part<Team>::width>([&](int j) {
            other[bin].g[part.in_group + j] -= g[j];
            other[bin].h[part.in_group + j] -= h[j];
          });
      }
    }
  }

  /// A device thread loads a few bins before it stores any, or it would wait for each.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void accumulate_from(Sums sum, Part<Team> const& part, BinSums* mine,
                                                          BinSums* other) {
    constexpr int in_flight = TeamTuning<Team>::rows_in_flight;
    for (int first = part.begin; first < part.end; first += in_flight) {
      Sums own[in_flight], parent[in_flight];
      KERMES_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k >= part.end) break;
        own[k] = mine[first + k][part.in_group];
        if (other) parent[k] = other[first + k][part.in_group];
      }
      KERMES_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k >= part.end) break;
        if (first + k < part.bins[0]) sum = sum + own[k];
        mine[first + k].g[part.in_group] = sum.g;
        mine[first + k].h[part.in_group] = sum.h;
        if (!other) continue;
        other[first + k].g[part.in_group] = parent[k].g - sum.g;
        other[first + k].h[part.in_group] = parent[k].h - sum.h;
      }
    }
  }

  /// The sums of the feature's earlier segments: first within runs of them, then over the runs.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Sums sums_before(Team const& team, Scratch& scratch, Part<Team> const& part,
                                                      Sums mine) {
    int const in_group = team.rank() % part.strip, run = part.segment / segments_in_run,
              place = part.segment % segments_in_run;
    scratch.segment_sums[team.rank()] = mine;
    team.barrier();
    Sums before{0, 0};
    for (int back = 1; back < segments_in_run; ++back)
      if (back <= place) before = before + scratch.segment_sums[team.rank() - back * part.strip];
    if (place == segments_in_run - 1) scratch.run_sums[run * part.strip + in_group] = before + mine;
    team.barrier();
    for (int earlier = 0; earlier < run; ++earlier) before = before + scratch.run_sums[earlier * part.strip + in_group];
    return before;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Candidate best_in(Part<Team> part, FeatureGroup const& group, int node) const {
    SearchContext const& context = search.context;
    int direction[Part<Team>::width];
    bool any_allowed = false, any_missing = false;
    for (int j = 0; j < Part<Team>::width; ++j) {
      Column const& column = search.bins.columns[part.first_column + j];
      bool const allowed = part.bins[j] > 0 && !column.categorical && context.allows(node, column.source);
      direction[j] = allowed ? context.rule.direction(context.first_feature + column.source) : 0;
      if (!allowed) part.bins[j] = 0;
      any_allowed |= allowed;
      for (int leaf_output = 0; allowed && leaf_output < context.trees.leaf_outputs; ++leaf_output)
        any_missing |= !search.missing(node, leaf_output, part.first_column + j).is_zero();
    }
    Candidate best;
    if (any_allowed) score_bins<false>(part, group, node, direction, best);
    if (any_missing) score_bins<true>(part, group, node, direction, best);
    return best;
  }

  template <bool MissingLeft, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void score_bins(Part<Team> const& part, FeatureGroup const& group, int node,
                                              int const* direction, Candidate& best) const {
    Trees const& trees = search.context.trees;
    SplitRule const rule = search.context.rule;
    int const leaf_outputs = trees.leaf_outputs;
    Units const* const units = search.context.gradient_columns.units + trees.nodes[node].tree * leaf_outputs;
    Sums const* const totals = trees.sums + trees.at(node, 0);
    Bounds const* const bounds = trees.bounds + trees.at(node, 0);
    GroupSums const first_leaf_output = search.sums_of(node, 0, group);
    double best_score[Part<Team>::width];
    std::int64_t best_bin[Part<Team>::width] = {};
    for (double& score : best_score) score = no_score;

    for (int bin = part.begin; bin < part.end; ++bin) {
      // An empty bin ties with the one before it, and so loses.
      if (TeamTuning<Team>::skips_empty_bins && !first_leaf_output.is_filled(bin)) continue;
      double score[Part<Team>::width] = {}, left_h[Part<Team>::width] = {}, right_h[Part<Team>::width] = {};
      auto const add_leaf_output = [&](int leaf_output) {
        BinSums const* const sums = first_leaf_output.bins + leaf_output * search.histograms.bins_per_leaf_output;
        Sums const total = totals[leaf_output];
        for_each_lane<Part<Team>::width>([&](int j) {
          Sums left = sums[bin][part.in_group + j];
          if (MissingLeft) left = left + total - sums[group.bins - 1][part.in_group + j];
          Totals const l = in_real_units(left, units[leaf_output]), r = in_real_units(total - left, units[leaf_output]);
          score[j] += rule.pair_score<Clips>(l, r, bounds[leaf_output], direction[j]);
          left_h[j] += l.h;
          right_h[j] += r.h;
        });
      };
      add_leaf_output(0);  // apart, so that the usual single leaf output stays in registers
      for (int leaf_output = 1; leaf_output < leaf_outputs; ++leaf_output) add_leaf_output(leaf_output);
      for_each_lane<Part<Team>::width>([&](int j) {
        bool const better =
            (bin < part.bins[j]) & rule.permits(left_h[j], right_h[j], leaf_outputs) & (score[j] > best_score[j]);
        best_score[j] = better ? score[j] : best_score[j];
        best_bin[j] = better ? bin : best_bin[j];
      });
    }
    for (int j = 0; j < Part<Team>::width; ++j) {
      int const column = part.first_column + j;
      Candidate const found{best_score[j], search.bins.columns[column].source, column, int(best_bin[j]), 0,
                            MissingLeft};
      if (best_score[j] > no_score && found.beats(best)) best = found;
    }
  }
};

}  // namespace kermes::detail
