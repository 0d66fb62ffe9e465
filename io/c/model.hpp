#pragma once

#include <kermes/validity.hpp>
#include <mutex>
#include <optional>

#include "backend/current_device.hpp"
#include "c/barrier.hpp"
#include "c/lifetime.hpp"
#include "prediction/packed_forest.hpp"
#include "prediction/smooth_packer.hpp"
#include "surrogate/validity_tables.hpp"

struct kermes_model {
  explicit kermes_model(kermes::Model content)
      : model(std::move(content)),
        packed(model),
        smooth(model, 0, model.rounds()),
        row(kermes::detail::Access::make<kermes::Predictor>(
            packed.trees(), smooth.placed([](auto const& array) { return array.data(); }))) {
    if (model.validity.ranges.empty()) return;
    check = kermes::detail::Access::make<kermes::ValidityCheck>(validity.emplace(model, model.validity).tables());
  }

  /// The model, for what must not be done to a bound one.
  kermes::Model const& unbound() const {
    if (is_bound) kermes::detail::fail("this model is bound to an order of fields; use the one that it was made from");
    return model;
  }

  /// Packs the model for this kind of memory on first use.
  template <class Exec>
  kermes::Forest<Exec> const& forest(Exec const& exec) const {
    constexpr int place = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace> ? 0 : 1;
    std::lock_guard const lock(packing);
    auto& cached = std::get<place>(forests);
    if (!cached) cached.emplace(exec, model);
    return *cached;
  }

  kermes::Model const model;
  kermes::detail::PackedForest const packed;
  kermes::detail::SmoothPacker const smooth;
  kermes::Predictor const row;
  std::optional<kermes::detail::HostValidity> validity;
  kermes::ValidityCheck check;
  bool is_bound = false;
  std::vector<double> unmet;  // of kermes_tabulate

  mutable std::mutex packing;
  mutable std::pair<std::optional<kermes::Forest<Kokkos::DefaultHostExecutionSpace>>,
                    std::optional<kermes::Forest<Kokkos::DefaultExecutionSpace>>>
      forests;
};

namespace kermes::detail {

using HostExec = Kokkos::DefaultHostExecutionSpace;

template <class T>
struct StridedRow {
  T const* first;
  std::int64_t stride;
  KOKKOS_FUNCTION T operator[](int feature) const { return first[feature * stride]; }
};

/// Calls work(exec) with the host's default instance, and lets no exception pass.
template <class Work>
kermes_status on_host_space(Work const& work) {
  return guarded([&] {
    DeviceKeeper const keeper;
    start_kokkos_unless_running();
    work(HostExec());
  });
}

/// Freeing a View may fence the device.
template <class Owner>
void free_with_kokkos(Owner* owner) {
  std::optional<DeviceKeeper> keeper;
  if (owner) keeper.emplace();
  delete owner;
}

/// Calls work(exec) with the default instance of the space that reaches x.
template <class Work>
void on_space_of(kermes_array const& x, Work const& work) {
  if (x.memory != KERMES_HOST && x.memory != KERMES_DEVICE)
    fail("x has memory ", int(x.memory), ", which is no kermes_memory");
  DeviceKeeper const keeper;
  start_kokkos_unless_running();
  if (x.memory == KERMES_HOST) return work(HostExec());
  require_on_kokkos_device(x.values ? x.values : x.fields[0], "x");
  work(Kokkos::DefaultExecutionSpace());
}

}  // namespace kermes::detail
