// The calls on one row of a model.
#include "c/model.hpp"

using kermes::detail::failed;
using kermes::detail::StridedRow;

namespace {

using Row = StridedRow<double>;

template <class T>
kermes_status predict_row(kermes_model const* model, T const* row, std::int64_t stride, T* values) {
  if (!model || !row || !values) return failed("the argument model, row or values is NULL");
  model->row(StridedRow<T>{row, stride}, values);
  return KERMES_OK;
}

}  // namespace

kermes_status kermes_predict_row(kermes_model const* model, double const* row, int64_t stride, double* values) {
  return predict_row(model, row, stride, values);
}

kermes_status kermes_predict_row_float(kermes_model const* model, float const* row, int64_t stride, float* values) {
  return predict_row(model, row, stride, values);
}

kermes_status kermes_predict_row_jacobian(kermes_model const* model, double const* row, int64_t stride, double* values,
                                          double* jacobian) {
  if (!model || !row || !values || !jacobian) return failed("the argument model, row, values or jacobian is NULL");
  model->row.with_jacobian(Row{row, stride}, values, jacobian);
  return KERMES_OK;
}

kermes_status kermes_predict_row_hessian(kermes_model const* model, double const* row, int64_t stride, double* values,
                                         double* jacobian, double* hessians) {
  if (!model || !row || !values || !jacobian || !hessians)
    return failed("the argument model, row, values, jacobian or hessians is NULL");
  if (!model->row.is_smooth()) return failed("only a smooth model has second derivatives; train with booster=smooth");
  model->row.with_hessian(Row{row, stride}, values, jacobian, hessians);
  return KERMES_OK;
}

kermes_status kermes_predict_row_error(kermes_model const* model, double const* row, int64_t stride, double* values,
                                       double* bounds) {
  if (!model || !row || !values || !bounds) return failed("the argument model, row, values or bounds is NULL");
  if (!model->row.is_smooth()) return failed("only a smooth model has error bounds; train with booster=smooth");
  model->row.with_error(Row{row, stride}, values, bounds);
  return KERMES_OK;
}

kermes_status kermes_invert_row(kermes_model const* model, double const* row, int64_t stride, int feature, int output,
                                double target, double low, double high, double* found) {
  if (!model || !row || !found) return failed("the argument model, row or found is NULL");
  if (!model->row.is_smooth()) return failed("only a smooth model has an inverse; train with booster=smooth");
  if (feature < 0 || feature >= model->row.features() || output < 0 || output >= model->row.values())
    return failed("the feature or the output to invert is not one of the model's");
  *found = model->row.invert(Row{row, stride}, feature, target, low, high, output);
  return KERMES_OK;
}

kermes_status kermes_check_row(kermes_model const* model, double const* row, int64_t stride, int* is_accepted,
                               double* score) {
  if (!model || !row || !is_accepted) return failed("the argument model, row or is_accepted is NULL");
  if (!model->validity) return failed("the model has no validity check; make one with kermes_fit_validity");
  float const found = model->check.score(Row{row, stride});
  *is_accepted = found <= model->check.threshold();
  if (score) *score = found;
  return KERMES_OK;
}
