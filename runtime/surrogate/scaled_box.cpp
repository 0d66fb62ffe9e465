#include "surrogate/scaled_box.hpp"

#include <algorithm>
#include <kermes/detail/numerics/random.hpp>

#include "smooth/read_rows.hpp"

namespace kermes::detail {

ScaledBox::ScaledBox(Box box, FeatureList const& features) : box_(std::move(box)) {
  if (box_.high.size() != box_.low.size())
    fail("the box has ", box_.low.size(), " low values, but ", box_.high.size(), " high ones");
  for (std::size_t j = 0; j < features.size(); ++j) {
    Scaling const& scaling = scalings_.emplace_back(features[j].scaling);
    double const low = box_.low[j], high = box_.high[j];
    auto const refuse = [&](char const* why) { fail("the box has feature ", j, " from ", low, " to ", high, why); };
    for (double const end : {low, high}) {
      Flaw const flaw = flaw_of({0, false, scaling}, end, true);
      if (flaw == Flaw::no_log) refuse(", but its log needs positive values");
      if (flaw != Flaw::none) refuse(", but both must be finite, and within 1e200");
    }
    double const first = encode(scaling, low), last = encode(scaling, high);
    if (low >= high || first == last) refuse(", but low must be below high");
    whole_.push_back({min(first, last), max(first, last)});
  }
}

double ScaledBox::share_of(Cell const& cell) const {
  double share = 1;
  for (std::size_t j = 0; j < cell.size(); ++j)
    share *= (cell[j].high - cell[j].low) / (whole_[j].high - whole_[j].low);
  return share;
}

int ScaledBox::widest(Cell const& cell) const {
  int best = 0;
  for (int j = 1; j < int(cell.size()); ++j)
    if (cell[j].radius() / whole_[j].radius() > cell[best].radius() / whole_[best].radius()) best = j;
  return best;
}

double ScaledBox::scaled(double const* point, int feature) const { return encode(scalings_[feature], point[feature]); }

double ScaledBox::raw(std::size_t feature, double scaled) const {
  double const low = box_.low[feature], high = box_.high[feature];
  bool const rises = scalings_[feature].scale > 0;
  if (scaled <= whole_[feature].low) return rises ? low : high;
  if (scaled >= whole_[feature].high) return rises ? high : low;
  return std::clamp(decode(scalings_[feature], scaled), low, high);
}

void ScaledBox::add_point(Cell const& cell, double margin, std::uint64_t bits, std::vector<double>& points) const {
  for (std::size_t j = 0; j < cell.size(); ++j) {
    double const place = double(mix(bits + j) >> 11) * 0x1p-53 * (1 + 2 * margin) - margin;
    points.push_back(raw(j, cell[j].low + place * (cell[j].high - cell[j].low)));
  }
}

Box ScaledBox::unscaled(Cell const& cell) const {
  Box box;
  for (std::size_t j = 0; j < cell.size(); ++j) {
    box.low.push_back(min(raw(j, cell[j].low), raw(j, cell[j].high)));
    box.high.push_back(max(raw(j, cell[j].low), raw(j, cell[j].high)));
  }
  return box;
}

std::vector<Cell> ScaledBox::cells_of(SmoothTree const& tree) const {
  std::vector<Cell> of_nodes(tree.nodes.size()), of_leaves(tree.leaves.size());
  of_nodes[0] = whole_;
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    SmoothNode const& node = tree.nodes[at];
    if (node.is_leaf()) {
      of_leaves[node.left] = of_nodes[at];
      continue;
    }
    of_nodes[node.left] = of_nodes[node.left + 1] = of_nodes[at];
    of_nodes[node.left][node.input].high = of_nodes[node.left + 1][node.input].low = node.threshold;
  }
  return of_leaves;
}

int ScaledBox::leaf_of(SmoothTree const& tree, double const* point) const {
  SmoothNode node = tree.nodes[0];
  while (!node.is_leaf()) node = tree.nodes[node.left + (scaled(point, node.input) >= node.threshold)];
  return node.left;
}

}  // namespace kermes::detail
