// A pure Fortran procedure may call a function only if that changes nothing, and compilers rely on it. So the calls on
// one row have these forms without a result.
#include <kermes/kermes.h>

extern "C" {

/// It has the form of the next, so that Fortran can call both by one name.
void kermes_fortran_predict_float(kermes_model const* model, float const* row, int64_t stride, float* values,
                                  float* /*jacobian*/, float* /*hessians*/, float* /*bounds*/) {
  kermes_predict_row_float(model, row, stride, values);
}

/// What is not wanted is NULL. Fortran has checked the rest.
void kermes_fortran_predict(kermes_model const* model, double const* row, int64_t stride, double* values,
                            double* jacobian, double* hessians, double* bounds) {
  if (bounds) kermes_predict_row_error(model, row, stride, values, bounds);
  if (hessians)
    kermes_predict_row_hessian(model, row, stride, values, jacobian, hessians);
  else if (jacobian)
    kermes_predict_row_jacobian(model, row, stride, values, jacobian);
  else if (!bounds)
    kermes_predict_row(model, row, stride, values);
}

void kermes_fortran_invert(kermes_model const* model, double const* row, int64_t stride, int feature, int output,
                           double target, double low, double high, double* found) {
  kermes_invert_row(model, row, stride, feature, output, target, low, high, found);
}

void kermes_fortran_check(kermes_model const* model, double const* row, int64_t stride, int* is_accepted,
                          double* score) {
  kermes_check_row(model, row, stride, is_accepted, score);
}

void kermes_fortran_try(kermes_surrogate const* surrogate, int64_t id, double const* row, int64_t stride,
                        double* values, int* is_hit) {
  *is_hit = kermes_surrogate_predict(surrogate, id, row, stride, values);
}

void kermes_fortran_offer(kermes_surrogate const* surrogate, int64_t id, double const* row, int64_t stride,
                          double const* values, int* status) {
  *status = kermes_surrogate_offer(surrogate, id, row, stride, values);
}

void kermes_fortran_sample(kermes_buffer const* buffer, int64_t id, double const* row, int64_t stride,
                           double const* labels, int* status) {
  *status = kermes_buffer_offer(buffer, id, row, stride, labels);
}
}
