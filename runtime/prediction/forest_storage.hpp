#pragma once

#include <deque>
#include <kermes/forest.hpp>
#include <map>
#include <mutex>
#include <optional>

#include "backend/launch.hpp"
#include "inference/shap_program.hpp"
#include "prediction/packed_forest.hpp"
#include "prediction/shap_forest.hpp"
#include "surrogate/row_order.hpp"

namespace kermes::detail {

/// A packed forest's arrays, in the memory of Exec.
template <class Exec>
struct ForestStorage {
  /// With `rounds`, to which the trees must belong, it can also explain them, and predict a smooth model.
  ForestStorage(Exec const& exec, Model const& model, TreeList const& source, std::optional<Rounds> rounds = {});

  /// Copies an array into memory that lives as long as this. The caller waits before the source goes.
  template <class T>
  T const* keep(Exec const& exec, std::vector<T> const& values) const {
    if (values.empty()) return nullptr;
    auto* const kept = reinterpret_cast<T*>(
        arrays.emplace_back(make_array<char>(exec, "kermes::forest", values.size() * sizeof(T))).data());
    copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, kept, values.data(), values.size());
    return kept;
  }

  PackedTrees trees;
  PackedSmooth smooth;
  ShapForest shap;
  int tree_count;
  std::int32_t const* packed_tree;
  std::int32_t const* node_of_leaf;
  bool absent_is_zero;
  std::vector<Input> inputs;
  std::vector<PackedInput> smooth_inputs;
  std::vector<Binding> features;  // empty if they have no names
  RowOrderGuard order;

  mutable std::mutex changing;
  mutable std::optional<ShapProgram> shap_programs[2];  // of values and of interactions
  mutable std::deque<Array<char, Exec>> arrays;
  mutable std::map<std::vector<int>, std::pair<Input const*, PackedInput const*>> inputs_by_order;
};

struct Batch;

/// Queues any prediction of a smooth model, or the Jacobians of another.
template <class Exec>
void predict_row_by_row(Exec const& exec, ForestStorage<Exec> const& forest, Batch const& batch, Kind kind);

/// Queues SHAP values or interactions. The first call for each makes its program, and waits.
template <class Exec>
void explain(Exec const& exec, ForestStorage<Exec> const& forest, Batch const& batch, Kind kind);

/// Queues adding the trees to margins that lie as (margin, row), `stride` apart.
template <class Exec>
void add_to_margins(Exec const& exec, ForestStorage<Exec> const& forest, Matrix const& x, Communicator const& ranks,
                    float* margins, std::int64_t stride);

}  // namespace kermes::detail
