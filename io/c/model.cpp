#include "c/model.hpp"

#include <cstdlib>
#include <kermes/hdf5.hpp>
#include <kermes/io.hpp>

#include "backend/lifetime.hpp"
#include "c/arrays.hpp"
#include "c/fields.hpp"
#include "model/reorder.hpp"
#include "surrogate/row_order.hpp"

using kermes::detail::communicator_of;
using kermes::detail::guarded;
using kermes::detail::required;

namespace {

std::mutex kokkos_lifetime;
bool started_kokkos = false;

template <class Make>
kermes_status make_model(kermes_model** model, Make const& make) {
  return guarded([&] {
    required(model, "model");
    *model = new kermes_model(make());
  });
}

template <class Fields>
kermes_field field_at(Fields const& fields, int at, char const* kind) {
  if (at < 0 || at >= int(fields.size()))
    kermes::detail::fail("there is no ", kind, " ", at, ": the model has ", fields.size(), ", counted from 0");
  return kermes::detail::c_field(fields[at]);
}

}  // namespace

void kermes::detail::start_kokkos_unless_running() {
  std::lock_guard const lock(kokkos_lifetime);
  if (Kokkos::is_initialized()) return;
  if (started_kokkos || kokkos_has_stopped())
    fail("Kokkos has been finalized and cannot start again; only single rows can still be predicted");
  int const device = device_to_start_on();
  std::string program = "kermes", quiet = "--kokkos-disable-warnings", place = text("--kokkos-device-id=", device);
  char* arguments[] = {program.data(), quiet.data(), device < 0 ? nullptr : place.data(), nullptr};
  int count = device < 0 ? 2 : 3;
  Kokkos::initialize(count, arguments);
  started_kokkos = true;
  std::atexit([] { kermes_finalize(); });
}

kermes_status kermes_finalize() {
  return guarded([] {
    std::lock_guard const lock(kokkos_lifetime);
    if (!started_kokkos || !Kokkos::is_initialized()) return;
    kermes::detail::DeviceKeeper const keeper;
    Kokkos::finalize();
  });
}

kermes_status kermes_load(char const* path, kermes_ranks const* ranks, kermes_model** model) {
  return make_model(model, [&] { return kermes::load(required(path, "path"), communicator_of(ranks)); });
}

kermes_status kermes_save(kermes_model const* model, char const* path, kermes_ranks const* ranks) {
  return guarded(
      [&] { kermes::save(required(model, "model")->unbound(), required(path, "path"), communicator_of(ranks)); });
}

kermes_status kermes_load_group(int64_t location, char const* name, kermes_model** model) {
  return make_model(model, [&] { return kermes::load(location, required(name, "name")); });
}

kermes_status kermes_save_group(kermes_model const* model, int64_t location, char const* name) {
  return guarded([&] { kermes::save(required(model, "model")->unbound(), location, required(name, "name")); });
}

kermes_status kermes_bind(kermes_model const* from, kermes_field const* fields, int count, kermes_model** model) {
  using namespace kermes::detail;
  kermes_status const status = make_model(model, [&] {
    std::vector<kermes::Binding> bindings;
    for (kermes::Field const& field : fields_from(required(fields, "fields"), count))
      bindings.push_back({field.name, field.unit});
    kermes::Model const& original = required(from, "from")->model;
    return reordered(original, positions_in(bindings, bindings_of(original)));
  });
  if (status == KERMES_OK) (*model)->is_bound = true;
  return status;
}

void kermes_free(kermes_model* model) {
  std::optional<kermes::detail::DeviceKeeper> keeper;
  if (model && model->forests.second) keeper.emplace();
  delete model;
}

int kermes_features(kermes_model const* model) { return model ? model->row.features() : 0; }

int kermes_rounds(kermes_model const* model) { return model ? model->model.rounds() : 0; }

int kermes_is_smooth(kermes_model const* model) { return model && model->model.is_smooth(); }

int kermes_has_validity(kermes_model const* model) { return model && model->validity; }

kermes_status kermes_get_feature(kermes_model const* model, int feature, kermes_field* field) {
  return guarded(
      [&] { *required(field, "field") = field_at(required(model, "model")->model.features, feature, "feature"); });
}

kermes_status kermes_get_output(kermes_model const* model, int output, kermes_field* field) {
  return guarded(
      [&] { *required(field, "field") = field_at(required(model, "model")->model.outputs, output, "output"); });
}

int64_t kermes_columns(kermes_model const* model, kermes_kind kind) {
  if (!model) return 0;
  switch (kind) {
    case KERMES_VALUE:
    case KERMES_ERROR_BOUND: return model->model.values();
    case KERMES_JACOBIAN: return int64_t(model->model.values()) * kermes_features(model);
    case KERMES_MARGIN: return model->model.margins();
    case KERMES_LEAF: return int64_t(model->model.trees.size());
    case KERMES_SHAP: return int64_t(model->model.margins()) * (kermes_features(model) + 1);
    case KERMES_INTERACTIONS: return kermes_columns(model, KERMES_SHAP) * (kermes_features(model) + 1);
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
    kermes::detail::on_space_of(*x, [&](auto const& exec) {
      kermes::predict(exec, model->forest(exec), rows, results, kermes::Kind(kind));
      kermes::detail::wait_for(exec);
    });
  });
}

kermes_status kermes_check(kermes_model const* model, kermes_array const* x, kermes_array const* out) {
  return guarded([&] {
    required(model, "model");
    kermes_memory const memory = required(x, "x")->memory;
    kermes::Matrix const rows = kermes::detail::matrix_from(*x, "x", memory);
    kermes::Output const results = kermes::detail::output_from(*required(out, "out"), memory);
    kermes::detail::on_space_of(*x, [&](auto const& exec) {
      kermes::Domain const domain(exec, model->model);
      kermes::check_rows(exec, domain, rows, results);
      kermes::detail::wait_for(exec);
    });
  });
}
