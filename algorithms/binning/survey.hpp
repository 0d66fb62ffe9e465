#pragma once

#include "backend/atomics.hpp"
#include "binning/coded_matrix.hpp"

namespace kermes::detail {

/// A column's extremes, each kept as a maximum so that ranks can combine them at once. All start at 0.
struct Extremes {
  std::int64_t highest_key;
  std::int64_t lowest_key_inverted;
  std::int64_t underflows;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t lowest() const { return ~std::uint32_t(lowest_key_inverted); }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t highest() const { return std::uint32_t(highest_key); }
};

/// Counts each column's values, finds its extremes, and notes the first entry that is not finite as a float.
struct SurveyRun {
  std::int64_t* present;
  Extremes* extremes;
  std::int64_t* cells_from_first_bad;

  template <class Raw>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(CodedMatrix const& x, int column, std::int64_t first, std::int64_t end,
                                              Raw const& raw) const {
    std::uint32_t lowest = missing_key, highest = 0;
    std::int64_t count = 0;
    for (std::int64_t row = first; row < end; ++row) {
      auto const given = raw(row);
      if (is_nan(given)) continue;
      auto const scaled = x.scaled(column, given);
      float const value = narrow(scaled);
      if (!is_finite(value)) {
        raise_to(cells_from_first_bad, (x.raw.rows - row) * x.raw.columns - column);
        continue;
      }
      if (sizeof scaled > sizeof value && ::fabs(scaled) < 0x1p-126 && value != scaled)
        raise_to(&extremes[column].underflows, 1);
      lowest = least(lowest, key_of(value));
      highest = greatest(highest, key_of(value));
      ++count;
    }
    if (count == 0) return;
    add_atomically(&present[column], count);
    raise_to(&extremes[column].highest_key, highest);
    raise_to(&extremes[column].lowest_key_inverted, ~lowest);
  }
};

/// Notes the first row of a sparse matrix whose offsets fall or whose columns lie outside it.
struct CheckSparseRow {
  Matrix x;
  std::int64_t* rows_from_first_bad;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::int64_t const begin = first_entry(x, row), end = first_entry(x, row + 1);
    bool bad = begin < 0 || end < begin || end > first_entry(x, x.rows);
    for (std::int64_t entry = begin; !bad && entry < end; ++entry)
      bad = entry_column(x, entry) < 0 || entry_column(x, entry) >= x.columns;
    if (bad) raise_to(rows_from_first_bad, x.rows - row);
  }
};

}  // namespace kermes::detail
