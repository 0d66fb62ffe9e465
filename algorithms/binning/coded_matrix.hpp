#pragma once

#include <kermes/backend/launch.hpp>
#include <kermes/inference/link.hpp>
#include <kermes/numerics/float_bits.hpp>

#include "read_matrix.hpp"

namespace kermes::detail {

/// The caller's features as the trees see them: scaled in double, then rounded to float.
struct CodedMatrix {
  Matrix raw;
  Scaling const* scalings = nullptr;  // one a column, or null if none is scaled

  KOKKOS_FORCEINLINE_FUNCTION double scaled(int column, double value) const {
    return scalings && !scalings[column].is_identity() ? encode(scalings[column], value) : value;
  }
  KOKKOS_FORCEINLINE_FUNCTION float coded(int column, double value) const { return narrow(scaled(column, value)); }

  /// Whether the entries are already what the trees see. Only then are they read as floats.
  KOKKOS_FORCEINLINE_FUNCTION bool is_plain() const {
    return raw.form == Matrix::Form::strided && raw.type == Number::float32 && !scalings;
  }
  KOKKOS_FORCEINLINE_FUNCTION float scaled(int, float value) const { return value; }
  KOKKOS_FORCEINLINE_FUNCTION float coded(int, float value) const { return value; }

  /// Calls use(read), where read(row) gives a dense column's raw value.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_column(int column, Use const& use) const {
    if (!is_plain()) return use([&](std::int64_t row) { return dense_value(raw, row, column); });
    float const* const values = static_cast<float const*>(raw.values) + column * raw.column_stride;
    use([values, stride = raw.row_stride](std::int64_t row) { return values[row * stride]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION float at(std::int64_t row, int column) const {
    return coded(column, value_at(raw, row, column, not_a_number()));
  }
};

struct ColumnRange {
  int begin, end;
};

template <class Visit>
struct VisitRuns {
  static constexpr int dense_run = 128;
  CodedMatrix x;
  ColumnRange columns;
  Visit visit;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    if (x.raw.form == Matrix::Form::sparse) {
      for (std::int64_t entry = first_entry(x.raw, item), end = first_entry(x.raw, item + 1); entry < end; ++entry)
        if (auto const column = int(entry_column(x.raw, entry)); column >= columns.begin && column < columns.end)
          visit(x, column, item, item + 1, [&](std::int64_t) { return entry_value(x.raw, entry); });
      return;
    }
    int const width = columns.end - columns.begin, column = columns.begin + int(item % width);
    std::int64_t const first = item / width * dense_run;
    x.with_column(column, [&](auto const& raw) { visit(x, column, first, least(first + dense_run, x.raw.rows), raw); });
  }
};

/// Covers the stored entries with runs of adjacent rows in one column, calling visit(x, column, first row, end row,
/// raw) for each, where raw(row) is the caller's value.
template <class Exec, class Visit>
void for_each_run(Exec const& exec, char const* label, CodedMatrix const& x, ColumnRange columns, Visit const& visit) {
  std::int64_t const dense_runs =
      divide_up<std::int64_t>(x.raw.rows, VisitRuns<Visit>::dense_run) * (columns.end - columns.begin);
  for_each(exec, label, x.raw.form == Matrix::Form::sparse ? x.raw.rows : dense_runs,
           VisitRuns<Visit>{x, columns, visit});
}

}  // namespace kermes::detail
