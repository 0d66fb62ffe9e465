#pragma once

#include <kermes/detail/smooth/polynomial.hpp>

// Across the band around a threshold, a quintic smoothstep hands the weight from one child to the other. No two bands
// of one axis overlap on a path, so a leaf's weight is the product of the steps at its own faces, and the tree serves
// only to find the leaves.
namespace kermes::detail {

/// The step at `distance` into a band. The slope and curvature are those of its logarithm.
KOKKOS_FORCEINLINE_FUNCTION Jet band_step(double distance, double width) {
  if (distance >= width) return {1, 0, 0};
  if (distance <= 0x1p-60 * width) return {0, 0, 0};
  double const t = distance / width, rest = 1 - t, cubic_part = polynomial(t, 10.0, -15.0, 6.0);
  double const slope = 30 * rest * rest / (cubic_part * distance);
  double const bend = 60 * rest * (rest - t) / (cubic_part * distance) / distance;
  return {t * t * t * cubic_part, slope, fused(-slope, slope, bend)};
}

/// The leaf's weight along one axis, with the derivatives of its logarithm.
KOKKOS_FORCEINLINE_FUNCTION Jet axis_weight(LeafBands const& bands, double x) {
  if (x - bands.start < bands.rise_width) return band_step(x - bands.start, bands.rise_width);
  Jet const fall = band_step(bands.end - x, bands.fall_width);
  return {fall.value, -fall.slope, fall.curvature};
}

KOKKOS_FORCEINLINE_FUNCTION std::int64_t grid_cell(PackedSmoothTree const& tree, double a, double b) {
  auto const place = [&](int j, double x) { return std::int64_t((x - tree.grid_origin[j]) * tree.grid_scale[j]); };
  return place(0, a) * tree.grid_side + place(1, b);
}

KOKKOS_FORCEINLINE_FUNCTION int first_node(PackedSmooth const& model, PackedSmoothTree const& tree, double const* x) {
  if (!tree.grid_side) return tree.root;
  auto const within = [&](int j) { return min(max(x[j], tree.grid_origin[j]), tree.grid_end[j]); };
  return tree.root +
         model.cells[tree.first_cell + tree.grid_side * tree.grid_side + grid_cell(tree, within(0), within(1))];
}

/// Calls visit(leaf, weight) for each leaf that has weight at x, from left to right.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_blended_leaf(PackedSmooth const& model, PackedSmoothTree const& tree,
                                                       double const* x, Visit const& visit) {
  std::int32_t pending[max_smooth_depth];
  int waiting = 0;
  bool is_alone = true;
  for (std::int32_t at = first_node(model, tree, x);; at = pending[--waiting]) {
    while (model.nodes[at].input >= 0) {
      BandedSplit const& split = model.nodes[at];
      bool const left = x[split.input] < split.left_below, right = x[split.input] >= split.right_from;
      pending[waiting] = split.left + 1;
      waiting += left & right;
      at = split.left + !left;
    }
    is_alone &= waiting == 0;
    int const leaf = model.nodes[at].left;
    double weight = 1;
    for (int j = 0; !is_alone && j < model.axis_count; ++j)
      weight *= axis_weight(model.bands[std::int64_t(leaf) * model.axis_count + j], x[j]).value;
    if (weight > 0) visit(leaf, weight);
    if (waiting == 0) return;
  }
}

/// Adds one tree to margins[output - begin], for the outputs from `begin` up to `end`.
template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION void add_smooth_tree(PackedSmooth const& model, PackedSmoothTree const& tree,
                                                 double const* x, int begin, int end, double* margins) {
  for_each_blended_leaf(model, tree, x, [&](int leaf, double weight) {
    leaf_values<Lanes>(model, tree, leaf, x, begin, end, [&](int output, double value) {
      margins[output - begin] = fused(weight, value, margins[output - begin]);
    });
  });
}

template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION void sum_smooth_trees(PackedSmooth const& model, double const* x, int begin, int end,
                                                  double* margins) {
  for (int output = begin; output < end; ++output) margins[output - begin] = 0;
  for (int tree = 0; tree < model.tree_count; ++tree)
    add_smooth_tree<Lanes>(model, model.trees[tree], x, begin, end, margins);
}

}  // namespace kermes::detail
