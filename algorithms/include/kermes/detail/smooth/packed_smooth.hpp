#pragma once

#include <cstdint>
#include <kermes/transforms.hpp>

// Smooth trees as kernels read them. Inputs are the model's features, the numeric ones first; those are the axes.
namespace kermes::detail {

constexpr int max_smooth_inputs = 64;
constexpr int max_smooth_outputs = 64;
constexpr int max_smooth_depth = 64;
constexpr int max_leaf_degree = 8;
constexpr int max_leaf_terms = 168;

struct PackedInput {
  std::int32_t column;  // in the caller's row
  std::int32_t first_rank, categories;
  bool is_scaled;
  double min, max;  // so far from the rows that holding a value there only prevents overflow
  Scaling scaling;
};

struct PackedOutput {
  Scaling scaling;
  double ceiling;  // the margin past which exp or sinh is continued by a line
  bool is_plain;
};

/// A term is the product of two earlier ones. Term 0 is the constant, and term 1 + j is the coordinate of axis j.
struct TermFactors {
  std::uint8_t parent, coordinate;
};

/// A row between the two limits goes both ways.
struct BandedSplit {
  double right_from, left_below;
  std::int32_t input;  // -1 in a leaf
  std::int32_t left;   // in a leaf, its number
};

/// A leaf along one axis. Within the core on every axis, it has all the weight and its coordinates are not held back.
struct alignas(16) LeafAxis {
  double center, inverse_radius;
  double core_low, core_high;
};

/// The leaf's weight along one axis rises from 0 at `start` and has fallen to 0 at `end`.
struct LeafBands {
  double start, rise_width, end, fall_width;  // a width of 0: no band
};

/// A polynomial that is within -1 and 1 on the leaf's rows, though not on the whole of their box.
struct PackedGuard {
  std::int64_t first_coefficient;
  std::int16_t terms;
  std::int16_t plane_degree;  // in a plane's tree, it is padded to this
  std::int32_t order;         // the error grows as the Chebyshev polynomial of this order
  double limit;               // past which there is no bound
};

struct PackedLeaf {
  std::int32_t terms, degree;
  std::int32_t guard_begin, guard_end;
  std::int64_t first_coefficient;  // `terms` for each output
  double overhang;                 // how far past 1 a coordinate may go before it is held back
  double inflation;
};

struct PackedSmoothTree {
  std::int32_t root, first_term;
  // For two axes with whole degrees, else 0: all leaves are padded with zeros to this degree, and lie `plane_stride`
  // apart, so that a row needs no branch on its leaf.
  std::int32_t plane_degree, plane_stride;
  std::int32_t grid_side;  // 0: no grid
  std::int64_t first_cell;
  double grid_origin[2], grid_end[2], grid_scale[2];
};

struct PackedSmooth {
  std::int32_t input_count = 0, axis_count = 0, output_count = 0, tree_count = 0;
  bool is_one_plane = false;  // there is one tree, with a grid, and no marker
  PackedInput const* inputs = nullptr;
  PackedOutput const* outputs = nullptr;
  std::int32_t const* category_ranks = nullptr;
  PackedSmoothTree const* trees = nullptr;
  TermFactors const* terms = nullptr;
  BandedSplit const* nodes = nullptr;
  // For each cell of a tree's grid, the leaf at its middle; then for each, the lowest node above all leaves that reach
  // it. They count from the tree's first, and are short so that a grid stays in the nearest cache.
  std::uint16_t const* cells = nullptr;
  PackedLeaf const* leaves = nullptr;
  LeafAxis const* axes = nullptr;    // (leaf, axis)
  LeafBands const* bands = nullptr;  // (leaf, axis)
  double const* errors = nullptr;    // (leaf, output)
  PackedGuard const* guards = nullptr;
  double const* coefficients = nullptr;
  std::int32_t marker_count = 0;  // the words of a MissingMarkers, which numbers the inputs
  std::uint64_t const* markers = nullptr;
};

/// The terms of a whole degree in two axes, rounded up for aligned loads of two and for the last load of four.
KERMES_HOST_DEVICE constexpr int plane_terms(int degree) { return (degree + 1) * (degree + 2) / 4 * 2 + 2; }

}  // namespace kermes::detail
