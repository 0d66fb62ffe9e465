#pragma once

#include <kermes/detail/inference/link.hpp>

#include "backend/largest.hpp"
#include "numerics/exact_sums.hpp"
#include "numerics/read_matrix.hpp"
#include "objectives/targets.hpp"

// Errors of some or all outputs, in doubles and in the user's units.
namespace kermes::detail {

enum class ErrorMeasure { rmse, mae, mape, max_error };

/// Predictions as (output, row): doubles, or else floats that may still need their scaling.
struct Predicted {
  double const* doubles = nullptr;
  float const* floats = nullptr;
  Scaling const* scalings = nullptr;
};

struct OutputError {
  Predicted predicted;
  Matrix labels;
  RowWeights weights;
  ErrorMeasure measure;
  int first_output, outputs;
  double unit = 1;

  /// Entry `at` counts the chosen outputs, then the rows.
  KOKKOS_INLINE_FUNCTION double error(std::int64_t at) const {
    std::int64_t const row = at / outputs;
    if (weights(row) == 0) return 0;
    int const k = first_output + int(at % outputs);
    std::int64_t const place = k * labels.rows + row;
    double const value =
        predicted.doubles ? predicted.doubles[place] : decode(predicted.scalings[k], predicted.floats[place]);
    double const label = dense_value(labels, row, k);
    if (measure != ErrorMeasure::mape) return magnitude(value - label);
    return label == 0 ? infinity() : magnitude(quiet_quotient(value - label, label));
  }

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t at) const { return bits_as<std::int64_t>(error(at)); }

  /// Sum 0 is of the weights, and sum 1 of the weighted losses.
  KOKKOS_INLINE_FUNCTION double operator()(int sum, std::int64_t at) const {
    double const loss = sum == 0 ? 1 : error(at) / unit;
    return weights(at / outputs) * (measure == ErrorMeasure::rmse ? loss * loss : loss);
  }
};

/// Collective.
template <class Exec>
double measure_errors(Exec const& exec, Communicator const& ranks, OutputError errors) {
  std::int64_t const count = errors.labels.rows * errors.outputs;
  errors.unit =
      bits_as<double>(combined(ranks, Combine::max, largest_of(exec, "kermes::largest_error", count, errors)));
  if (errors.measure == ErrorMeasure::max_error || !is_finite(errors.unit) || errors.unit == 0) return errors.unit;
  std::vector<double> const sums = ExactSums<Exec>(exec, ranks, 2)(exec, "kermes::sum_errors", count, errors);
  return errors.unit * (errors.measure == ErrorMeasure::rmse ? square_root(sums[1] / sums[0]) : sums[1] / sums[0]);
}

}  // namespace kermes::detail
