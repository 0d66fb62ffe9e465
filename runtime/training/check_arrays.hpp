#pragma once

#include <kermes/dataset.hpp>

#include "binning/survey.hpp"

// The checks of the caller's arrays that need no other rank.
namespace kermes::detail {

inline void require_rows(char const* name, Matrix const& array, std::int64_t rows, bool one_column) {
  if (!array.given()) return;
  if (array.form == Matrix::Form::sparse) fail(name, " must be dense");
  if (array.rows != rows) fail(name, " has ", array.rows, " rows, but x has ", rows);
  if (one_column && array.columns != 1) fail(name, " has ", array.columns, " columns, but must have one");
}

inline void require_integers(char const* name, Matrix const& array) {
  if (array.given() && array.type != Number::int32 && array.type != Number::int64) fail(name, " must be integers");
}

inline void check_shapes(DatasetParts const& data) {
  std::int64_t const rows = data.x.matrix.rows;
  require_rows("y", data.y.matrix, rows, false);
  require_rows("weights", data.weights.matrix, rows, true);
  require_rows("row ids", data.row_ids.matrix, rows, true);
  require_rows("groups", data.groups.matrix, rows, true);
  require_rows("base margins", data.base_margins.matrix, rows, false);
  require_integers("row ids", data.row_ids.matrix);
  require_integers("groups", data.groups.matrix);
}

template <class Exec>
std::vector<std::int64_t> indices_on_host(Exec const& exec, void const* values, Number type, std::int64_t first,
                                          std::int64_t count) {
  if (type == Number::int64) return to_host(exec, static_cast<std::int64_t const*>(values) + first, count);
  std::vector<std::int32_t> const narrow = to_host(exec, static_cast<std::int32_t const*>(values) + first, count);
  return {narrow.begin(), narrow.end()};
}

template <class Exec>
void check_sparse(Exec const& exec, Matrix const& x, std::int64_t first_row) {
  auto const found = to_device(exec, "kermes::first_bad_row", std::vector<std::int64_t>{0});
  for_each(exec, "kermes::check_sparse", x.rows, CheckSparseRow{x, found});
  if (std::int64_t const from_end = to_host(exec, found)[0])
    fail("row ", first_row + x.rows - from_end, " of sparse x has falling offsets, or a column outside 0 to ",
         x.columns - 1);
}

}  // namespace kermes::detail
