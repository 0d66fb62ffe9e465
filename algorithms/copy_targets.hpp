#pragma once

#include <kermes/inference/link.hpp>
#include <kermes/numerics/float_bits.hpp>
#include <kermes/targets.hpp>

#include "backend/atomics.hpp"
#include "read_matrix.hpp"

// Copies of the caller's per-row arrays in the forms that training uses. Findings are maxima that start at 0; a row
// is noted by its distance from the end, so that the first one wins.
namespace kermes::detail {

struct LabelFindings {
  std::int64_t bad_row, has_normal, underflows;
};

struct CopyLabels {
  Matrix y;
  Scaling const* scalings;
  float* labels;
  LabelFindings* findings;  // one a column

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < y.columns; ++k) {
      Scaling const& scaling = scalings[k];
      double const raw = dense_value(y, row, k), coded = scaling.is_identity() ? raw : encode(scaling, raw);
      float const label = labels[k * y.rows + row] = narrow(coded);
      if (!is_finite(raw)) continue;  // the objective knows whether that is allowed
      bool const has_no_log = scaling.transform == Transform::log && (raw - scaling.offset) / scaling.scale <= 0;
      if (has_no_log || !is_finite(label))
        raise_to(&findings[k].bad_row, y.rows - row);
      else if (::fabs(coded) >= 0x1p-126)
        raise_to(&findings[k].has_normal, 1);
      else if (double(label) != coded)
        raise_to(&findings[k].underflows, 1);
    }
  }
};

struct WeightFindings {
  std::int64_t bad_row, has_positive, row_unlike_its_group;
};

struct CopyWeights {
  Matrix given, groups;
  float* weights;
  WeightFindings* findings;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    float const weight = weights[row] = narrow(dense_value(given, row, 0));
    if (!is_finite(weight) || weight < 0) return raise_to(&findings->bad_row, given.rows - row);
    if (weight > 0) raise_to(&findings->has_positive, 1);
    if (groups.given() && row > 0 &&
        dense_value<std::int64_t>(groups, row, 0) == dense_value<std::int64_t>(groups, row - 1, 0) &&
        key_of(weight) != key_of(narrow(dense_value(given, row - 1, 0))))
      raise_to(&findings->row_unlike_its_group, given.rows - row);
  }
};

struct CopyIntegers {
  Matrix given;
  std::int64_t* values;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    values[row] = dense_value<std::int64_t>(given, row, 0);
  }
};

struct StartMargins {
  Matrix base;
  float const* intercepts;
  int count;
  std::int64_t rows;
  float* margins;
  std::int64_t* bad_row;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < count; ++k) {
      float const margin = margins[k * rows + row] = base.given() ? narrow(dense_value(base, row, k)) : intercepts[k];
      if (!is_finite(margin)) raise_to(bad_row, rows - row);
    }
  }
};

// An entry at a time: the optimiser of CUDA 13.0 does not finish a loop over the columns of both matrices.
struct CopyGradients {
  Matrix g, h;
  Gradient* gradients;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    std::int64_t const row = at % g.rows;
    int const k = int(at / g.rows);
    gradients[at] = {narrow(dense_value(g, row, k)), narrow(dense_value(h, row, k))};
  }
};

}  // namespace kermes::detail
