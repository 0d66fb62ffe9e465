#pragma once

#include "backend/shapes.hpp"
#include "inference/batch.hpp"
#include "inference/shap_program.hpp"

namespace kermes::detail {

/// The columns of a batch's output that explain one margin.
struct ShapOutput {
  Batch const& batch;
  ShapProgram const& program;
  int margin;

  KOKKOS_FORCEINLINE_FUNCTION int columns() const {
    int const side = batch.forest.features + 1;
    return program.interactions ? side * side : side;
  }

  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_columns(std::int64_t row, Use const& use) const {
    batch.with_output(row, [&](auto out) {
      out.first += std::int64_t(margin) * columns() * out.stride;
      use(out);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void start_row(std::int64_t row) const {
    double const expected = batch.start(row, margin) + program.means[margin];
    with_columns(row, [&](auto const& out) {
      for (int column = 0; column < columns() - 1; ++column) out(column) = 0;
      store(out(columns() - 1), expected);
    });
  }

  /// Adds a window's sums to `present` adjacent rows, which are rounded as one vector. `InFlight` columns are loaded
  /// before any is stored.
  template <int InFlight, int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void add(ShapWindow const& window, double const (*sums)[Rows], std::int64_t first_row,
                                       int present) const {
    std::int64_t const row_stride = batch.out.row_stride;
    with_columns(first_row, [&](auto const& out) {
      using Value = std::remove_reference_t<decltype(out(0))>;
      for (int sum = 0; sum < window.columns; sum += InFlight) {
        Value* places[InFlight];
        Value totals[InFlight][Rows];
        KERMES_UNROLL
        for (int k = 0; k < InFlight; ++k) {
          int const at = min(sum + k, window.columns - 1);
          places[k] = &out(program.columns[window.first_column + at]);
          KERMES_UNROLL
          for (int i = 0; i < Rows; ++i) totals[k][i] = places[k][(i < present ? i : 0) * row_stride];
          for_each_lane<Rows>([&](int i) { store(totals[k][i], totals[k][i] + sums[at][i]); });
        }
        KERMES_UNROLL
        for (int k = 0; k < InFlight; ++k)
          for (int i = 0; i < (Rows == 1 ? 1 : present); ++i) places[k][i * row_stride] = totals[k][i];
      }
    });
  }

  /// So far the diagonal holds the SHAP values, and the pairs lie above it.
  KOKKOS_FORCEINLINE_FUNCTION void finish_matrix(std::int64_t row) const {
    int const features = batch.forest.features, side = features + 1;
    with_columns(row, [&](auto const& out) {
      for (int i = 0; i < features; ++i) {
        double own = out(i * side + i);
        for (int j = 0; j < i; ++j) own -= out(i * side + j) = out(j * side + i);
        for (int j = i + 1; j < features; ++j) own -= out(i * side + j);
        store(out(i * side + i), own);
      }
    });
  }
};

}  // namespace kermes::detail
