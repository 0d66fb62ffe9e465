#include "c/model.hpp"

#include <cstdlib>
#include <kermes/hdf5.hpp>
#include <kermes/io.hpp>

#include "backend/lifetime.hpp"
#include "c/arrays.hpp"

using kermes::detail::communicator_of;
using kermes::detail::failed;
using kermes::detail::guarded;
using kermes::detail::required;

namespace {

std::mutex kokkos_lifetime;
bool started_kokkos = false;

template <class T>
struct StridedRow {
  T const* first;
  std::int64_t stride;
  KOKKOS_FUNCTION T operator[](int feature) const { return first[feature * stride]; }
};

template <class T>
kermes_status predict_row(kermes_model const* model, T const* row, std::int64_t stride, T* values) {
  if (!model || !row || !values) return failed("the argument model, row or values is NULL");
  model->row(StridedRow<T>{row, stride}, values);
  return KERMES_OK;
}

template <class Make>
kermes_status make_model(kermes_model** model, Make const& make) {
  return guarded([&] {
    required(model, "model");
    *model = new kermes_model(make());
  });
}

}  // namespace

void kermes::detail::start_kokkos_unless_running() {
  std::lock_guard const lock(kokkos_lifetime);
  if (Kokkos::is_initialized()) return;
  if (started_kokkos || kokkos_has_stopped())
    fail("Kokkos has been finalized and cannot start again; only single rows can still be predicted");
  char program[] = "kermes", quiet[] = "--kokkos-disable-warnings";
  char* arguments[] = {program, quiet, nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments);
  started_kokkos = true;
  std::atexit([] { kermes_finalize(); });
}

kermes_status kermes_finalize() {
  return guarded([] {
    std::lock_guard const lock(kokkos_lifetime);
    if (started_kokkos && Kokkos::is_initialized()) Kokkos::finalize();
  });
}

kermes_status kermes_load(char const* path, kermes_ranks const* ranks, kermes_model** model) {
  return make_model(model, [&] { return kermes::load(required(path, "path"), communicator_of(ranks)); });
}

kermes_status kermes_save(kermes_model const* model, char const* path, kermes_ranks const* ranks) {
  return guarded(
      [&] { kermes::save(required(model, "model")->model, required(path, "path"), communicator_of(ranks)); });
}

kermes_status kermes_load_group(int64_t location, char const* name, kermes_model** model) {
  return make_model(model, [&] { return kermes::load(location, required(name, "name")); });
}

kermes_status kermes_save_group(kermes_model const* model, int64_t location, char const* name) {
  return guarded([&] { kermes::save(required(model, "model")->model, location, required(name, "name")); });
}

void kermes_free(kermes_model* model) { delete model; }

int kermes_features(kermes_model const* model) { return model ? model->row.features() : 0; }

int kermes_rounds(kermes_model const* model) { return model ? model->model.rounds() : 0; }

int64_t kermes_columns(kermes_model const* model, kermes_kind kind) {
  if (!model) return 0;
  switch (kind) {
    case KERMES_VALUE: return model->model.values();
    case KERMES_MARGIN: return model->model.margins();
    case KERMES_LEAF: return int64_t(model->model.trees.size());
    case KERMES_SHAP: return int64_t(model->model.margins()) * (kermes_features(model) + 1);
  }
  return 0;
}

kermes_status kermes_predict(kermes_model const* model, kermes_array const* x, kermes_kind kind,
                             kermes_array const* out) {
  return guarded([&] {
    required(model, "model");
    kermes_memory const memory = required(x, "x")->memory;
    kermes::Matrix const rows = kermes::detail::matrix_from(*x, "x", memory);
    kermes::Output const results = kermes::detail::output_from(*required(out, "out"), memory);
    kermes::detail::on_space_of(memory, [&](auto const& exec) {
      kermes::predict(exec, model->forest(exec), rows, results, kermes::Kind(kind));
      kermes::detail::wait_for(exec);
    });
  });
}

kermes_status kermes_predict_row(kermes_model const* model, double const* row, int64_t stride, double* values) {
  return predict_row(model, row, stride, values);
}

kermes_status kermes_predict_row_float(kermes_model const* model, float const* row, int64_t stride, float* values) {
  return predict_row(model, row, stride, values);
}

kermes_status kermes_predict_row_jacobian(kermes_model const* model, double const* row, int64_t stride, double* values,
                                          double* jacobian) {
  if (!model || !row || !values || !jacobian) return failed("the argument model, row, values or jacobian is NULL");
  model->row.with_jacobian(StridedRow<double>{row, stride}, values, jacobian);
  return KERMES_OK;
}
