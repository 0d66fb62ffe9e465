#pragma once

#include <kermes/forest.hpp>
#include <mutex>
#include <optional>

#include "c/barrier.hpp"
#include "packed_forest.hpp"

struct kermes_model {
  explicit kermes_model(kermes::Model content) : model(std::move(content)), packed(model), row(packed.trees()) {}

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
  kermes::Predictor const row;

  mutable std::mutex packing;
  mutable std::pair<std::optional<kermes::Forest<Kokkos::DefaultHostExecutionSpace>>,
                    std::optional<kermes::Forest<Kokkos::DefaultExecutionSpace>>>
      forests;
};

namespace kermes::detail {

void start_kokkos_unless_running();

/// Calls work(exec) with the default instance of the space that reaches this memory.
template <class Work>
void on_space_of(kermes_memory memory, Work const& work) {
  if (memory != KERMES_HOST && memory != KERMES_DEVICE)
    fail("x has memory ", int(memory), ", which is no kermes_memory");
  start_kokkos_unless_running();
  if (memory == KERMES_HOST)
    work(Kokkos::DefaultHostExecutionSpace());
  else
    work(Kokkos::DefaultExecutionSpace());
}

}  // namespace kermes::detail
