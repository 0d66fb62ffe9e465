#pragma once

#include "backend/atomics.hpp"
#include "binning/bins.hpp"
#include "tree/nodes.hpp"
#include "tree/row_blocks.hpp"

// Rows keep their places and carry the number of their node, so every pass over them streams. Only the rows that a
// histogram will be built from are listed by node, in no set order: integer sums do not need one.
// Both `node_of_row` and the list lie as (tree, row); the list holds one page of the rows, numbered within it.
// Each node has a run of the list, as long as its rows, inside its
// parent's: the left child's from the front, and the right child's from the back. A team queues its block's listed
// rows in scratch, counts them by child, and reserves its places in each child's run with one atomic add.
namespace kermes::detail {

enum class Listing { none, smaller_child, all_nodes };

/// The common case: dense one-byte bins, and no categories.
struct ByNarrowBins {
  std::uint8_t const* bins;
  std::size_t row_stride, column_stride;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int, int, Route const& route, std::int64_t row) const {
    return route.sends_right(bins[row * row_stride + route.column * column_stride]);
  }
};

/// It makes both kinds of test, as a host cannot guess which one a row needs.
struct ByDenseBins {
  DenseBins bins;
  std::uint64_t const* sets;
  std::uint32_t set_words;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int, int node, Route const& route, std::int64_t row) const {
    std::uint32_t const bin = bins.at(row, route.column);
    bool const is_above = route.sends_right(bin), moves = !route.stays();
    if (set_words == 0) return is_above;
    std::uint64_t const word = sets[std::size_t(node) * set_words + min(bin / 64, set_words - 1)];
    return is_above | ((route.right_bins == 0) & moves & bool(word >> bin % 64 & 1));
  }
};

struct ByAnyBins {
  Bins bins;
  Trees trees;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int, int node, Route const& route, std::int64_t row) const {
    if (route.stays()) return false;
    std::uint32_t const bin = bins.at(row, route.column);
    return route.right_bins ? route.sends_right(bin) : trees.set(node)[bin / 64] >> bin % 64 & 1;
  }
};

struct ByValues {
  CodedMatrix x;
  Trees trees;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int, int node, Route const& route, std::int64_t row) const {
    if (route.stays()) return false;
    SplitChoice const& choice = trees.choices[node];
    double const value = x.at(row, choice.column);
    return is_nan(value) ? !choice.missing_goes_left : value >= choice.threshold;
  }
};

/// With columns split over ranks, the rank that holds a node's feature tells the others.
struct ByMarks {
  std::uint64_t* marks;  // (tree, word)
  std::int64_t words;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int tree, int, Route const&, std::int64_t row) const {
    return marks[tree * words + row / 64] >> row % 64 & 1;
  }
};

struct MarkRightRows {
  ByAnyBins goes_right;
  ByMarks out;
  ColumnRange features;
  std::int32_t const* node_of_row;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    std::int64_t const rows = goes_right.bins.rows, first = at % out.words * 64;
    auto const tree = int(at / out.words);
    std::uint64_t word = 0;
    for (std::int64_t row = first; row < min(first + 64, rows); ++row) {
      int const node = node_of_row ? node_of_row[tree * rows + row] : tree;
      Route const route = goes_right.trees.routes[node];
      if (route.stays()) continue;
      int const feature = goes_right.trees.choices[node].feature;
      if (feature >= features.begin && feature < features.end && goes_right(tree, node, route, row))
        word |= std::uint64_t(1) << (row - first);
    }
    out.marks[at] = word;
  }
};

struct Routing {
  RowBlocks blocks;  // of one page
  int page;
  Trees trees;
  Level children;  // the nodes to list, which may be the roots. Rows that are there already stay
  Listing listing;
  bool skips_zero_gradients;
  std::int64_t stride;  // between the trees in the next two, which begin at the page
  PackedGradient const* packed;
  std::int32_t* node_of_row;  // not read below the roots
  ListedRow* list;            // (tree, place)
};

/// Moves a block of rows to their nodes' children, and lists those that `listing` asks for.
template <int MaxRows, class GoesRight>
struct RouteRows {
  static constexpr int threads = 512, resident_threads = 1536, max_counters = 2048;
  struct Scratch {
    std::uint32_t queued;
    std::uint32_t queue[MaxRows + 1];  // the row within the block, and above it the child within the level
    std::uint32_t counters[max_counters];
  };
  Routing routing;
  GoesRight goes_right;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const block = routing.blocks[team.index()];
    if (routing.listing == Listing::none) return move<Listing::none, false>(team, scratch, block);
    bool const counts_in_scratch = routing.children.count <= max_counters;
    if (team.rank() == 0) scratch.queued = 0;
    if (counts_in_scratch) team_for(team, 0, routing.children.count, [&](int i) { scratch.counters[i] = 0; });
    team.barrier();
    if (routing.listing == Listing::all_nodes)
      move<Listing::all_nodes, true>(team, scratch, block);
    else if (routing.skips_zero_gradients)
      move<Listing::smaller_child, true>(team, scratch, block);
    else
      move<Listing::smaller_child, false>(team, scratch, block);
    team.barrier();

    std::uint32_t const queued = scratch.queued;
    PackedGradient const* const packed =
        routing.packed + std::int64_t(block.gradient_column) * routing.trees.leaf_outputs * routing.stride;
    ListedRow* const list = routing.list + block.gradient_column * routing.blocks.rows;
    auto const each_queued = [&](auto const& visit) {
      team_for(team, 0U, queued, [&](std::uint32_t i) {
        visit(std::uint32_t(block.begin) + (scratch.queue[i] & 0xffff), scratch.queue[i] >> 16);
      });
    };
    if (!counts_in_scratch) {
      std::int32_t const* const node_of_row = routing.node_of_row + block.gradient_column * routing.stride;
      return each_queued([&](std::uint32_t row, std::uint32_t) {
        list[reserve(node_of_row[row], 1)] = {row, packed[row]};
      });
    }
    each_queued([&](std::uint32_t, std::uint32_t child) { team_add(team, &scratch.counters[child], 1); });
    team.barrier();
    team_for(team, 0, routing.children.count, [&](int i) {
      if (scratch.counters[i]) scratch.counters[i] = reserve(routing.children.first + i, scratch.counters[i]);
    });
    team.barrier();
    each_queued([&](std::uint32_t row, std::uint32_t child) {
      list[team_add(team, &scratch.counters[child], 1)] = {row, packed[row]};
    });
  }

  template <Listing Lists, bool MaySkip, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void move(Team const& team, Scratch& scratch, RowBlocks::Block const block) const {
    constexpr int in_flight = TeamTuning<Team>::rows_in_flight;
    std::int32_t* const node_of_row = routing.node_of_row + block.gradient_column * routing.stride + block.begin;
    Route const* const routes = routing.trees.routes;
    // A copy stays in registers; only a small one is worth making.
    std::conditional_t<sizeof(GoesRight) <= 48, GoesRight const, GoesRight const&> decide = goes_right;
    PackedGradient const* const packed =
        routing.packed + std::int64_t(block.gradient_column) * routing.trees.leaf_outputs * routing.stride +
        block.begin;
    bool const from_roots = routing.children.depth <= 1, skips = routing.skips_zero_gradients;
    auto const children = std::uint32_t(routing.children.count);
    int const first_child = routing.children.first, count = int(block.end - block.begin);
    KOKKOS_ASSERT(count <= MaxRows);
    Appender<Team> queue(scratch.queue, scratch.queued);
    for (int first = team.rank(); first < count; first += in_flight * Team::size) {
      int child[in_flight];
      bool listed[in_flight];
      KERMES_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        int const i = k && first + k * Team::size < count ? first + k * Team::size : first;
        int const node = from_roots ? block.gradient_column : node_of_row[i];
        KOKKOS_ASSERT(node >= 0 && node < routing.trees.capacity);
        Route const route = routes[node];
        child[k] = route.left + decide(block.gradient_column, node, route, block.begin + i);
        listed[k] = Lists == Listing::all_nodes ? std::uint32_t(child[k] - first_child) < children
                                                : child[k] == route.smaller_child;
        if (MaySkip && skips) listed[k] &= packed[i] != 0;
      }
      KERMES_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        int const i = first + k * Team::size;
        if (k && i >= count) break;
        node_of_row[i] = child[k];
        if (Lists != Listing::none) queue.push_if(team, listed[k], std::uint32_t(child[k] - first_child) << 16 | i);
      }
    }
    if (Lists != Listing::none) queue.finish();
  }

  /// The first of `count` places in the child's part of its parent's room.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t reserve(int child, std::uint32_t count) const {
    Trees const& trees = routing.trees;
    int const parent = trees.nodes[child].parent;
    std::uint32_t const taken = Kokkos::atomic_fetch_add(&trees.room(child, routing.page).listed, count);
    if (parent < 0) return taken;
    Room const& room = trees.room(parent, routing.page);
    KOKKOS_ASSERT(taken + count <= room.size);
    return child == trees.nodes[parent].left ? room.begin + taken : room.begin + room.size - taken - count;
  }
};

}  // namespace kermes::detail
