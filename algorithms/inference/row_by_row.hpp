#pragma once

#include <kermes/predictor.hpp>

#include "inference/batch.hpp"

// Batches that are no more than one call for each row.
namespace kermes::detail {

struct BatchRow {
  Batch const& batch;
  std::int64_t row;

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int column) const {
    return value_at(batch.x, row, column, batch.absent);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int first_column, double const* values, int count) const {
    batch.with_output(row, [&](auto const& out) {
      for (int i = 0; i < count; ++i) out(first_column + i) = batch.out.is_double ? values[i] : narrow(values[i]);
    });
  }
};

struct PredictSmooth {
  Batch batch;
  PackedSmooth model;
  bool as_margins;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    BatchRow const row{batch, at};
    double values[max_smooth_outputs];
    write_smooth(model, row, values, as_margins);
    row.write(0, values, model.output_count);
  }
};

struct BoundSmooth {
  Batch batch;
  PackedSmooth model;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    BatchRow const row{batch, at};
    double values[max_smooth_outputs], bounds[max_smooth_outputs];
    run_compiled(SmoothErrors{model, SmoothRow(model, row).raw, values, bounds});
    row.write(0, bounds, model.output_count);
  }
};

struct DifferentiateSmooth {
  Batch batch;
  PackedSmooth model;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    BatchRow const row{batch, at};
    SmoothRow const inputs(model, row);
    for (int k = 0; k < model.output_count; ++k) {
      double value, gradient[max_smooth_inputs];
      run_compiled(SmoothDerivatives{model, inputs.raw, k, k + 1, &value, gradient, nullptr});
      row.write(k * model.input_count, gradient, model.input_count);
    }
  }
};

/// The Jacobian of boosted trees is worked out whole, so a thread must have room for it.
struct DifferentiateTrees {
  static constexpr int max_values = 64, max_entries = 512;
  Batch batch;
  Predictor predictor;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    BatchRow const row{batch, at};
    double values[max_values], jacobian[max_entries];
    predictor.with_jacobian(row, values, jacobian);
    row.write(0, jacobian, predictor.values() * predictor.features());
  }
};

}  // namespace kermes::detail
