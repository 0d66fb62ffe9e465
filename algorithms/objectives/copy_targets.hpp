#pragma once

#include <kermes/detail/inference/link.hpp>
#include <kermes/detail/numerics/float_bits.hpp>

#include "backend/atomics.hpp"
#include "backend/views.hpp"
#include "numerics/read_matrix.hpp"
#include "objectives/targets.hpp"

// Copies of the caller's per-row arrays in the forms that training uses. Findings are maxima that start at 0; a row
// is noted by its distance from the end, so that the first one wins.
namespace kermes::detail {

struct LabelFindings {
  std::int64_t bad_row, has_normal, underflows;
};

struct CopyLabels {
  Matrix y;
  RowWeights weights;
  ArrayView<Scaling const> scalings;
  TableView<float> labels;
  ArrayView<LabelFindings> findings;  // one a column

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < y.columns; ++k) {
      Scaling const& scaling = scalings[k];
      if (weights(row) == 0) {
        labels(k, row) = 1;  // whatever the row holds: every objective takes this
        continue;
      }
      double const raw = dense_value(y, row, k), coded = scaling.is_identity() ? raw : encode(scaling, raw);
      float const label = labels(k, row) = narrow(coded);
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

/// The extremes of a column of labels, as wide keys, and whether float32 changes any of them.
struct LabelRange {
  std::int64_t highest, lowest_inverted, is_inexact;
};

struct FindLabelRanges {
  Matrix y;
  RowWeights weights;
  ArrayView<LabelRange> ranges;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; weights(row) > 0 && k < y.columns; ++k) {
      double const label = dense_value(y, row, k);
      if (!is_finite(label)) continue;
      raise_to(&ranges[k].highest, std::int64_t(wide_key_of(label)));
      raise_to(&ranges[k].lowest_inverted, std::int64_t(~wide_key_of(label)));
      if (narrow(label) != label) raise_to(&ranges[k].is_inexact, 1);
    }
  }
};

struct WeightFindings {
  std::int64_t bad_row, row_unlike_its_group;
};

struct CopyWeights {
  Matrix given, groups;
  ArrayView<float> weights;
  ArrayView<WeightFindings> findings;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    float const weight = weights[row] = narrow(dense_value(given, row, 0));
    if (!is_finite(weight) || weight < 0) return raise_to(&findings(0).bad_row, given.rows - row);
    if (groups.given() && row > 0 &&
        dense_value<std::int64_t>(groups, row, 0) == dense_value<std::int64_t>(groups, row - 1, 0) &&
        key_of(weight) != key_of(narrow(dense_value(given, row - 1, 0))))
      raise_to(&findings(0).row_unlike_its_group, given.rows - row);
  }
};

/// Sum 0 is that of the weights, and sum 1 counts those above 0.
struct WeightTerm {
  RowWeights weights;

  KOKKOS_INLINE_FUNCTION double operator()(int sum, std::int64_t row) const {
    return sum == 0 ? weights(row) : float(weights(row) > 0);
  }
};

struct FlagWeighted {
  RowWeights weights;
  ArrayView<std::int64_t> flags;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const { flags[row] = weights(row) > 0; }
};

/// Gives the rows the identities that they would have without those of weight 0, which get negative ones.
struct NumberWeighted {
  RowWeights weights;
  std::int64_t first_row, first_weighted;
  ArrayView<std::int64_t> ids;  // each the count of weighted rows before it on this rank

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    ids[row] = weights(row) > 0 ? first_weighted + ids[row] : ~(first_row + row);
  }
};

struct CopyIntegers {
  Matrix given;
  ArrayView<std::int64_t> values;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    values[row] = dense_value<std::int64_t>(given, row, 0);
  }
};

struct StartMargins {
  Matrix base;
  RowWeights weights;
  ArrayView<float const> intercepts;
  TableView<float> margins;
  ArrayView<std::int64_t> bad_row;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < int(margins.extent(0)); ++k) {
      float const margin = margins(k, row) = base.given() ? narrow(dense_value(base, row, k)) : intercepts[k];
      if (is_finite(margin)) continue;
      margins(k, row) = intercepts[k];
      if (weights(row) > 0) raise_to(&bad_row(0), std::int64_t(margins.extent(1)) - row);
    }
  }
};

// An entry at a time: the optimiser of CUDA 13.0 does not finish a loop over the columns of both matrices.
struct CopyGradients {
  Matrix g, h;
  TableView<Gradient> gradients;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    std::int64_t const row = at % g.rows;
    int const k = int(at / g.rows);
    gradients(k, row) = {narrow(dense_value(g, row, k)), narrow(dense_value(h, row, k))};
  }
};

}  // namespace kermes::detail
