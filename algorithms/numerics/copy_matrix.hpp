#pragma once

#include "numerics/read_matrix.hpp"

namespace kermes::detail {

/// Copies a dense matrix, row by row, into numbers of a type that holds its own. That is never int32.
struct CopyEntries {
  Matrix from;
  void* to;
  Number type;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    std::int64_t const row = at / from.columns;
    auto const column = int(at % from.columns);
    if (type == Number::float32)
      static_cast<float*>(to)[at] = dense_value<float>(from, row, column);
    else if (type == Number::float64)
      static_cast<double*>(to)[at] = dense_value<double>(from, row, column);
    else
      static_cast<std::int64_t*>(to)[at] = dense_value<std::int64_t>(from, row, column);
  }
};

/// Copies the offsets of a sparse matrix's rows, to count from `first`.
struct CopyOffsets {
  Matrix from;
  std::int64_t first;
  std::int64_t* to;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    to[row] = first + first_entry(from, row) - first_entry(from, 0);
  }
};

}  // namespace kermes::detail
