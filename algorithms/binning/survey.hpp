#pragma once

#include "objectives/targets.hpp"

#include "backend/atomics.hpp"
#include "binning/coded_matrix.hpp"

namespace kermes::detail {

/// A column's extremes, each kept as a maximum so that ranks can combine them at once. All start at 0.
struct Extremes {
  enum Rounding { exact, inexact, overflows };
  std::int64_t highest_key;
  std::int64_t lowest_key_inverted;
  std::int64_t rounding;  // the worst that float32 does to a value

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t lowest() const { return ~std::uint32_t(lowest_key_inverted); }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t highest() const { return std::uint32_t(highest_key); }
};

/// The first cells that cannot be trained on, each by its distance from the matrix's end.
struct BadCells {
  std::int64_t infinite, without_log;
};

/// Counts each column's values and finds its extremes, in the rows that have a weight.
struct SurveyRun {
  RowWeights weights;
  ArrayView<std::int64_t> present;
  ArrayView<Extremes> extremes;
  ArrayView<BadCells> bad;

  template <class Raw>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(CodedMatrix const& x, int column, std::int64_t first, std::int64_t end,
                                              Raw const& raw) const {
    std::uint32_t lowest = missing_key, highest = 0;
    std::int64_t count = 0, rounding = Extremes::exact;
    for (std::int64_t row = first; row < end; ++row) {
      auto const given = raw(row);
      if (is_nan(given) || weights(row) == 0) continue;
      auto const scaled = x.scaled(column, given);
      float const value = narrow(scaled);
      std::int64_t const from_end = (x.raw.rows - row) * x.columns() - column;
      if (!is_finite(scaled)) raise_to(&bad(0).infinite, from_end);
      if constexpr (sizeof scaled > sizeof value) {
        if (x.scalings && lacks_log(x.scalings[column], given)) raise_to(&bad(0).without_log, from_end);
        if (value != scaled)
          rounding = max<std::int64_t>(rounding, is_finite(value) ? Extremes::inexact : Extremes::overflows);
      }
      lowest = min(lowest, key_of(value));
      highest = max(highest, key_of(value));
      ++count;
    }
    if (count == 0) return;
    add_atomically(&present[column], count);
    raise_to(&extremes[column].highest_key, highest);
    raise_to(&extremes[column].lowest_key_inverted, ~lowest);
    if (rounding != Extremes::exact) raise_to(&extremes[column].rounding, rounding);
  }

  /// Zero has a place below all other logs, which keeps the order; negative values would all merge with it.
  KOKKOS_FORCEINLINE_FUNCTION static bool lacks_log(Scaling const& scaling, double raw) {
    return scaling.transform == Transform::log && (scaling.scale > 0 ? raw < scaling.offset : raw > scaling.offset);
  }
};

/// Notes the first row of a sparse matrix whose offsets fall or whose columns lie outside it.
struct CheckSparseRow {
  Matrix x;
  ArrayView<std::int64_t> rows_from_first_bad;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::int64_t const begin = first_entry(x, row), end = first_entry(x, row + 1);
    bool bad = begin < 0 || end < begin || end > first_entry(x, x.rows);
    for (std::int64_t entry = begin; !bad && entry < end; ++entry)
      bad = entry_column(x, entry) < 0 || entry_column(x, entry) >= x.columns;
    if (bad) raise_to(&rows_from_first_bad(0), x.rows - row);
  }
};

}  // namespace kermes::detail
