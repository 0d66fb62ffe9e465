#include "prediction/smooth_packer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "prediction/missing_markers.hpp"

namespace kermes::detail {
namespace {

constexpr double far = 0x1p1000;

/// Whether the terms are those of two axes by degree, then by the power of the second.
bool is_plane(SmoothTree const& tree) {
  std::vector<int> degrees(tree.terms.size()), powers(tree.terms.size());
  for (std::size_t at = 1; at < tree.terms.size(); ++at) {
    degrees[at] = degrees[tree.terms[at].parent] + 1;
    powers[at] = powers[tree.terms[at].parent] + tree.terms[at].input;
    if (int(at) != degrees[at] * (degrees[at] + 1) / 2 + powers[at]) return false;
  }
  return true;
}

/// The degrees that `plane_value` has.
int padded_degree(int degree) { return std::max((degree + 1) / 2 * 2, 4); }

PackedOutput packed_output(Scaling const& scaling, double min, double max) {
  if (scaling.transform == Transform::none) return {scaling, std::numeric_limits<double>::max(), scaling.is_identity()};
  double const top = scaling.transform == Transform::log ? max : std::max(-min, max);
  double const overflow = 700 - 0.7 * std::max(std::ilogb(scaling.scale), 0);
  return {scaling, std::min(top + 1 + (max - min) / 2, overflow), false};
}

}  // namespace

SmoothPacker::SmoothPacker(Model const& model, int first_tree, int end_tree)
    : SmoothPacker(model.smooth, first_tree, model.is_smooth() ? end_tree : first_tree) {
  if (!model.is_smooth()) return;
  for (int j = 0; j < axis_count_; ++j) {
    inputs_[j].scaling = model.features[inputs_[j].column].scaling;
    inputs_[j].is_scaled = !inputs_[j].scaling.is_identity();
  }
  for (int k = 0; k < model.margins(); ++k)
    outputs_[k] = packed_output(model.outputs[k].scaling, model.smooth.label_mins[k], model.smooth.label_maxes[k]);
  NameCounts named;
  for (int j = axis_count_; j < int(inputs_.size()); ++j)
    named[j] = model.features[inputs_[j].column].categories.size();
  markers_ = marker_words(model.missing_values, named);
}

SmoothPacker::SmoothPacker(SmoothModel const& model, int first_tree, int end_tree)
    : axis_count_(model.numeric_inputs()), outputs_(model.outputs(), packed_output({}, 0, 0)) {
  for (SmoothInput const& input : model.inputs) {
    double const span = input.max > input.min ? input.max - input.min : std::max(std::abs(input.max), 1.0);
    double const reach = std::min(span, 0x1p800) * 0x1p100;
    inputs_.push_back({input.feature,
                       int(ranks_.size()),
                       int(input.category_ranks.size()),
                       false,
                       input.min - reach,
                       input.max + reach,
                       {}});
    ranks_.insert(ranks_.end(), input.category_ranks.begin(), input.category_ranks.end());
  }
  for (int tree = first_tree; tree < end_tree; ++tree) add_tree(model, model.trees[tree]);
}

void SmoothPacker::add_tree(SmoothModel const& model, SmoothTree const& tree) {
  PackedSmoothTree packed{};
  packed.root = int(nodes_.size());
  packed.first_term = int(terms_.size());
  int const first_leaf = int(leaves_.size());
  coefficients_.resize((coefficients_.size() + 1) / 2 * 2);
  if (axis_count_ == 2 && is_plane(tree)) {
    std::size_t terms = 1;
    for (SmoothLeaf const& leaf : tree.leaves) terms = std::max(terms, leaf.coefficients.size() / outputs_.size());
    packed.plane_degree = padded_degree(tree.degree(terms));
    packed.plane_stride = plane_terms(packed.plane_degree) * int(outputs_.size());
  }
  for (SmoothTerm const& term : tree.terms) terms_.push_back({std::uint8_t(term.parent), std::uint8_t(1 + term.input)});
  for (SmoothNode const& node : tree.nodes)
    nodes_.push_back({node.threshold - node.half_width, node.threshold + node.half_width, std::max(node.input, -1),
                      node.left + (node.is_leaf() ? first_leaf : packed.root)});
  for (SmoothLeaf const& leaf : tree.leaves) add_leaf(tree, leaf, packed.plane_stride / int(outputs_.size()));
  for (std::size_t at = 0; at < tree.leaves.size(); ++at)
    add_guards(tree, tree.leaves[at], leaves_[first_leaf + at], packed.plane_degree > 0);
  bands_.resize(axes_.size());
  std::vector<LeafBands> open(inputs_.size(), {-far, 0, far, 0});
  set_bands(packed.root, open);
  if (packed.plane_degree && inputs_.size() == 2 && tree.nodes.size() <= UINT16_MAX)
    add_grid(model, tree.leaves.size(), packed);
  trees_.push_back(packed);
}

void SmoothPacker::add_leaf(SmoothTree const& tree, SmoothLeaf const& leaf, int padded_terms) {
  int const terms = int(leaf.coefficients.size() / outputs_.size()), degree = tree.degree(terms);
  double const overhang = 1.5 / std::max(degree, 1);
  leaves_.push_back({terms, degree, 0, 0, std::int64_t(coefficients_.size()), overhang, leaf.inflation});
  for (auto first = leaf.coefficients.begin(); first != leaf.coefficients.end(); first += terms) {
    coefficients_.insert(coefficients_.end(), first, first + terms);
    coefficients_.resize(coefficients_.size() + std::max(padded_terms - terms, 0));
  }
  for (int j = 0; j < axis_count_; ++j) {
    double const reach = leaf.radii[j] * (1 + overhang / 2);
    axes_.push_back({leaf.centers[j], 1 / leaf.radii[j], leaf.centers[j] - reach, leaf.centers[j] + reach});
  }
  errors_.insert(errors_.end(), leaf.errors.begin(), leaf.errors.end());
}

void SmoothPacker::add_guards(SmoothTree const& tree, SmoothLeaf const& leaf, PackedLeaf& packed, bool is_plane) {
  packed.guard_begin = int(guards_.size());
  for (auto const& guard : leaf.guards) {
    int degree = 0;
    for (int term = int(guard.size()) - 1; term > 0; term = tree.terms[term].parent) ++degree;
    guards_.push_back({std::int64_t(coefficients_.size()), std::int16_t(guard.size()),
                       std::int16_t(padded_degree(degree)), packed.degree / degree + 1, double(2 << degree)});
    coefficients_.insert(coefficients_.end(), guard.begin(), guard.end());
    if (is_plane) coefficients_.resize(guards_.back().first_coefficient + plane_terms(padded_degree(degree)));
  }
  packed.guard_end = int(guards_.size());
}

void SmoothPacker::set_bands(int node, std::vector<LeafBands>& bands) {
  BandedSplit const split = nodes_[node];
  if (split.input < 0) {
    for (int j = 0; j < axis_count_; ++j) {
      std::size_t const at = std::size_t(split.left) * axis_count_ + j;
      bands_[at] = bands[j];
      // A little narrower than it is, so that rounding cannot put a row of a band in the core.
      axes_[at].core_low =
          std::max(axes_[at].core_low, std::nextafter(bands[j].start + 1.001 * bands[j].rise_width, far));
      axes_[at].core_high =
          std::min(axes_[at].core_high, std::nextafter(bands[j].end - 1.001 * bands[j].fall_width, -far));
    }
    return;
  }
  LeafBands const outer = bands[split.input];
  double const width = split.left_below - split.right_from;
  bands[split.input] = {outer.start, outer.rise_width, split.left_below, width};
  set_bands(split.left, bands);
  bands[split.input] = {split.right_from, width, outer.end, outer.fall_width};
  set_bands(split.left + 1, bands);
  bands[split.input] = outer;
}

void SmoothPacker::add_grid(SmoothModel const& model, std::size_t leaves, PackedSmoothTree& tree) {
  int side = 8;  // a power of two, since many thresholds halve their cells
  while (side < 512 && std::size_t(side) * side < 32 * leaves) side *= 2;
  double step[2];
  for (int j = 0; j < 2; ++j) {
    tree.grid_origin[j] = model.inputs[j].min;
    step[j] = (model.inputs[j].max - model.inputs[j].min) / side;
    if (!std::isnormal(step[j]) || step[j] < 0x1p-40 * std::abs(tree.grid_origin[j])) return;
    tree.grid_end[j] = model.inputs[j].max;
    tree.grid_scale[j] = (1 - 0x1p-30) / step[j];  // so that the end is still in the last cell
  }
  tree.grid_side = side;
  tree.first_cell = std::int64_t(cells_.size());
  cells_.resize(cells_.size() + 2 * side * side);
  for (int cell = 0; cell < side * side; ++cell) {
    int const place[2] = {cell / side, cell % side};
    auto const at = [&](int j, double part) { return tree.grid_origin[j] + (place[j] + part) * step[j]; };
    int above = tree.root;
    for (BandedSplit split; (split = nodes_[above]).input >= 0;) {
      bool const left = place[split.input] == 0 || at(split.input, -0.01) < split.left_below;
      bool const right = place[split.input] == side - 1 || at(split.input, 1.01) >= split.right_from;
      if (left && right) break;
      above = split.left + right;
    }
    int middle = above;
    for (BandedSplit split; (split = nodes_[middle]).input >= 0;)
      middle = split.left + (at(split.input, 0.5) >= split.right_from / 2 + split.left_below / 2);
    cells_[tree.first_cell + cell] = std::uint16_t(nodes_[middle].left - (leaves_.size() - leaves));
    cells_[tree.first_cell + side * side + cell] = std::uint16_t(above - tree.root);
  }
}

}  // namespace kermes::detail
