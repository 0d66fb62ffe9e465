#pragma once

#include <cstdint>

// The trees as a program for SHAP, the same for every row. shap.hpp says what its steps do.
namespace kermes::detail {

/// Whether a value passes all tests of its feature on some path.
struct alignas(16) PathTest {
  std::uint32_t low_key, keys;  // how many keys pass, from the lowest on
  std::int32_t category_set;    // where it begins, or 0 if no test is of a set
  std::int16_t wants_member, takes_missing;
};

/// The way from a node to one of its children.
struct ShapBranch {
  PathTest before, after;
  double share;              // of the parent's cover
  double earlier_share;      // the product of the shares of the branches above that test the same feature
  std::int32_t first_value;  // of the child, or -1 unless that is a leaf
};

struct ShapStep {
  enum Action : std::uint16_t { pushes = 1, swaps = 2, descends = 4, settles = 8, pops = 16, pairs = 32 };
  std::int32_t branch;
  std::uint16_t actions;
  std::uint8_t key, sum;  // places in the window
};

/// The inputs that some steps read, and the columns that they add to: as many as a thread holds at a time.
struct ShapWindow {
  static constexpr int max_keys = 64, max_sums = 128;
  std::int32_t first_input, inputs, first_column, columns;
};

/// Adjacent steps of one window.
struct ShapStrip {
  static constexpr int max_steps = 64;
  std::int32_t first_step, steps, window;
};

/// A point of a Gauss-Legendre rule on [0, 1].
struct QuadraturePoint {
  double t;
  double weight;
};

constexpr int points_at_once = 4;

/// Some leaves of one tree, whose paths fork at most `max_forks` times.
struct ShapPass {
  static constexpr int max_forks = 28;
  std::int32_t first_strip, end_strip;
  std::int32_t output, width;
  std::int32_t first_point, points;  // a multiple of `points_at_once`
};

struct ShapProgram {
  bool interactions = false;
  std::int32_t pass_count = 0;
  ShapPass const* passes = nullptr;
  ShapStrip const* strips = nullptr;
  ShapStep const* steps = nullptr;
  ShapBranch const* branches = nullptr;
  ShapWindow const* windows = nullptr;
  std::int32_t const* inputs = nullptr;
  std::int32_t const* columns = nullptr;  // within a margin's
  float const* leaf_values = nullptr;
  std::uint32_t const* category_sets = nullptr;
  QuadraturePoint const* points = nullptr;
  double const* means = nullptr;  // what the trees add to each margin on average
};

}  // namespace kermes::detail
