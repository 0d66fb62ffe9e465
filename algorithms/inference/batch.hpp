#pragma once

#include <kermes/detail/inference/walk.hpp>

#include "backend/launch.hpp"
#include "numerics/read_matrix.hpp"

namespace kermes::detail {

/// What a batch reads and writes.
struct Batch {
  PackedTrees forest;
  Matrix x;
  double absent;  // the value of an entry that a sparse row lacks
  Output out;
  // Without `base_values`, margins start from the intercepts.
  void const* base_values;
  Number base_type;
  std::int64_t base_row_stride, base_column_stride;

  /// The same with the output and the base margins moved on; x is left to the caller.
  Batch from_row(std::int64_t row) const {
    Batch rest = *this;
    rest.out.values = static_cast<char*>(out.values) + row * out.row_stride * (out.is_double ? 8 : 4);
    int const base_bytes = base_type == Number::float32 || base_type == Number::int32 ? 4 : 8;
    if (base_values) rest.base_values = static_cast<char const*>(base_values) + row * base_row_stride * base_bytes;
    return rest;
  }

  KOKKOS_FORCEINLINE_FUNCTION float start(std::int64_t row, int margin) const {
    if (!base_values || margin >= forest.margins) return forest.intercepts[margin];
    return read_as<float>(base_values, base_type, row * base_row_stride + margin * base_column_stride);
  }

  KOKKOS_INLINE_FUNCTION std::uint32_t key(std::int64_t row, std::uint32_t used_feature) const {
    return input_key(forest, used_feature, value_at(x, row, forest.inputs[used_feature].column, absent));
  }

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_output(std::int64_t row, Use const& use) const {
    KOKKOS_ASSERT(row >= 0 && row < out.rows);
    if (out.is_double)
      use(Strided<double>{static_cast<double*>(out.values) + row * out.row_stride, out.column_stride});
    else
      use(Strided<float>{static_cast<float*>(out.values) + row * out.row_stride, out.column_stride});
  }
};

/// Writes, for each of the model's trees, the node that each row ends in.
struct FindLeaves {
  Batch batch;
  std::int32_t const* packed_tree;  // of each of the model's
  std::int32_t const* node_of_leaf;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    auto const keys = [&](int, std::uint32_t probe) { return batch.key(row, probe / 2) + probe % 2; };
    for (int tree = 0; tree < batch.out.columns; ++tree) {
      Leaf leaf;
      walk<1, 1>(batch.forest, packed_tree[tree], keys, &leaf);
      batch.with_output(row, [&](auto const& out) { out(tree) = node_of_leaf[leaf.number]; });
    }
  }
};

}  // namespace kermes::detail
