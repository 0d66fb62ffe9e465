#pragma once

#include "binning/coded_matrix.hpp"
#include "tree/leaves.hpp"

namespace kermes::detail {

/// Adds trees that have just been recorded to the margins of other rows, with the bits that `predict` would give. So a
/// validation set needs no tree on the host. An item takes `Rows` rows at once, which hides each step's wait.
template <int Rows>
struct FollowTrees {
  CodedMatrix x;
  Records records;
  int tree_count, leaf_outputs, set_words;
  float* margins;  // (gradient column, row)

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    if (!x.is_plain()) return follow(item * Rows, [&](std::int64_t row, int feature) { return x.at(row, feature); });
    follow(item * Rows, [&](std::int64_t row, int feature) { return double(x.plain(row, feature)); });
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void follow(std::int64_t first, Value const& value) const {
    std::int64_t const rows = x.raw.rows;
    for (int tree = 0; tree < tree_count; ++tree) {
      int at[Rows];
      for (int& node : at) node = tree;
      for (bool moved = true; moved;) {
        moved = false;
        KERMES_UNROLL
        for (int i = 0; i < Rows; ++i) {
          NodeRecord const& node = records.nodes[at[i]];
          if (node.left < 0) continue;
          at[i] = node.left + goes_right(at[i], node.choice, value(min(first + i, rows - 1), node.choice.feature));
          moved = true;
        }
      }
      for (int i = 0; i < Rows && first + i < rows; ++i)
        for (int k = 0; k < leaf_outputs; ++k)
          margins[(tree * leaf_outputs + k) * rows + first + i] +=
              records.values[std::int64_t(at[i]) * leaf_outputs + k];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool goes_right(int node, SplitChoice const& choice, double value) const {
    if (is_nan(value)) return !choice.missing_goes_left;
    if (!choice.categorical) return value >= choice.threshold;
    if (value < 0 || value >= choice.missing_bin) return false;
    auto const code = std::uint32_t(value);
    return records.sets[std::int64_t(node) * set_words + code / 64] >> code % 64 & 1;
  }
};

}  // namespace kermes::detail
