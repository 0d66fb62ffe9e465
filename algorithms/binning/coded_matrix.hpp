#pragma once

#include <kermes/detail/inference/link.hpp>
#include <kermes/detail/numerics/missing_markers.hpp>

#include "backend/launch.hpp"
#include "numerics/read_matrix.hpp"

namespace kermes::detail {

/// The caller's features as the trees see them: scaled in double and then, unless they are doubles, rounded to float.
/// Its columns are the features or, of a sparse matrix with more features than entries, just those that occur.
struct CodedMatrix {
  Matrix raw;
  Scaling const* scalings = nullptr;      // one a column, or null if none is scaled
  std::uint8_t const* doubles = nullptr;  // a flag for each column, or null if none is a double
  MissingMarkers unmarked = {};
  std::int32_t const* occurring = nullptr;  // the feature of each column, ascending; null if they are the same
  int occurring_count = 0;

  KOKKOS_FORCEINLINE_FUNCTION int columns() const { return occurring ? occurring_count : raw.columns; }
  KOKKOS_FORCEINLINE_FUNCTION int feature_of(int column) const { return occurring ? occurring[column] : column; }
  KOKKOS_FORCEINLINE_FUNCTION int column_of(std::int64_t feature) const {
    if (!occurring) return int(feature);
    return partition_point(0, occurring_count, [&](int column) { return occurring[column] < feature; });
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_double(int column) const { return doubles && doubles[column]; }

  KOKKOS_FORCEINLINE_FUNCTION double scaled(int column, double value) const {
    return scalings && !scalings[column].is_identity() ? encode(scalings[column], value) : value;
  }
  KOKKOS_FORCEINLINE_FUNCTION double coded(int column, double value) const {
    double const exact = scaled(column, value);
    return is_double(column) ? exact : narrow(exact);
  }

  /// Whether the entries are already what the trees see. Only then are they read as floats.
  KOKKOS_FORCEINLINE_FUNCTION bool is_plain() const {
    return raw.form == Matrix::Form::strided && raw.type == Number::float32 && !scalings && unmarked.count == 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION float scaled(int, float value) const { return value; }
  KOKKOS_FORCEINLINE_FUNCTION float coded(int, float value) const { return value; }

  /// Calls use(read), where read(row) gives a dense column's unmarked value.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_column(int column, Use const& use) const {
    if (!is_plain()) return use([&](std::int64_t row) { return unmarked(column, dense_value(raw, row, column)); });
    float const* const values = static_cast<float const*>(raw.values) + column * raw.column_stride;
    use([values, stride = raw.row_stride](std::int64_t row) { return values[row * stride]; });
  }

  /// A sparse entry's unmarked value.
  KOKKOS_FORCEINLINE_FUNCTION double stored(std::int64_t entry) const {
    return unmarked(int(entry_column(raw, entry)), entry_value(raw, entry));
  }

  KOKKOS_FORCEINLINE_FUNCTION double at(std::int64_t row, int feature) const {
    double const value = unmarked(feature, value_at(raw, row, feature, not_a_number()));
    return is_nan(value) ? value : coded(column_of(feature), value);
  }
  KOKKOS_FORCEINLINE_FUNCTION float plain(std::int64_t row, int feature) const {
    return static_cast<float const*>(raw.values)[row * raw.row_stride + feature * raw.column_stride];
  }

  /// Calls use(value), where value(feature) is that of `at`.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_row(std::int64_t row, Use const& use) const {
    if (is_plain()) return use([&](int feature) { return double(plain(row, feature)); });
    use([&](int feature) { return at(row, feature); });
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
        if (int const column = x.column_of(entry_column(x.raw, entry)); column >= columns.begin && column < columns.end)
          visit(x, column, item, item + 1, [&](std::int64_t) { return x.stored(entry); });
      return;
    }
    int const width = columns.end - columns.begin, column = columns.begin + int(item % width);
    std::int64_t const first = item / width * dense_run;
    x.with_column(column, [&](auto const& raw) { visit(x, column, first, min(first + dense_run, x.raw.rows), raw); });
  }
};

/// Covers the stored entries with runs of adjacent rows in one column, calling visit(x, column, first row, end row,
/// raw) for each, where raw(row) is the caller's unmarked value.
template <class Exec, class Visit>
void for_each_run(Exec const& exec, char const* label, CodedMatrix const& x, ColumnRange columns, Visit const& visit) {
  std::int64_t const dense_runs =
      divide_up<std::int64_t>(x.raw.rows, VisitRuns<Visit>::dense_run) * (columns.end - columns.begin);
  for_each(exec, label, x.raw.form == Matrix::Form::sparse ? x.raw.rows : dense_runs,
           VisitRuns<Visit>{x, columns, visit});
}

}  // namespace kermes::detail
