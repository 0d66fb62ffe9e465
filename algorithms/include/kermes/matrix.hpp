#pragma once

#include <cstdint>
#include <kermes/detail/backend/annotations.hpp>
#include <kermes/error.hpp>
#include <kermes/limits.hpp>
#include <type_traits>

namespace kermes {

/// Where the caller's numbers lie, to be read in place. It owns nothing. Views need none; for raw memory,
/// make one with the functions below. Its members are not part of the interface.
struct Matrix {
  enum class Form : std::uint8_t { absent, strided, fields, sparse };
  enum class Number : std::uint8_t { float32, float64, int32, int64 };

  Form form = Form::absent;
  Number type = Number::float32;
  Number offset_type = Number::int64;
  Number index_type = Number::int32;
  std::int32_t columns = 0;
  std::int64_t rows = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  void const* values = nullptr;
  void const* offsets = nullptr;
  void const* indices = nullptr;
  void const* field[limits::fields] = {};

  /// False for a default one.
  KERMES_HOST_DEVICE bool given() const { return form != Form::absent; }
};

namespace detail {

using Number = Matrix::Number;

template <class T>
constexpr bool is_real = std::is_same_v<std::remove_cv_t<T>, float> || std::is_same_v<std::remove_cv_t<T>, double>;

template <class T>
constexpr bool is_index = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
constexpr Number number_of() {
  static_assert(is_real<T> || (is_index<T> && std::is_signed_v<T>),
                "Kermes reads features, labels and weights as float, double, int32_t or int64_t; copy others to one");
  if (is_real<T>) return sizeof(T) == 4 ? Number::float32 : Number::float64;
  return sizeof(T) == 4 ? Number::int32 : Number::int64;
}

/// For integers that only count or name things, which may be unsigned.
template <class T>
constexpr Number index_number_of() {
  static_assert(is_index<T>, "Kermes reads offsets and indices as integers of 32 or 64 bits");
  return sizeof(T) == 4 ? Number::int32 : Number::int64;
}

inline std::int32_t checked_columns(std::int64_t rows, std::int64_t columns) {
  if (rows < 0 || rows > limits::rows_per_rank)
    fail("a matrix has ", rows, " rows; the limit is ", limits::rows_per_rank);
  if (columns < 0 || columns > limits::features)
    fail("a matrix has ", columns, " columns; the limit is ", limits::features);
  return std::int32_t(columns);
}

}  // namespace detail

/// Entry (i, j) is values[i * row_stride + j * column_stride].
template <class T>
Matrix strided_matrix(T const* values, std::int64_t rows, std::int64_t columns, std::int64_t row_stride,
                      std::int64_t column_stride) {
  Matrix matrix;
  matrix.form = Matrix::Form::strided;
  matrix.type = detail::number_of<T>();
  matrix.columns = detail::checked_columns(rows, columns);
  matrix.rows = rows;
  matrix.row_stride = row_stride;
  matrix.column_stride = column_stride;
  matrix.values = values;
  return matrix;
}

/// Entry (i, j) is fields[j][i * stride]. The list of pointers lies on the host and is copied.
template <class T>
Matrix field_matrix(T const* const* fields, std::int64_t rows, std::int64_t columns, std::int64_t stride = 1) {
  if (columns > limits::fields)
    detail::fail(columns, " separate fields were given; the limit is ", limits::fields, ": pass one 2-D array");
  Matrix matrix = strided_matrix<T>(nullptr, rows, columns, stride, 0);
  matrix.form = Matrix::Form::fields;
  for (int j = 0; j < columns; ++j) matrix.field[j] = fields[j];
  return matrix;
}

/// Compressed sparse rows, counted from 0. A row's entries may come in any order. An absent entry is missing.
template <class Offset, class Index, class T>
Matrix sparse_matrix(Offset const* offsets, Index const* indices, T const* values, std::int64_t rows,
                     std::int64_t columns) {
  Matrix matrix = strided_matrix(values, rows, columns, 0, 0);
  matrix.form = Matrix::Form::sparse;
  matrix.offset_type = detail::index_number_of<Offset>();
  matrix.index_type = detail::index_number_of<Index>();
  matrix.offsets = offsets;
  matrix.indices = indices;
  return matrix;
}

/// Where predictions go: entry (i, j) is values[i * row_stride + j * column_stride].
struct Output {
  /// T is float or double.
  template <class T>
  Output(T* first, std::int64_t row_count, std::int64_t column_count, std::int64_t row_step, std::int64_t column_step)
      : values(first),
        is_double(std::is_same_v<T, double>),
        rows(row_count),
        columns(column_count),
        row_stride(row_step),
        column_stride(column_step) {
    static_assert(detail::is_real<T> && !std::is_const_v<T>, "Kermes writes predictions as float or double, not const");
  }

  void* values;
  bool is_double;
  std::int64_t rows, columns, row_stride, column_stride;
};

}  // namespace kermes
