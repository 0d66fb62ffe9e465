// Python's arrays, as the library reads them in place.
#include "python/bindings.hpp"

namespace kermes::python {
namespace {

using detail::Number;
using AnyArray = nb::ndarray<nb::ro>;

template <class Array>
Number type_of(Array const& array) {
  if (array.dtype() == nb::dtype<float>()) return Number::float32;
  if (array.dtype() == nb::dtype<double>()) return Number::float64;
  if (array.dtype() == nb::dtype<std::int32_t>()) return Number::int32;
  if (array.dtype() != nb::dtype<std::int64_t>()) detail::fail("an array is not float32, float64, int32 or int64");
  return Number::int64;
}

template <class Array>
bool lies_on_device(Array const& array) {
  int const type = array.device_type();
  return type == nb::device::cuda::value || type == nb::device::cuda_managed::value || type == nb::device::rocm::value;
}

HeldArray dense(AnyArray const& values) {
  if (values.ndim() != 2) detail::fail("an array has ", values.ndim(), " dimensions, but must be rows by columns");
  Matrix matrix = strided_matrix(static_cast<float const*>(values.data()), std::int64_t(values.shape(0)),
                                 std::int64_t(values.shape(1)), values.stride(0), values.stride(1));
  matrix.type = type_of(values);
  return {{matrix, lies_on_device(values)}, {values}};
}

HeldArray sparse(AnyArray const& offsets, AnyArray const& indices, AnyArray const& values, std::int64_t columns) {
  Matrix matrix = sparse_matrix(static_cast<int const*>(offsets.data()), static_cast<int const*>(indices.data()),
                                static_cast<float const*>(values.data()), std::int64_t(offsets.size()) - 1, columns);
  matrix.type = type_of(values);
  matrix.offset_type = type_of(offsets);
  matrix.index_type = type_of(indices);
  return {{matrix, lies_on_device(values)}, {offsets, indices, values}};
}

}  // namespace

jobs::Results results_in(ResultArray const& out) {
  auto const rows = std::int64_t(out.shape(0)), columns = std::int64_t(out.shape(1));
  Output output(static_cast<float*>(out.data()), rows, columns, columns, 1);
  output.is_double = type_of(out) == Number::float64;
  return {output, lies_on_device(out)};
}

void bind_arrays(nb::module_& module) {
  nb::class_<HeldArray>(module, "Array").def(nb::init<>()).def_static("dense", dense).def_static("sparse", sparse);

  nb::class_<HeldRows>(module, "Rows")
      .def("__init__",
           [](HeldRows* self, std::vector<HeldArray> arrays, FeatureParts const& features,
              std::vector<FieldParts> const& outputs, Names const& classes, Communicator const& ranks) {
             auto const part = [&](std::size_t at) { return arrays.at(at).array; };
             jobs::Rows rows{
                 part(0), part(1), part(2), part(3), part(4), part(5), features_from(features), fields_from(outputs),
                 classes, ranks};
             new (self) HeldRows{std::move(rows), std::move(arrays)};
           })
      .def(
          "come_in_batches",
          [](HeldRows& self, int count, nb::callable const& read) {
            self.rows.batches = count;
            // A handle has no count, so the library may copy it without the GIL.
            self.rows.read_batch = [read = nb::handle(read)](int batch) {
              nb::gil_scoped_acquire const gil;
              auto const held = std::make_shared<HeldRows const>(nb::cast<HeldRows>(read(batch)));
              jobs::Rows rows = held->rows;
              rows.owner = held;
              return rows;
            };
          },
          nb::keep_alive<1, 3>());
}

}  // namespace kermes::python
