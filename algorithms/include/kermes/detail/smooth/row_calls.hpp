#pragma once

#include <kermes/detail/backend/out_of_line.hpp>
#include <kermes/detail/numerics/missing_markers.hpp>
#include <kermes/detail/smooth/derivatives.hpp>
#include <kermes/detail/smooth/error_bound.hpp>
#include <kermes/detail/smooth/inverse.hpp>

// What can be asked of a smooth model for one row. A missing input or an unknown category gives NaN, with no bound.
namespace kermes::detail {

/// The caller's row, in the order of the inputs.
struct SmoothRow {
  double raw[max_smooth_inputs];

  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION SmoothRow(PackedSmooth const& model, Row const& row) {
    MissingMarkers const unmarked{model.marker_count, model.markers};
    for (int j = 0; j < model.input_count; ++j) raw[j] = unmarked(j, double(row[model.inputs[j].column]));
  }
};

struct SmoothValues {
  PackedSmooth const& model;
  double const* raw;
  double* values;
  bool as_margins;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    double x[max_smooth_inputs];
    if (!encode_inputs(model, raw, x)) {
      for (int k = 0; k < model.output_count; ++k) values[k] = double(not_a_number());
      return;
    }
    sum_smooth_trees<Lanes>(model, x, 0, model.output_count, values);
    for (int k = 0; !as_margins && k < model.output_count; ++k) values[k] = output_value(model.outputs[k], values[k]);
  }
};

/// The values of a model that is one plane, with the same bits. Most rows find their only leaf in the grid and then
/// meet no loop, like a row that is looked up in a table.
struct PlaneValues {
  double first_raw;
  PackedSmooth const& model;  // between the two, or a host loads them as one and so waits for both stores to retire
  double second_raw;
  double* values;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    if (from_one_leaf<Lanes>()) return;
    double const raw[2] = {first_raw, second_raw};
    run_compiled(SmoothValues{model, raw, values, false});
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION bool from_one_leaf() const {
    if (is_nan(first_raw) || is_nan(second_raw)) return false;
    PackedSmoothTree const& tree = model.trees[0];
    double const x = model.inputs[0].is_scaled ? encode(model.inputs[0].scaling, first_raw) : first_raw;
    double const y = model.inputs[1].is_scaled ? encode(model.inputs[1].scaling, second_raw) : second_raw;
    if (x < tree.grid_origin[0] || x > tree.grid_end[0] || y < tree.grid_origin[1] || y > tree.grid_end[1])
      return false;
    std::int64_t const leaf = model.cells[grid_cell(tree, x, y)];
    LeafAxis const a = model.axes[2 * leaf], b = model.axes[2 * leaf + 1];
    if (x <= a.core_low || x >= a.core_high || y <= b.core_low || y >= b.core_high) return false;
    double const u = coordinate(a, x), v = coordinate(b, y);
    double const* coefficients = model.coefficients + leaf * tree.plane_stride;
    for (int k = 0; k < model.output_count; ++k, coefficients += plane_terms(tree.plane_degree))
      values[k] = output_value(model.outputs[k], plane_value<Lanes>(tree.plane_degree, coefficients, u, v));
    return true;
  }
};

template <class Row>
KOKKOS_FORCEINLINE_FUNCTION void smooth_values(PackedSmooth const& model, Row const& row, double* values) {
  if (model.is_one_plane)
    run_compiled(PlaneValues{double(row[model.inputs[0].column]), model, double(row[model.inputs[1].column]), values});
  else
    run_compiled(SmoothValues{model, SmoothRow(model, row).raw, values, false});
}

/// Writes the values, or the margins, as floats or doubles.
template <class Row, class T>
KOKKOS_FORCEINLINE_FUNCTION void write_smooth(PackedSmooth const& model, Row const& row, T* out, bool as_margins) {
  if constexpr (std::is_same_v<T, double>) {
    if (!as_margins) return smooth_values(model, row, out);
    run_compiled(SmoothValues{model, SmoothRow(model, row).raw, out, true});
  } else {
    double values[max_smooth_outputs];
    write_smooth(model, row, values, as_margins);
    for (int k = 0; k < model.output_count; ++k) out[k] = narrow(values[k]);
  }
}

/// The outputs from `begin` up to `end`, with their gradients and, unless null, their Hessians.
struct SmoothDerivatives {
  PackedSmooth const& model;
  double const* raw;
  int begin, end;
  double *values, *jacobian, *hessians;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    int const count = end - begin, n = model.input_count;
    double x[max_smooth_inputs];
    if (!encode_inputs(model, raw, x)) {
      for (int i = 0; i < count; ++i) values[i] = double(not_a_number());
      for (int i = 0; i < count * n; ++i) jacobian[i] = double(not_a_number());
      for (int i = 0; hessians && i < count * n * n; ++i) hessians[i] = double(not_a_number());
      return;
    }
    for (int k = 0; k < count; ++k)
      values[k] =
          differentiate<Lanes>(raw, x, begin + k, {model, jacobian + k * n, hessians ? hessians + k * n * n : nullptr});
  }
};

struct SmoothErrors {
  PackedSmooth const& model;
  double const* raw;
  double *values, *bounds;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    double x[max_smooth_inputs];
    bool const is_known = encode_inputs(model, raw, x), is_bounded = is_known && bound_margins<Lanes>(model, x, bounds);
    if (is_known) sum_smooth_trees<Lanes>(model, x, 0, model.output_count, values);
    for (int k = 0; k < model.output_count; ++k) {
      double const value = is_known ? output_value(model.outputs[k], values[k]) : double(not_a_number());
      bounds[k] = is_bounded ? bound_output(model.outputs[k], values[k], value, bounds[k]) : double(infinity());
      values[k] = value;
    }
  }
};

/// The value of the caller's `column`, from `low` to `high`, at which an output is `target`. The row's own is the
/// guess.
KOKKOS_INLINE_FUNCTION double invert_smooth(PackedSmooth const& model, double* raw, int column, int output,
                                            double target, double low, double high) {
  int axis = 0;
  while (axis < model.axis_count && model.inputs[axis].column != column) ++axis;
  if (axis == model.axis_count || output < 0 || output >= model.output_count || !is_finite(target) || !is_finite(low) ||
      !is_finite(high) || low > high)
    return double(not_a_number());
  auto const miss = [&](double x) {
    double value, gradient[max_smooth_inputs];
    raw[axis] = x;
    run_compiled(SmoothDerivatives{model, raw, output, output + 1, &value, gradient, nullptr});
    return Jet{value - target, gradient[column], 0};
  };
  return find_root(miss, low, high, raw[axis]);
}

}  // namespace kermes::detail
