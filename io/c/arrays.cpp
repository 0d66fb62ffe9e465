#include "c/arrays.hpp"

#include "c/fields.hpp"

namespace kermes::detail {
namespace {

static_assert(KERMES_MOST_FIELDS == limits::fields);

template <class T>
Matrix typed_matrix(kermes_array const& array, char const* name) {
  if (array.values || array.rows == 0) {
    bool const packed = array.row_stride == 0 && array.column_stride == 0;
    return strided_matrix(static_cast<T const*>(array.values), array.rows, array.columns,
                          packed ? array.columns : array.row_stride, packed ? 1 : array.column_stride);
  }
  T const* fields[limits::fields] = {};
  for (int j = 0; j < array.columns && j < limits::fields; ++j) {
    fields[j] = static_cast<T const*>(array.fields[j]);
    if (!fields[j]) fail(name, " has neither values nor a field ", j);
  }
  return field_matrix(fields, array.rows, array.columns, array.row_stride == 0 ? 1 : array.row_stride);
}

}  // namespace

Matrix matrix_from(kermes_array const& array, char const* name, kermes_memory memory) {
  understood(array, name);
  if (!array.values && !array.fields[0] && array.rows == 0 && array.columns == 0) return {};
  if (array.columns < 1) fail(name, " has ", array.columns, " columns; set its columns, to 1 for a vector");
  if (array.memory != memory) fail(name, " lies in another kind of memory than x");
  switch (array.type) {
    case KERMES_DOUBLE: return typed_matrix<double>(array, name);
    case KERMES_FLOAT: return typed_matrix<float>(array, name);
    case KERMES_INT32: return typed_matrix<std::int32_t>(array, name);
    case KERMES_INT64: return typed_matrix<std::int64_t>(array, name);
  }
  fail(name, " has type ", int(array.type), ", which is no kermes_type");
}

Output output_from(kermes_array const& array, kermes_memory memory) {
  Matrix const out = matrix_from(array, "out", memory);
  if (out.form != Matrix::Form::strided) fail("out needs values, and cannot be given as fields");
  void* const values = const_cast<void*>(out.values);
  if (array.type == KERMES_DOUBLE)
    return {static_cast<double*>(values), out.rows, out.columns, out.row_stride, out.column_stride};
  if (array.type != KERMES_FLOAT) fail("out must hold floats or doubles");
  return {static_cast<float*>(values), out.rows, out.columns, out.row_stride, out.column_stride};
}

}  // namespace kermes::detail
