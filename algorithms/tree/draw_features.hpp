#pragma once

#include <kermes/detail/numerics/elementary.hpp>

#include "binning/bins.hpp"
#include "tree/search_context.hpp"
#include "tree/selection.hpp"

namespace kermes::detail {

/// Draws one tree's, level's or node's features by their weights, without replacement: each waits for a time that is
/// exponential with its weight as the rate, and the earliest are kept.
struct DrawFeatures {
  enum Stage { tree, level, node };
  static constexpr int threads = shaping_threads, resident_threads = threads;
  using Scratch = ShapingScratch;
  SearchContext context;
  Stage stage;
  double const* weights;
  std::uint64_t* keys;  // both as (team, feature)
  std::uint8_t* drawn;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    FeatureFilter const& filter = context.filter;
    GrowingNode const& about = context.trees.nodes[stage == node ? context.level.first + team.index() : team.index()];
    if (about.tree < 0) return;
    auto const features = int(filter.features);
    std::int64_t const first = std::int64_t(team.index()) * features;
    std::uint8_t const* const offered = stage == node ? filter.of_levels : stage == level ? filter.of_trees : nullptr;
    Random const random = stage == node    ? filter.of_node(about)
                          : stage == level ? filter.of_level(about.tree, context.level.depth)
                                           : filter.of_tree(about.tree);
    team_for(team, 0, features, [&](int feature) {
      float const wait = narrow(-log(1 - random.uniform(feature)) / weights[feature]);
      bool const takes_part = !offered || offered[std::int64_t(about.tree) * features + feature];
      keys[first + feature] = takes_part ? ~(std::uint64_t(key_of(wait)) << 32 | unsigned(feature)) : 0;
    });
    std::uint32_t const kept = stage == node ? filter.by_node : stage == level ? filter.by_level : filter.by_tree;
    std::uint64_t const late = nth_largest(team, scratch, features, kept, [&](int f) { return keys[first + f]; });
    team_for(team, 0, features, [&](int feature) { drawn[first + feature] = keys[first + feature] > late; });
  }
};

/// Moves the columns that the first tree may use to the front, in their order. None then has more bins than the
/// column whose place it takes, so the sample fits the first groups as they are.
struct SampleColumns {
  static constexpr int threads = shaping_threads, resident_threads = threads;
  using Scratch = ShapingScratch;
  SearchContext context;
  Bins whole;
  int wide_features;  // the padding after them stays
  int places;
  Column* sample;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    team_for(team, 0, places, [&](int place) { sample[place] = Column(); });
    auto const is_sampled = [&](int column) {
      int const source = whole.columns[column].source;
      return source >= 0 && context.filter.is_in_tree(0, context.first_feature + source);
    };
    enumerate(team, scratch, 0, whole.group_count * features_per_group, is_sampled, [&](int column, int number) {
      int const place = number < wide_features ? number : number - wide_features + int(whole.by_row.wide_columns);
      KOKKOS_ASSERT(place < places);
      sample[place] = whole.columns[column];
    });
  }
};

}  // namespace kermes::detail
