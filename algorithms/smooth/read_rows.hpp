#pragma once

#include <kermes/detail/inference/link.hpp>
#include <kermes/detail/numerics/missing_markers.hpp>
#include <kermes/limits.hpp>

#include "numerics/read_matrix.hpp"
#include "objectives/targets.hpp"
#include "smooth/training_rows.hpp"

namespace kermes::detail {

/// Where a column of the table comes from.
struct SourceColumn {
  std::int32_t column;  // of x or of y
  bool is_categorical;
  Scaling scaling;
};

enum class Flaw { none, missing, no_log, too_large, no_category };
constexpr int flaw_kinds = 8;

KOKKOS_INLINE_FUNCTION Flaw flaw_of(SourceColumn const& source, double raw, bool is_for_training) {
  if (!is_finite(raw)) return Flaw::missing;
  if (source.is_categorical) return raw >= 0 && raw < limits::categories ? Flaw::none : Flaw::no_category;
  if (!is_for_training) return Flaw::none;
  Scaling const& scaling = source.scaling;
  if (scaling.transform == Transform::log && !has_log(quiet_quotient(raw - scaling.offset, scaling.scale)))
    return Flaw::no_log;
  return exceeds(encode(scaling, raw), 1e200) ? Flaw::too_large : Flaw::none;
}

/// Checks the caller's rows and, unless the table has no values, fills it. Rows without weight become zeros.
struct ReadSmoothRows {
  Matrix x, y;
  RowWeights weights;
  MissingMarkers unmarked;
  ArrayView<SourceColumn const> sources;
  SmoothTable table;
  ArrayView<std::int64_t> first_flaws;  // for each source: flaw_kinds * (the rows from its first to the end) + flaw

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    bool const counts = weights(row) > 0;
    for (int at = 0; at < table.weight_column(); ++at) {
      SourceColumn const& source = sources(at);
      double const raw = at < table.inputs ? unmarked(source.column, value_at(x, row, source.column, not_a_number()))
                                           : dense_value(y, row, source.column);
      Flaw const flaw = counts ? flaw_of(source, raw, table.values != nullptr) : Flaw::none;
      if (flaw != Flaw::none) raise_to(&first_flaws(at), flaw_kinds * (x.rows - row) + int(flaw));
      if (!table.values) continue;
      bool const is_usable = counts && flaw == Flaw::none;
      table[row][at] = !is_usable ? 0 : source.is_categorical ? int(raw) : encode(source.scaling, raw);
    }
    if (table.values) table[row][table.weight_column()] = weights(row);
  }
};

}  // namespace kermes::detail
