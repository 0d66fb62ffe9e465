#pragma once

#include <kermes/validity_check.hpp>

#include "numerics/read_matrix.hpp"

namespace kermes::detail {

struct MatrixRow {
  Matrix const& x;
  std::int64_t row;

  KOKKOS_INLINE_FUNCTION double operator[](int feature) const { return value_at(x, row, feature, not_a_number()); }
};

/// Writes whether each row is accepted, and its score.
struct CheckRows {
  ValidityCheck check;
  Matrix x;
  Output out;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    float const score = check.score(MatrixRow{x, row});
    for (int column = 0; column < 2; ++column) {
      float const value = column == 0 ? float(score <= check.threshold()) : score;
      std::int64_t const at = row * out.row_stride + column * out.column_stride;
      if (out.is_double)
        static_cast<double*>(out.values)[at] = value;
      else
        static_cast<float*>(out.values)[at] = value;
    }
  }
};

}  // namespace kermes::detail
