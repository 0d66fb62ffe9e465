#pragma once

#include "backend/shapes.hpp"
#include "backend/walk_shape.hpp"
#include "inference/batch.hpp"

// Prediction in batch. A team first lays its rows' keys out in scratch: on a device as (used feature, row), so that
// each thread reads its own bank, and on a host as (group of rows, probe, row), so that a group's keys are one vector.
// Then the trees pass by, and each row's margins grow in registers, in the trees' order.
namespace kermes::detail {

/// Takes a team's rows through the forest, in groups of `Shape::rows` through `Shape::trees` trees at a time.
/// If `Staged`, their keys are first laid out in scratch.
template <class Shape, int Width, bool Staged>
struct PredictRows {
  static constexpr int threads = Shape::threads, resident_threads = Width > 1 ? 768 : 1024;
  static constexpr int max_rows = Shape::max_thread_rows(Width), trees = Shape::trees;
  // Sharers pass their leaves' numbers, as (tree, thread), through the words after the keys.
  static constexpr int passed_words = trees * threads;
  struct Scratch {
    std::uint32_t words[Staged ? Shape::scratch_keys + passed_words : 1];
  };

  Batch batch;
  Shape shape;

  /// A thread's rows. Those past the batch's end repeat its last.
  struct Rows {
    std::int64_t first, last;
    int place;   // of the first within the team
    int sharer;  // the first adds up the leaves
    int padded;  // whole groups

    KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](int i) const { return min(first + i, last); }
  };

  std::size_t scratch_bytes() const {
    if (!Staged) return 0;
    return sizeof(std::uint32_t) * (key_words() + (shape.sharers() > 1 ? passed_words : 0));
  }

  KOKKOS_FORCEINLINE_FUNCTION int key_words() const {
    return batch.forest.used_features * shape.team_rows * Shape::copies;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Rows rows{0, batch.x.rows - 1, shape.first_row(team.rank()), Staged ? shape.sharer(team.rank()) : 0, 1};
    rows.first = std::int64_t(team.index()) * shape.team_rows + rows.place;
    int const count = rows.sharer > 0 ? 0 : int(min<std::int64_t>(batch.x.rows - rows.first, shape.thread_rows()));
    if constexpr (Shape::rows > 1) rows.padded = divide_up(count, int(Shape::rows)) * Shape::rows;
    KOKKOS_ASSERT(!Staged || key_words() <= Shape::scratch_keys);
    if constexpr (Staged) with_widest_vectors([&] { stage(team, scratch, rows); });

    PackedTrees const& forest = batch.forest;
    std::uint32_t largest[max_rows] = {};
    for (int margin = 0; margin < forest.margins; margin += Width) {
      float sums[max_rows][Width];
      for (int i = 0; i < rows.padded; ++i)
        for (int k = 0; k < Width; ++k) sums[i][k] = batch.start(rows[i], margin + k);
      if constexpr (Staged)
        with_widest_vectors([&] { add_trees(team, scratch, rows, margin, sums); });
      else
        add_trees(team, scratch, rows, margin, sums);
      for (int i = 0; i < min(count, int(max_rows)); ++i)
        batch.with_output(rows.first + i, [&](auto const& out) {
          for (int k = 0; k < Width; ++k)
            if (margin + k < forest.margins) put_margin(forest.link, out, margin + k, sums[i][k], largest[i]);
        });
    }
    for (int i = 0; i < count; ++i)
      batch.with_output(rows.first + i,
                        [&](auto const& out) { finish_row(forest.link, out, forest.margins, forest.output_scalings); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void stage(Team const& team, Scratch& scratch, Rows const rows) const {
    Matrix const& x = batch.x;
    for (int group = 0; group < rows.padded; group += Shape::rows) {
      std::uint32_t* const keys = shape.keys_of(scratch.words, rows.place + group, batch.forest.used_features);
      bool const is_regular = x.form != Matrix::Form::sparse && rows.first + group + Shape::rows - 1 <= rows.last;
      if (is_regular && x.type == Number::float32)
        stage_dense<float>(keys, rows, group);
      else if (is_regular && x.type == Number::float64)
        stage_dense<double>(keys, rows, group);
      else
        for (int used_feature = rows.sharer; used_feature < batch.forest.used_features; used_feature += shape.sharers())
          stage_used_feature(keys, rows, group, used_feature);
      team.barrier();
      if (x.form != Matrix::Form::sparse) continue;
      for (int i = 0; rows.sharer == 0 && i < Shape::rows; ++i) stage_entries(keys, i, rows[group + i]);
      team.barrier();
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void stage_dense(std::uint32_t* keys, Rows const& rows, int group) const {
    Matrix const& x = batch.x;
    std::int64_t const stride = x.row_stride, first = (rows.first + group) * stride;
    int const used_features = batch.forest.used_features, step = shape.sharers();
    for (int next = rows.sharer; next < used_features; next += step * Shape::used_features_in_flight) {
      T const* values[Shape::used_features_in_flight];
      KERMES_UNROLL
      for (int k = 0; k < Shape::used_features_in_flight; ++k) {
        int const column = batch.forest.inputs[min(next + k * step, used_features - 1)].column;
        values[k] = static_cast<T const*>(x.form == Matrix::Form::fields ? x.field[column] : x.values) + first +
                    column * x.column_stride;
      }
      T loaded[Shape::used_features_in_flight][Shape::rows];
      KERMES_UNROLL
      for (int k = 0; k < Shape::used_features_in_flight; ++k)
        for_each_lane<Shape::rows>([&](int i) { loaded[k][i] = values[k][i * stride]; });
      KERMES_UNROLL
      for (int k = 0; k < Shape::used_features_in_flight; ++k)
        if (int const used_feature = next + k * step; used_feature < used_features)
          for_each_lane<Shape::rows>([&](int i) { shape.store(keys, i, used_feature, key_of(narrow(loaded[k][i]))); });
    }
    for (int used_feature = rows.sharer;
         !is_plain_for<T>(batch.forest.inputs_are_plain) && used_feature < used_features; used_feature += step)
      if (!is_plain_for<T>(batch.forest.inputs[used_feature].plain))
        stage_used_feature(keys, rows, group, used_feature);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_used_feature(std::uint32_t* keys, Rows const& rows, int group,
                                                      int used_feature) const {
    int const column = batch.forest.inputs[used_feature].column;
    bool const sparse = batch.x.form == Matrix::Form::sparse;
    for (int i = 0; i < Shape::rows; ++i)
      shape.store(
          keys, i, used_feature,
          input_key(batch.forest, used_feature, sparse ? batch.absent : dense_value(batch.x, rows[group + i], column)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_entries(std::uint32_t* keys, int i, std::int64_t row) const {
    Input const* const inputs = batch.forest.inputs;
    for (std::int64_t entry = first_entry(batch.x, row), last = first_entry(batch.x, row + 1); entry < last; ++entry) {
      std::int64_t const column = entry_column(batch.x, entry);
      for (int begin = 0, end = batch.forest.hot_inputs; begin < batch.forest.used_features;
           begin = end, end = batch.forest.used_features) {
        int used_feature = partition_point(begin, end, [&](int s) { return inputs[s].column < column; });
        for (; used_feature < end && inputs[used_feature].column == column; ++used_feature)
          shape.store(keys, i, used_feature, input_key(batch.forest, used_feature, entry_value(batch.x, entry)));
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_trees(Team const& team, Scratch& scratch, Rows const rows, int margin,
                                             float (*sums)[Width]) const {
    PackedTrees const forest = batch.forest;
    Shape const layout = shape;
    int const begin = forest.groups[Width > 1 ? 0 : margin].begin, end = forest.groups[Width > 1 ? 0 : margin].end;
    int const sharers = Staged ? layout.sharers() : 1;
    for (int tree = begin; tree < end; tree += trees * sharers)
      for (int group = 0; group < rows.padded; group += Shape::rows) {
        auto const keys = [&, from = layout.keys_of(scratch.words, Staged ? rows.place + group : 0,
                                                    forest.used_features)](int i, std::uint32_t probe) {
          return Staged ? layout.load(from, i, probe) : batch.key(rows[group + i], probe / 2) + probe % 2;
        };
        if (sharers == 1) {
          walk_group(forest, tree, keys, [&](int first, Leaf const* leaves, auto const& own_keys) {
            add_leaves<Shape::rows_in_registers, trees, Width>(forest, leaves, margin, own_keys, sums + group + first);
          });
          continue;
        }
        // The sums must grow in the trees' order, so the first sharer adds the leaves of all.
        std::uint32_t* const passed = scratch.words + key_words() + team.rank();
        if (int const mine = tree + rows.sharer * trees; mine < end)
          walk_group(forest, mine, keys, [&](int, Leaf const* leaves, auto const&) {
            KERMES_UNROLL
            for (int j = 0; j < trees; ++j) passed[j * threads] = leaves[j].number;
          });
        team.barrier();
        for (int sharer = 0; rows.sharer == 0 && sharer < min(sharers, divide_up(end - tree, int(trees))); ++sharer) {
          Leaf leaves[trees];
          KERMES_UNROLL
          for (int j = 0; j < trees; ++j)
            leaves[j] = leaf_numbered(forest, int(passed[j * threads + sharer * layout.team_rows]));
          add_leaves<1, trees, Width>(forest, leaves, margin, keys, sums);
        }
        team.barrier();
      }
  }

  /// Calls use(first, leaves, their keys) for as many of a group's rows at a time as fit the registers.
  template <class Keys, class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void walk_group(PackedTrees const& forest, int tree, Keys const& keys,
                                                     Use const& use) {
    constexpr int at_once = Shape::rows_in_registers, levels = Staged ? Shape::vector_levels : 0;
    bool const has_top = levels > 0 && forest.full_depth >= levels;
    std::uint32_t below_top[Shape::rows];
    if (has_top) {
      FullNode const* const heap = heap_of(forest, tree);
      NativeIndex const root = root_of(tree);
      for_each_lane<Shape::rows>(
          [&](int i) { below_top[i] = std::uint32_t(root << levels) + descendant<levels>(heap, root, keys, i); });
    }
    KERMES_UNROLL
    for (int first = 0; first < Shape::rows; first += at_once) {
      auto const own_keys = [&](int i, std::uint32_t probe) { return keys(first + i, probe); };
      Leaf leaves[at_once * trees];
      if (has_top)
        walk_full<at_once, trees>(
            forest, tree, own_keys, levels, [&](int i) { return below_top[first + i]; }, leaves);
      else
        walk<at_once, trees>(forest, tree, own_keys, leaves);
      use(first, leaves, own_keys);
    }
  }
};

template <bool Staged, class Exec, class Shape>
void predict_in_shape(Exec const& exec, Batch const& batch, Shape shape) {
  auto const launch = [&](auto const& kernel) {
    for_each_team(exec, "kermes::predict", divide_up<std::int64_t>(batch.x.rows, shape.team_rows), kernel,
                  kernel.scratch_bytes());
  };
  if (batch.forest.leaf_stride == 1)
    launch(PredictRows<Shape, 1, Staged>{batch, shape});
  else
    launch(PredictRows<Shape, band_width, Staged>{batch, shape});
}

template <class Exec>
void predict_rows(Exec const& exec, Batch const& batch) {
  using Shape = WalkShapeFor<Exec>;
  if (Shape const shape = Shape::of(exec, batch.forest, batch.x.rows); shape.team_rows > 0)
    return predict_in_shape<true>(exec, batch, shape);
  predict_in_shape<false>(exec, batch, Shape::unstaged());
}

}  // namespace kermes::detail
