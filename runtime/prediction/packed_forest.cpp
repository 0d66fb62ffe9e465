#include "prediction/packed_forest.hpp"

#include <algorithm>
#include <kermes/detail/numerics/float_bits.hpp>

namespace kermes::detail {
namespace {

// Padding trees to full ones pays while they are shallow, and not nearly empty.
constexpr int deepest_full_tree = 10;
constexpr std::size_t max_padding = 32;
constexpr std::uint32_t sends_all_left = missing_key;

int depth_of(Tree const& tree) {
  std::vector<int> depths(tree.nodes.size());
  for (std::size_t n = 0; n < tree.nodes.size(); ++n)
    if (Node const& node = tree.nodes[n]; !node.is_leaf()) depths[node.left] = depths[node.left + 1] = depths[n] + 1;
  return *std::max_element(depths.begin(), depths.end());
}

int full_depth(std::vector<Tree const*> const& trees) {
  int depth = 0;
  std::size_t nodes = 0;
  bool has_sets = false;
  for (Tree const* tree : trees) {
    depth = std::max(depth, depth_of(*tree));
    nodes += tree->nodes.size();
    has_sets |= !tree->category_sets.empty();
  }
  if (has_sets && depth > 0) return -1;
  return depth <= deepest_full_tree && (trees.size() << (depth + 1)) <= max_padding * nodes ? depth : -1;
}

Model const& validated(Model const& model) {
  validate(model);
  return model;
}

}  // namespace

PackedForest::PackedForest(Model const& model) : PackedForest(validated(model), trees_of(model)) {}

PackedForest::PackedForest(Model const& model, TreeList const& trees) : intercepts_(model.intercepts) {
  auto const any_tree = [&](auto has) { return std::any_of(trees.begin(), trees.end(), has); };
  bool const vectors = any_tree([](Tree const* tree) { return tree->width > 1; });
  bool const linear = any_tree([](Tree const* tree) { return !tree->linear_leaves.empty(); });

  inputs_ = {model, trees};
  sizes_.inputs_are_plain = inputs_.plain();
  sizes_.features = int(model.features.size());
  sizes_.used_features = int(inputs_.list().size());
  sizes_.hot_inputs = inputs_.hot();
  sizes_.margins = model.margins();
  sizes_.leaf_stride = vectors ? divide_up(model.margins(), band_width) * band_width : 1;
  sizes_.full_depth = full_depth(trees);
  sizes_.link = model.link;
  intercepts_.resize(intercepts_.size() + band_width);
  if (std::any_of(model.outputs.begin(), model.outputs.end(), [](Field const& f) { return !f.scaling.is_identity(); }))
    for (Field const& output : model.outputs) output_scalings_.push_back(output.scaling);

  std::vector<std::vector<int>> groups(vectors ? 1 : model.margins());
  for (std::size_t t = 0; t < trees.size(); ++t) groups[vectors ? 0 : trees[t]->output].push_back(int(t));
  Tree padding;
  padding.nodes.emplace_back().left = 0;
  padding.leaf_values = {-0.0F};
  packed_tree_.resize(trees.size());
  category_sets_ = {0, 0};  // the empty set
  if (linear) term_begin_ = {0};
  for (auto const& group : groups) {
    groups_.push_back({tree_count_, tree_count_ + int(group.size())});
    for (int const t : group) {
      packed_tree_[t] = tree_count_;
      add_tree(*trees[t], linear);
    }
    while (tree_count_ % trees_at_once) add_tree(padding, linear);
  }
  sizes_.has_sets = category_sets_.size() > 2;
}

FullNode PackedForest::test_of(Node const& node) const {
  std::uint32_t const key = node.category_set < 0 ? inputs_.key_of_split(node) + node.missing_goes_left : missing_key;
  return {key - 1, std::uint32_t(2 * inputs_.used_feature_of(node.feature) + node.missing_goes_left)};
}

void PackedForest::add_tree(Tree const& tree, bool linear) {
  auto const first_leaf = int(node_of_leaf_.size());
  add_leaves(tree, linear);
  int const place = tree_count_++ % trees_at_once;
  if (sizes_.full_depth < 0) return add_linked_nodes(tree, first_leaf);
  std::size_t const heap_size = std::size_t(2 * trees_at_once) << sizes_.full_depth;
  if (place == 0) full_nodes_.resize(full_nodes_.size() + heap_size);
  add_full_node(tree, 0, trees_at_once + place, &full_nodes_[full_nodes_.size() - heap_size], first_leaf);
}

void PackedForest::add_leaves(Tree const& tree, bool linear) {
  std::size_t const leaves = tree.leaf_values.size() / tree.width, stride = sizes_.leaf_stride;
  std::size_t const first = node_of_leaf_.size(), offset = stride > 1 ? tree.output : 0;
  node_of_leaf_.resize(first + leaves);
  leaf_values_.resize((first + leaves) * stride, -0.0F);
  for (std::size_t n = 0; n < tree.nodes.size(); ++n)
    if (Node const& node = tree.nodes[n]; node.is_leaf())
      node_of_leaf_[first + node.left] = tree.leaf_ids.empty() ? int(n) : tree.leaf_ids[node.left];
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    std::copy_n(&tree.leaf_values[leaf * tree.width], tree.width, &leaf_values_[(first + leaf) * stride + offset]);
    if (!tree.linear_leaves.empty()) {
      LinearLeaf const& fit = tree.linear_leaves[leaf];
      std::size_t const terms = fit.features.size() + 1;
      for (std::size_t term = 0; term < terms; ++term) {
        term_features_.push_back(term ? inputs_.term_feature_of(fit.features[term - 1]) : 0);
        coefficients_.resize(term_features_.size() * stride);
        for (int k = 0; k < tree.width; ++k)
          coefficients_[coefficients_.size() - stride + offset + k] = fit.coefficients[k * terms + term];
      }
    }
    if (linear) term_begin_.push_back(int(term_features_.size()));
  }
}

void PackedForest::add_full_node(Tree const& tree, int node, std::size_t place, FullNode* nodes, int first_leaf) const {
  Node const& here = tree.nodes[node];
  if (place / trees_at_once >> sizes_.full_depth) {
    std::size_t const leaf = first_leaf + here.left;
    nodes[place] = {bits_as<std::uint32_t>(leaf_values_[leaf * sizes_.leaf_stride]), std::uint32_t(leaf)};
  } else if (here.is_leaf()) {
    nodes[place] = {sends_all_left, 0};
    add_full_node(tree, node, 2 * place, nodes, first_leaf);
  } else {
    nodes[place] = test_of(here);
    add_full_node(tree, here.left, 2 * place, nodes, first_leaf);
    add_full_node(tree, here.left + 1, 2 * place + 1, nodes, first_leaf);
  }
}

void PackedForest::add_linked_nodes(Tree const& tree, int first_leaf) {
  auto const root = int(linked_nodes_.size());
  roots_.push_back(root);
  std::vector<int> set_begin;
  for (auto const& set : tree.category_sets) {
    set_begin.push_back(int(category_sets_.size()));
    category_sets_.push_back(std::uint32_t(set.size()));
    category_sets_.insert(category_sets_.end(), set.begin(), set.end());
    category_sets_.push_back(0);
  }
  for (Node const& node : tree.nodes) {
    if (node.is_leaf()) {
      linked_nodes_.push_back({sends_all_left, 0, int(linked_nodes_.size()), ~(first_leaf + node.left)});
    } else {
      FullNode const test = test_of(node);
      linked_nodes_.push_back(
          {test.key, test.probe, root + node.left, node.category_set < 0 ? 0 : set_begin[node.category_set]});
    }
  }
}

}  // namespace kermes::detail
