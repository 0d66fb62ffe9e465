#pragma once

#include "backend/atomics.hpp"
#include "binning/cuts.hpp"
#include "tree/search_context.hpp"

// Exact search, for one tree with one leaf output. The entries are presorted by feature and value. A stable sort by
// node groups them, and one running sum over all then gives the left sums of every split.
namespace kermes::detail {

struct ExactEntries {
  std::int64_t count;
  int columns;
  std::int32_t const* features;  // of each column; null if they are the same
  ArrayView<std::uint8_t const> doubles;
  ArrayView<std::int64_t const> column_offsets;
  std::uint64_t const* keys;
  std::uint32_t const* rows;
  // By place in the grouped order:
  std::uint32_t* nodes;  // within the level; its count for an entry that takes no part
  std::uint32_t* order;
  std::int64_t *g, *h;  // the sums before each place, and after the last

  KOKKOS_FORCEINLINE_FUNCTION Sums between(std::int64_t begin, std::int64_t end) const {
    KOKKOS_ASSERT(begin >= 0 && begin <= end && end <= count);
    auto const difference = [&](std::int64_t const* sums) {
      return std::int64_t(std::uint64_t(sums[end]) - std::uint64_t(sums[begin]));
    };
    return {difference(g), difference(h)};
  }
};

struct TagEntries {
  SearchContext context;
  ExactEntries entries;
  ArrayView<std::int32_t const> node_of_row;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t entry) const {
    std::uint32_t const row = entries.rows[entry];
    int const node = context.level.depth == 0 ? 0 : node_of_row[row] - context.level.first;
    entries.nodes[entry] = node >= 0 && context.gradient_columns.packed[row] != 0 ? node : context.level.count;
    entries.order[entry] = std::uint32_t(entry);
  }
};

struct GatherEntryGradients {
  GradientColumns gradient_columns;
  ExactEntries entries;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t place) const {
    Sums const x = place < entries.count ? gradient_columns.coarse(0, entries.rows[entries.order[place]]) : Sums{0, 0};
    entries.g[place] = x.g;
    entries.h[place] = x.h;
  }
};

/// The places of one node's entries of one feature.
struct Segment {
  int node, column, feature;
  std::int64_t begin, end;

  KOKKOS_INLINE_FUNCTION static Segment around(SearchContext const& context, ExactEntries const& entries,
                                               std::int64_t place) {
    std::uint32_t const node = entries.nodes[place];
    int const column = partition_point(0, entries.columns,
                                       [&](int c) { return entries.column_offsets[c + 1] <= entries.order[place]; });
    auto const bound = [&](std::int64_t from, std::int64_t to, int next_column) {
      return partition_point(from, to, [&](std::int64_t i) {
        return entries.nodes[i] < node ||
               (entries.nodes[i] == node && entries.order[i] < entries.column_offsets[next_column]);
      });
    };
    return {context.level.first + int(node), column, entries.features ? entries.features[column] : column,
            bound(0, place, column), bound(place, entries.count, column + 1)};
  }

  /// The left sums of the split after `place`.
  KOKKOS_INLINE_FUNCTION Sums left(Trees const& trees, ExactEntries const& entries, std::int64_t place,
                                   bool missing_left) const {
    return missing_left ? trees.sums[node] - entries.between(place + 1, end) : entries.between(begin, place + 1);
  }
};

/// A node's best split so far, each member as a maximum that starts at 0.
struct ExactBest {
  std::int64_t score;
  std::int64_t earliness;
};

/// Scores a run of places. The first pass finds each node's best score, and the second its first split with that.
struct ScoreEntries {
  static constexpr int run = 64;
  SearchContext context;
  ExactEntries entries;
  ArrayView<ExactBest> best;
  bool second_pass;

  KOKKOS_INLINE_FUNCTION static std::int64_t ordered(double score) {
    auto const bits = bits_as<std::uint64_t>(score);
    return std::int64_t(bits >> 63 ? ~bits : bits | std::uint64_t(1) << 63);
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const end = min((item + 1) * run, entries.count);
    for (std::int64_t place = item * run; place < end && int(entries.nodes[place]) < context.level.count;) {
      Segment const segment = Segment::around(context, entries, place);
      if (context.allows(segment.node, segment.feature)) score(segment, place, min(segment.end, end));
      place = segment.end;
    }
  }

  KOKKOS_INLINE_FUNCTION void score(Segment const& segment, std::int64_t first, std::int64_t end) const {
    ExactBest& mine = best[segment.node - context.level.first];
    bool const has_missing =
        !(context.trees.sums[segment.node] - entries.between(segment.begin, segment.end)).is_zero();
    for (std::int64_t place = first; place < end; ++place) {
      if (place + 1 < segment.end && entries.keys[entries.order[place]] == entries.keys[entries.order[place + 1]])
        continue;
      for (int missing_left = 0; missing_left <= int(has_missing); ++missing_left) {
        double const found = context.score(segment.node, context.rule.direction(segment.feature), [&](int) {
          return segment.left(context.trees, entries, place, missing_left);
        });
        if (found == no_score) continue;
        if (!second_pass)
          raise_to(&mine.score, ordered(found));
        else if (ordered(found) == mine.score)
          raise_to(&mine.earliness, 2 * (entries.count - place) - missing_left);
      }
    }
  }
};

struct ChooseExactSplit {
  SearchContext context;
  ExactEntries entries;
  ArrayView<ExactBest const> best;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    int const node = context.level.first + int(at);
    SplitChoice& choice = context.trees.choices[node] = {no_score, -1, -1, 0, 0, 0, 0, 0};
    if (best[at].earliness == 0) return;
    bool const missing_left = best[at].earliness % 2;
    std::int64_t const place = entries.count - (best[at].earliness + 1) / 2;
    Segment const segment = Segment::around(context, entries, place);
    Sums const left = context.trees.left_sums[node] = segment.left(context.trees, entries, place, missing_left);
    double threshold = infinity();
    if (place + 1 < segment.end) {
      double const below = value_of_key(entries.keys[entries.order[place]]),
                   above = value_of_key(entries.keys[entries.order[place + 1]]);
      threshold = entries.doubles[segment.column] ? midway<double>(below, above) : midway<float>(below, above);
    }
    double const score = context.score(node, context.rule.direction(segment.feature), [&](int) { return left; });
    choice = {score, segment.feature, segment.feature, threshold, 0, 0, missing_left, 0};
  }
};

}  // namespace kermes::detail
