#pragma once

#include <deque>
#include <kermes/forest.hpp>
#include <map>
#include <mutex>

#include "backend/launch.hpp"
#include "inference/shap_trees.hpp"
#include "prediction/packed_forest.hpp"
#include "surrogate/row_order.hpp"

namespace kermes::detail {

/// A packed forest's arrays, in the memory of Exec.
template <class Exec>
struct ForestStorage {
  ForestStorage(Exec const& exec, Model const& model, int first_tree, int end_tree, Rounds smooth_rounds = {0, 0});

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
  ShapTrees shap;
  int tree_count;
  std::int32_t const* packed_tree;
  std::int32_t const* node_of_leaf;
  bool absent_is_zero;
  std::vector<Input> inputs;
  std::vector<PackedInput> smooth_inputs;
  std::vector<Binding> features;  // empty if they have no names
  RowOrderGuard order;

  mutable std::mutex binding;
  mutable std::deque<Array<char, Exec>> arrays;
  mutable std::map<std::vector<int>, std::pair<Input const*, PackedInput const*>> inputs_by_order;
};

struct Batch;

/// Queues any prediction of a smooth model, or the Jacobians of another.
template <class Exec>
void predict_row_by_row(Exec const& exec, ForestStorage<Exec> const& forest, Batch const& batch, Kind kind);

/// Adds the trees from `first_tree` up to `end_tree` to margins that lie as (margin, row), and waits.
template <class Exec>
void add_to_margins(Exec const& exec, Model const& model, int first_tree, int end_tree, Matrix const& x,
                    Communicator const& ranks, Table<float, Exec> const& margins);

}  // namespace kermes::detail
