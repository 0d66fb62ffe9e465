#pragma once

#include <kermes/parameters.hpp>
#include <memory>

#include "training/rows.hpp"
#include "tree/route_rows.hpp"
#include "tree/search_context.hpp"

namespace kermes::detail {

/// A `tree_method`: how splits are found, and how rows follow them.
template <class Exec>
class SplitFinder {
 public:
  virtual ~SplitFinder() = default;

  /// How many trees of this many leaf outputs it can hold at once, if each has `nodes` in its widest searched level.
  virtual std::int64_t trees_that_fit(int leaf_outputs, std::int64_t nodes) const = 0;
  /// For each of this rank's columns, whether its thresholds are doubles.
  virtual std::vector<std::uint8_t> const& doubles() const = 0;
  virtual int set_words() const { return 0; }
  virtual int pages() const { return 1; }
  /// Collective.
  virtual void plan(int /*trees*/, FeatureFilter const& /*filter*/) {}
  /// Whether the ranks that hold other rows search other features.
  virtual bool deals_features() const { return false; }
  virtual void allocate(Exec const& exec, int trees, int leaf_outputs, std::int64_t nodes) = 0;

  /// Queues the rows' move to the nodes of the level, and the choice, left sums and category set of each.
  virtual void find_splits(Exec const& exec, SearchContext const& context) = 0;

  /// Queues only the move, for the last level.
  virtual void route_rows(Exec const& exec, SearchContext const& context) = 0;

  /// As (tree, row), once the rows have been routed.
  virtual std::int32_t const* node_of_row() const = 0;
};

/// Both read and check the features, and are collective.
template <class Exec>
std::unique_ptr<SplitFinder<Exec>> make_histogram_finder(Exec const& exec, Rows<Exec> const& rows,
                                                         Parameters const& parameters, int margins);
template <class Exec>
std::unique_ptr<SplitFinder<Exec>> make_exact_finder(Exec const& exec, Rows<Exec> const& rows);

template <class Exec, class GoesRight>
void route(Exec const& exec, Routing const& routing, GoesRight const& goes_right) {
  for_each_team(exec, "kermes::route_rows", routing.blocks.teams(),
                RouteRows<Tuning<Exec>::max_routed_rows, GoesRight>{routing, goes_right});
}

template <class Exec>
RowBlocks routing_blocks(Exec const& exec, std::int64_t rows, int trees) {
  return RowBlocks::of(exec, rows, trees, Tuning<Exec>::min_routed_rows, Tuning<Exec>::max_routed_rows);
}

}  // namespace kermes::detail
