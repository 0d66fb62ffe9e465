#include <kermes/forest.hpp>

#include "collectives/combine.hpp"
#include "inference/gather_columns.hpp"
#include "inference/predict_rows.hpp"
#include "prediction/forest_storage.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
void check_shapes(ForestStorage<Exec> const& forest, Matrix const& x, std::int64_t x_columns, Output const& out,
                  std::int64_t out_columns, Matrix const& base) {
  // A sparse matrix may end before the model's last features, which are then absent.
  if (x.form == Matrix::Form::sparse ? x_columns > forest.trees.features : x_columns != forest.trees.features)
    fail("x has ", x_columns, " columns, but the model has ", forest.trees.features, " features");
  if (out.rows != x.rows || out.columns != out_columns)
    fail("out is ", out.rows, " by ", out.columns, ", but this prediction is ", x.rows, " by ", out_columns);
  if (base.given() &&
      (base.form != Matrix::Form::strided || base.rows != x.rows || base.columns != forest.trees.margins))
    fail("base_margins is ", base.rows, " by ", base.columns, ", but must be one dense array of ", x.rows, " by ",
         forest.trees.margins);
}

template <class Exec>
void run(Exec const& exec, ForestStorage<Exec> const& forest, Batch batch, Kind kind) {
  if (kind == Kind::shap || kind == Kind::interactions) return explain(exec, forest, batch, kind);
  if (kind == Kind::leaf)
    return for_each(exec, "kermes::find_leaves", batch.x.rows,
                    FindLeaves{batch, forest.packed_tree, forest.node_of_leaf});
  if (kind == Kind::margin) {
    batch.forest.link = Link::identity;
    batch.forest.output_scalings = nullptr;
  }
  predict_rows(exec, batch);
}

/// The ranks pool the features that the trees use, a block of rows at a time, and each predicts the block.
template <class Exec>
void run_on_split_columns(Exec const& exec, ForestStorage<Exec> const& forest, Batch const& whole, Kind kind,
                          Communicator const& ranks) {
  constexpr std::int64_t block_values = 1 << 22;
  int const used_features = whole.forest.used_features;
  std::int64_t const block_rows = std::max<std::int64_t>(1, block_values / std::max(used_features, 1));
  auto const values =
      make_array<double>(exec, "kermes::pooled_columns", std::min(block_rows, whole.x.rows) * used_features);
  auto const first_column = int(sum_over_lower_ranks(ranks, {whole.x.columns})[0]);
  std::vector<Input> inputs = forest.inputs;
  for (int used_feature = 0; used_feature < used_features; ++used_feature) inputs[used_feature].column = used_feature;
  auto const pooled_inputs = to_device(exec, "kermes::pooled_inputs", inputs);
  DeviceCombiner<Exec> combine(ranks);
  for (std::int64_t first = 0; first < whole.x.rows; first += block_rows) {
    std::int64_t const rows = std::min(block_rows, whole.x.rows - first);
    for_each(exec, "kermes::gather_columns", rows * used_features, GatherColumns{whole, first, first_column, values});
    combine(exec, Combine::sum, reinterpret_cast<std::int64_t*>(values.data()), rows * used_features);
    Batch block = whole.from_row(first);
    block.forest.inputs = pooled_inputs.data();
    block.x = strided_matrix(values.data(), rows, used_features, used_features, 1);
    run(exec, forest, block, kind);
  }
  wait_for(exec);
}

template <class Exec>
void predict_with(Exec const& exec, ForestStorage<Exec> const& forest, Matrix const& x, Output const& out,
                  std::int64_t out_columns, PredictOptions const& options) {
  Region const region("kermes::predict");
  Communicator const ranks = options.communicator.over_columns();
  Matrix const& base = options.base_margins;
  std::int64_t const columns = combined(ranks, Combine::sum, x.columns), rows = combined(ranks, Combine::max, x.rows);
  auto const check = [&] {
    if (x.rows != rows)
      fail("with columns split, all ranks hold all rows, but one has ", x.rows, " and another ", rows);
    check_shapes(forest, x, columns, out, out_columns, base);
  };
  ranks.together(std::cref(check));
  double const absent = forest.absent_is_zero ? 0 : not_a_number();
  Batch const batch{forest.trees, x, absent, out, base.values, base.type, base.row_stride, base.column_stride};
  if (forest.smooth.input_count > 0 || options.kind == Kind::jacobian || options.kind == Kind::error) {
    if (ranks.size() > 1) fail("smooth models, Jacobians and error bounds do not support columns split over ranks");
    return predict_row_by_row(exec, forest, batch, options.kind);
  }
  if (ranks.size() == 1) return run(exec, forest, batch, options.kind);
  run_on_split_columns(exec, forest, batch, options.kind, ranks);
}

}  // namespace

template <class Exec>
void predict_matrix(Exec const& exec, Forest<Exec> const& forest, Matrix const& x, Output const& out,
                    PredictOptions const& options) {
  predict_with(exec, Access::storage(forest), x, out, forest.columns(options.kind), options);
}

template <class Exec>
void add_to_margins(Exec const& exec, ForestStorage<Exec> const& forest, Matrix const& x, Communicator const& ranks,
                    float* margins, std::int64_t stride) {
  int const count = forest.trees.margins;
  PredictOptions const options{Kind::margin, strided_matrix(margins, x.rows, count, 1, stride), ranks};
  predict_with(exec, forest, x, Output(margins, x.rows, count, 1, stride), count, options);
}

#define KERMES_INSTANTIATE(Exec)                                                                                       \
  template void predict_matrix(Exec const&, Forest<Exec> const&, Matrix const&, Output const&, PredictOptions const&); \
  template void add_to_margins(Exec const&, ForestStorage<Exec> const&, Matrix const&, Communicator const&, float*,    \
                               std::int64_t);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
