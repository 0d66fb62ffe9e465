#include "formats/imported_tree.hpp"

#include <cmath>
#include <limits>

namespace kermes::detail {

std::vector<Node> arrange(std::vector<ForeignNode> const& linked) {
  struct Parent {
    std::size_t place;
    ForeignNode const* source;
  };
  std::multimap<std::int64_t, Parent> by_left_child;
  std::vector<bool> reached(linked.size(), false);
  std::vector<Node> nodes;
  auto const append = [&](std::int64_t index) {
    if (index < 0 || index >= std::int64_t(linked.size())) fail("a child index points outside the tree");
    if (reached[index]) fail("a child index points to an ancestor, or to another node's child");
    reached[index] = true;
    ForeignNode const& source = linked[index];
    if (!source.node.is_leaf()) by_left_child.emplace(source.left, Parent{nodes.size(), &source});
    nodes.push_back(source.node);
  };

  if (linked.empty()) fail("it has no nodes");
  append(0);
  while (!by_left_child.empty()) {
    Parent const parent = by_left_child.extract(by_left_child.begin()).mapped();
    nodes[parent.place].left = std::int32_t(nodes.size());
    append(parent.source->left);
    append(parent.source->right);
  }
  return nodes;
}

float leaf_value(double value) {
  if (!std::islessequal(std::abs(value), std::numeric_limits<float>::max()))
    fail("the leaf value ", value, " does not fit in float32");
  return float(value);
}

}  // namespace kermes::detail
