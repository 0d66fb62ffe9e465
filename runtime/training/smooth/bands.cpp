#include <algorithm>

#include "training/smooth/growth.hpp"

namespace kermes::detail {
namespace {

/// What the leaves beside a split allow it, and the widest band that a rough one of them would like.
struct Room {
  double half_width = 0x1p1000, overlap = 0x1p1000, limit = 0x1p1000, wish = 0;
};

/// A cell along one input, and the splits at its ends.
struct Span {
  Extent extent;
  int low_split = -1, high_split = -1;
};

/// Leaves of a high degree agree closely, so a narrow band serves them, and few rows have to meet two. With many axes,
/// wide bands would make a row meet many.
void offer_room(std::vector<Span> const& cell, int degree, int axes, std::vector<Room>& rooms) {
  double const order = std::max(degree, 1) + 1;
  double const overlap = std::min((0.4 + 2 / order) / order, 1.5 / std::max(axes, 1));
  double const half_width = std::min(1.2 / (order * order), 1.0 / std::max(axes, 1));
  for (Span const& span : cell)
    for (int const split : {span.low_split, span.high_split}) {
      if (split < 0) continue;
      double const width = span.extent.high - span.extent.low;
      Room& room = rooms[split];
      room = {std::min(room.half_width, half_width * width), std::min(room.overlap, overlap * width),
              std::min(room.limit, 0.45 * width), std::max(room.wish, degree <= 4 ? half_width * width : 0)};
    }
}

}  // namespace

void add_bands(std::vector<GrownNode> const& grown, Basis const& basis, PrunedTree& pruned) {
  std::vector<SmoothNode>& nodes = pruned.tree.nodes;
  std::vector<Room> rooms(nodes.size());
  std::vector<std::vector<Span>> cells(nodes.size());
  for (Extent const& extent : grown[0].fit.box) cells[0].push_back({extent});
  for (int at = 0; at < int(nodes.size()); ++at) {
    SmoothNode const& node = nodes[at];
    std::vector<Span> const cell = std::move(cells[at]);
    if (node.is_leaf()) {
      offer_room(cell, basis.max_power(basis.grade_ends()[grown[pruned.sources[at]].fit.grade]), basis.axes(), rooms);
      continue;
    }
    Span const whole = cell[node.input];
    cells[node.left] = cells[node.left + 1] = cell;
    cells[node.left][node.input] = {{whole.extent.low, node.threshold}, whole.low_split, at};
    cells[node.left + 1][node.input] = {{node.threshold, whole.extent.high}, at, whole.high_split};
  }
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    if (nodes[at].is_leaf() || nodes[at].input >= basis.axes()) continue;
    // On a grid, a leaf must reach the next line, or both would extrapolate into the gap.
    double const gap = grown[pruned.sources[at]].cut.gap;
    Room const& room = rooms[at];
    nodes[at].half_width =
        std::min(std::max({room.half_width, std::min(room.wish, room.overlap), gap / 2}), room.limit);
    pruned.overlaps[at] = std::max(room.overlap, std::min(0.6 * gap, room.limit));
  }
}

}  // namespace kermes::detail
