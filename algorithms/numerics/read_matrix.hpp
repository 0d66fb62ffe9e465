#pragma once

#include <kermes/detail/backend/platform.hpp>
#include <kermes/matrix.hpp>

// Reading a Matrix inside a kernel.
namespace kermes::detail {

// Not a switch: the optimiser of CUDA 13.0 does not finish some loops that hold one.
template <class To>
KOKKOS_FORCEINLINE_FUNCTION To read_as(void const* values, Number type, std::int64_t at) {
  if (type == Number::float32) return To(static_cast<float const*>(values)[at]);
  if (type == Number::float64) return To(static_cast<double const*>(values)[at]);
  if (type == Number::int32) return To(static_cast<std::int32_t const*>(values)[at]);
  return To(static_cast<std::int64_t const*>(values)[at]);
}

KOKKOS_FORCEINLINE_FUNCTION std::int64_t read_index(void const* values, Number type, std::int64_t at) {
  return type == Number::int32 ? static_cast<std::int32_t const*>(values)[at]
                               : static_cast<std::int64_t const*>(values)[at];
}

KOKKOS_FORCEINLINE_FUNCTION std::int64_t first_entry(Matrix const& sparse, std::int64_t row) {
  KOKKOS_ASSERT(row >= 0 && row <= sparse.rows);
  return read_index(sparse.offsets, sparse.offset_type, row);
}

KOKKOS_FORCEINLINE_FUNCTION std::int64_t entry_column(Matrix const& sparse, std::int64_t entry) {
  return read_index(sparse.indices, sparse.index_type, entry);
}

KOKKOS_FORCEINLINE_FUNCTION double entry_value(Matrix const& sparse, std::int64_t entry) {
  return read_as<double>(sparse.values, sparse.type, entry);
}

template <class To = double>
KOKKOS_FORCEINLINE_FUNCTION To dense_value(Matrix const& x, std::int64_t row, int column) {
  KOKKOS_ASSERT(row >= 0 && row < x.rows && column >= 0 && column < x.columns);
  return read_as<To>(x.form == Matrix::Form::fields ? x.field[column] : x.values, x.type,
                     row * x.row_stride + column * x.column_stride);
}

/// An entry of a matrix of any form.
KOKKOS_INLINE_FUNCTION double value_at(Matrix const& x, std::int64_t row, int column, double if_absent) {
  if (x.form != Matrix::Form::sparse) return dense_value(x, row, column);
  for (std::int64_t entry = first_entry(x, row + 1) - 1, first = first_entry(x, row); entry >= first; --entry)
    if (entry_column(x, entry) == column) return entry_value(x, entry);
  return if_absent;
}

/// The first index from `begin` up to `end` that is not `before`, or `end`.
template <class Index, class Before>
KOKKOS_FORCEINLINE_FUNCTION Index partition_point(Index begin, Index end, Before const& before) {
  while (begin < end) {
    Index const middle = begin + (end - begin) / 2;
    if (before(middle))
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

}  // namespace kermes::detail
