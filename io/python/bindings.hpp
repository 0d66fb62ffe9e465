#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "jobs/jobs.hpp"

// The module kermes._core, which kermes/_core.pyi describes. It is private to the package.
namespace kermes::python {

namespace nb = nanobind;

using Names = std::vector<std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Numbers = nb::ndarray<T const, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A Field's members, in order.
using FieldParts = std::tuple<std::string, std::string, std::string, int, double, double, bool, Names, bool>;
/// The number of features, and those that are not blank.
using FeatureParts = std::pair<std::size_t, std::map<std::size_t, FieldParts>>;

FeatureList features_from(FeatureParts const& parts);
std::vector<Field> fields_from(std::vector<FieldParts> const& parts);

/// An array, and a share in the Python objects behind it.
struct HeldArray {
  jobs::Array array;
  std::vector<nb::ndarray<nb::ro>> owners;
};

struct HeldRows {
  jobs::Rows rows;
  std::vector<HeldArray> arrays;
};

/// A contiguous array of float32 or float64, rows by columns.
using ResultArray = nb::ndarray<nb::ndim<2>, nb::c_contig>;
jobs::Results results_in(ResultArray const& out);

template <class T>
nb::ndarray<nb::numpy, T> as_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  nb::capsule const owner(kept, [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  return {kept->data(), {kept->size()}, owner};
}

void bind_arrays(nb::module_& module);
void bind_imports(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_models(nb::module_& module);
void bind_names(nb::module_& module);
void bind_ranks(nb::module_& module);

}  // namespace kermes::python
