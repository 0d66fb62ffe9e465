#pragma once

#include <kermes/backend/launch.hpp>
#include <kermes/inference/walk.hpp>

#include "backend/shapes.hpp"
#include "read_matrix.hpp"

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

  KOKKOS_INLINE_FUNCTION std::uint32_t key(std::int64_t row, std::uint32_t slot) const {
    return input_key(forest.inputs[slot], value_at(x, row, forest.inputs[slot].column, absent));
  }

  /// Calls store(slot, key) for every slot; a later call replaces an earlier one.
  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION void read_row(std::int64_t row, Store const& store) const {
    Input const* const inputs = forest.inputs;
    if (x.form == Matrix::Form::strided && x.type == Number::float32) {
      float const* const values = static_cast<float const*>(x.values) + row * x.row_stride;
      for (int slot = 0; slot < forest.slots; ++slot)
        store(slot, input_key(inputs[slot], values[inputs[slot].column * x.column_stride]));
      return;
    }
    bool const sparse = x.form == Matrix::Form::sparse;
    for (int slot = 0; slot < forest.slots; ++slot)
      store(slot, input_key(inputs[slot], sparse ? absent : dense_value(x, row, inputs[slot].column)));
    if (!sparse) return;
    for (std::int64_t entry = first_entry(x, row), end = first_entry(x, row + 1); entry < end; ++entry) {
      std::int64_t const column = entry_column(x, entry);
      int const slot = partition_point(0, forest.slots, [&](int s) { return inputs[s].column < column; });
      if (slot < forest.slots && inputs[slot].column == column)
        store(slot, input_key(inputs[slot], entry_value(x, entry)));
    }
  }

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_output(std::int64_t row, Use const& use) const {
    if (out.is_double)
      use(Strided<double>{static_cast<double*>(out.values) + row * out.row_stride, out.column_stride});
    else
      use(Strided<float>{static_cast<float*>(out.values) + row * out.row_stride, out.column_stride});
  }
};

/// Each thread takes its rows through the forest, `Shape::rows` of them through `Shape::trees` trees at a time.
/// If `Staged`, their keys are first laid out in scratch.
template <class Shape, int Width, bool Staged>
struct PredictRows {
  static constexpr int threads = Shape::threads, resident_threads = Width > 1 ? 768 : 1024;
  static constexpr int most_rows = Shape::rows * Shape::most_groups;
  struct Scratch {
    std::uint32_t keys[Staged ? Shape::scratch_keys : 1];
  };

  Batch batch;
  int groups;  // of `Shape::rows` rows, for each thread

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    std::int64_t const first = (std::int64_t(team.index()) * Team::size + team.rank()) * groups * Shape::rows;
    if (first >= batch.x.rows) return;
    int const count = int(least<std::int64_t>(batch.x.rows - first, groups * Shape::rows));
    int const used_groups = Shape::most_groups == 1 ? 1 : divide_up(count, Shape::rows);
    auto const row = [&](int i) { return first + least(i, count - 1); };
    auto const staged = [&](int group) { return Shape::staged(scratch.keys, team.rank(), group, batch.forest.slots); };
    for (int i = 0; Staged && i < used_groups * Shape::rows; ++i)
      batch.read_row(row(i), [&, to = staged(i / Shape::rows)](int slot, std::uint32_t key) {
        Shape::store(to, i % Shape::rows, slot, key);
      });

    PackedTrees const forest = batch.forest;
    std::uint32_t largest[most_rows] = {};
    for (int margin = 0; margin < forest.margins; margin += Width) {
      float sums[most_rows][Width];
      for (int i = 0; i < used_groups * Shape::rows; ++i)
        for (int k = 0; k < Width; ++k) sums[i][k] = batch.start(row(i), margin + k);
      int const trees = Width > 1 ? 0 : margin;
      constexpr int at_once = Staged ? Shape::trees : 1;
      for (int tree = forest.group_begin[trees], end = forest.group_begin[trees + 1]; tree < end; tree += at_once)
        for (int group = 0; group < used_groups; ++group) {
          auto const keys = [&, from = staged(group)](int i, std::uint32_t probe) {
            return Staged ? Shape::load(from, i, probe)
                          : batch.key(row(group * Shape::rows + i), probe / 2) + probe % 2;
          };
          add_trees<Shape::rows, at_once, Width>(forest, tree, margin, keys, sums + group * Shape::rows);
        }
      for (int i = 0; i < least(count, int(most_rows)); ++i)
        batch.with_output(first + i, [&](auto const& out) {
          for (int k = 0; k < Width; ++k)
            if (margin + k < forest.margins) put_margin(forest.link, out, margin + k, sums[i][k], largest[i]);
        });
    }
    for (int i = 0; i < count; ++i)
      batch.with_output(first + i,
                        [&](auto const& out) { finish_row(forest.link, out, forest.margins, forest.output_scalings); });
  }
};

template <class Shape, bool Staged, class Exec>
void predict_in_shape(Exec const& exec, Batch const& batch) {
  int const groups = Staged ? Shape::groups(batch.forest.slots) : 1;
  std::int64_t const teams = divide_up<std::int64_t>(batch.x.rows, Shape::threads * groups * Shape::rows);
  std::size_t const bytes = Staged ? Shape::keys_needed(batch.forest.slots) * sizeof(std::uint32_t) : 0;
  if (batch.forest.leaf_stride == 1)
    for_each_team(exec, "kermes::predict", teams, PredictRows<Shape, 1, Staged>{batch, groups}, bytes);
  else
    for_each_team(exec, "kermes::predict", teams, PredictRows<Shape, band_width, Staged>{batch, groups}, bytes);
}

template <class Exec>
void predict_rows(Exec const& exec, Batch const& batch) {
  using Wide = WalkShape<on_host<Exec>, 128>;
  using Narrow = WalkShape<on_host<Exec>, on_host<Exec> ? 128 : 64>;
  if (Wide::keys_needed(batch.forest.slots) <= Wide::scratch_keys) return predict_in_shape<Wide, true>(exec, batch);
  if (Narrow::keys_needed(batch.forest.slots) <= Narrow::scratch_keys)
    return predict_in_shape<Narrow, true>(exec, batch);
  predict_in_shape<WalkShape<false, on_host<Exec> ? 1 : 128>, false>(exec, batch);
}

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
