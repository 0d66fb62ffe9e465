#pragma once

#include <algorithm>
#include <kermes/limits.hpp>

#include "tree/nodes.hpp"

namespace kermes::detail {

/// Owns the arrays of Trees, which grow with the deepest tree so far.
template <class Exec>
class NodeStore {
 public:
  NodeStore() = default;
  NodeStore(int leaf_outputs, int set_words, int pages)
      : leaf_outputs_(leaf_outputs), set_words_(set_words), pages_(pages) {}

  /// Makes room for this many nodes, keeping those that exist.
  void reserve(Exec const& exec, std::int64_t count) {
    if (count <= capacity_) return;
    if (count > limits::nodes_per_tree)
      fail("a tree would have over ", limits::nodes_per_tree, " nodes; lower max_depth");
    capacity_ = std::max(count, 2 * capacity_);
    enlarge(exec, "kermes::nodes", nodes_, 1);
    enlarge(exec, "kermes::split_choices", choices_, 1);
    enlarge(exec, "kermes::routes", routes_, 1);
    enlarge(exec, "kermes::rooms", rooms_, pages_);
    enlarge(exec, "kermes::node_sums", sums_, leaf_outputs_);
    enlarge(exec, "kermes::left_sums", left_sums_, leaf_outputs_);
    enlarge(exec, "kermes::weight_bounds", bounds_, leaf_outputs_);
    enlarge(exec, "kermes::category_sets", sets_, set_words_);
  }

  Trees trees(int count) const {
    return {
        count,          leaf_outputs_, set_words_,   int(capacity_),    pages_,         nodes_.data(), choices_.data(),
        routes_.data(), rooms_.data(), sums_.data(), left_sums_.data(), bounds_.data(), sets_.data()};
  }

  /// Split search leaves these free once the trees have their shape.
  Sums* spare_sums() const { return left_sums_.data(); }

 private:
  template <class T>
  void enlarge(Exec const& exec, char const* label, Kokkos::View<T*, typename Exec::memory_space>& array,
               int per_node) {
    auto const larger = make_array<T>(exec, label, capacity_ * per_node);
    copy<typename Exec::memory_space, typename Exec::memory_space>(exec, larger.data(), array.data(), array.size());
    if (array.size() > 0) wait_for(exec);
    array = larger;
  }

  int leaf_outputs_ = 1, set_words_ = 0, pages_ = 1;
  std::int64_t capacity_ = 0;
  Array<GrowingNode, Exec> nodes_;
  Array<SplitChoice, Exec> choices_;
  Array<Route, Exec> routes_;
  Array<Room, Exec> rooms_;
  Array<Sums, Exec> sums_, left_sums_;
  Array<Bounds, Exec> bounds_;
  Array<std::uint64_t, Exec> sets_;
};

}  // namespace kermes::detail
