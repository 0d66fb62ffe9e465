#include "inference/row_by_row.hpp"

#include <kermes/detail/access.hpp>

#include "prediction/forest_storage.hpp"

namespace kermes::detail {

template <class Exec>
void predict_row_by_row(Exec const& exec, ForestStorage<Exec> const& forest, Batch const& batch, Kind kind) {
  PackedSmooth const& smooth = forest.smooth;
  std::int64_t const rows = batch.x.rows;
  if (smooth.input_count == 0) {
    if (kind == Kind::error) fail("only a smooth model has error bounds; train with booster=smooth");
    if (batch.base_values) fail("a Jacobian takes no base margins");
    if (forest.trees.margins > DifferentiateTrees::max_values || batch.out.columns > DifferentiateTrees::max_entries)
      fail("a batch takes Jacobians of boosted trees with up to ", +DifferentiateTrees::max_values, " outputs and ",
           +DifferentiateTrees::max_entries, " entries, not ", batch.out.columns, "; call Predictor::with_jacobian");
    return for_each(exec, "kermes::differentiate_trees", rows,
                    DifferentiateTrees{batch, Access::make<Predictor>(forest.trees, smooth)});
  }
  if (batch.base_values) fail("a smooth model takes no base margins");
  if (kind == Kind::leaf) fail("a smooth model blends its leaves, so a row has no one leaf");
  if (kind == Kind::shap || kind == Kind::interactions)
    fail("a smooth model has no SHAP values; its Jacobian tells how much each feature matters");
  if (kind == Kind::error) return for_each(exec, "kermes::bound_smooth", rows, BoundSmooth{batch, smooth});
  if (kind == Kind::jacobian)
    return for_each(exec, "kermes::differentiate_smooth", rows, DifferentiateSmooth{batch, smooth});
  for_each(exec, "kermes::predict_smooth", rows, PredictSmooth{batch, smooth, kind == Kind::margin});
}

#define KERMES_INSTANTIATE(Exec) \
  template void predict_row_by_row(Exec const&, ForestStorage<Exec> const&, Batch const&, Kind);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
