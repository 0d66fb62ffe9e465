#pragma once

#include <algorithm>
#include <kermes/model.hpp>
#include <utility>

#include "tree/leaves.hpp"

namespace kermes::detail {

/// Recorded nodes in host memory.
struct HostRecords {
  int leaf_outputs, set_words;
  std::vector<NodeRecord> nodes;
  std::vector<float> values;
  std::vector<std::uint64_t> sets;

  /// The tree at `root`, in a batch of nodes that begins at `first`, numbered level by level.
  Tree tree(std::size_t first, int root, int output) const;
};

/// Keeps finished trees on the device, so that a round need not wait for the host.
template <class Exec>
class TreeLog {
 public:
  TreeLog() = default;
  TreeLog(int leaf_outputs, int set_words) : leaf_outputs_(leaf_outputs), set_words_(set_words) {}

  /// Makes room for a batch of this many nodes, and if they are few for many such batches.
  void reserve(Exec const& exec, std::int64_t nodes) {
    if (used_ + nodes <= std::int64_t(nodes_.size())) return;
    drain(exec);
    constexpr std::int64_t bytes = 8 << 20;
    std::int64_t const count =
        std::max(nodes, bytes / (std::int64_t(sizeof(NodeRecord)) + 4 * leaf_outputs_ + 8 * set_words_));
    make_room(exec, "kermes::node_records", nodes_, count);
    make_room(exec, "kermes::leaf_values", values_, count * leaf_outputs_);
    make_room(exec, "kermes::recorded_sets", sets_, count * set_words_);
  }

  /// The place for a batch of trees whose first adds to `first_output`.
  Records append(Exec const& exec, int nodes, int trees, int first_output) {
    reserve(exec, nodes);
    batches_.push_back({used_, trees, first_output});
    std::int64_t const first = std::exchange(used_, used_ + nodes);
    return {nodes_.data() + first, values_.data() + first * leaf_outputs_, sets_.data() + first * set_words_};
  }

  /// Waits, and hands over the trees since the last call.
  std::vector<Tree> take(Exec const& exec) {
    drain(exec);
    return std::exchange(trees_, {});
  }

 private:
  struct Batch {
    std::int64_t first;
    int trees, first_output;
  };

  void drain(Exec const& exec) {
    if (used_ == 0) return;
    HostRecords const records{leaf_outputs_, set_words_, to_host(exec, nodes_.data(), used_),
                              to_host(exec, values_.data(), used_ * leaf_outputs_),
                              to_host(exec, sets_.data(), used_ * set_words_)};
    for (Batch const& batch : batches_)
      for (int tree = 0; tree < batch.trees; ++tree)
        trees_.push_back(records.tree(batch.first, tree, batch.first_output + tree));
    batches_.clear();
    used_ = 0;
  }

  int leaf_outputs_ = 1, set_words_ = 0;
  std::int64_t used_ = 0;
  std::vector<Batch> batches_;
  std::vector<Tree> trees_;
  Array<NodeRecord, Exec> nodes_;
  Array<float, Exec> values_;
  Array<std::uint64_t, Exec> sets_;
};

inline Tree HostRecords::tree(std::size_t first, int root, int output) const {
  Tree tree;
  tree.output = output;
  tree.width = leaf_outputs;
  std::vector<std::size_t> order{first + root};
  for (std::size_t at = 0; at < order.size(); ++at) {
    std::size_t const source = order[at];
    NodeRecord const& record = nodes[source];
    Node& node = tree.nodes.emplace_back();
    if (record.left < 0) {
      node.left = int(tree.leaf_values.size()) / leaf_outputs;
      node.cover = record.cover;
      tree.leaf_values.insert(tree.leaf_values.end(), &values[source * leaf_outputs],
                              &values[source * leaf_outputs] + leaf_outputs);
      continue;
    }
    SplitChoice const& choice = record.choice;
    node = {choice.feature, int(order.size()), -1, choice.threshold, choice.missing_goes_left != 0, record.gain, 0};
    order.insert(order.end(), {first + record.left, first + record.left + 1});
    if (!choice.categorical) continue;
    node.category_set = int(tree.category_sets.size());
    auto& set = tree.category_sets.emplace_back();
    for (unsigned code = 0; code < choice.missing_bin; ++code) {
      if (!(sets[source * set_words + code / 64] >> code % 64 & 1)) continue;
      set.resize(code / 32 + 1);
      set.back() |= 1U << code % 32;
    }
  }
  for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node)
    if (!node->is_leaf()) node->cover = tree.nodes[node->left].cover + tree.nodes[node->left + 1].cover;
  return tree;
}

}  // namespace kermes::detail
