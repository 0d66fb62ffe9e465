#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// A node as other libraries store it: its children may be anywhere. A leaf has none, and `node.left` is its own.
struct ForeignNode {
  Node node;
  std::int64_t left = -1;
  std::int64_t right = -1;
};

/// The nodes that node 0 reaches, with siblings adjacent and after their parent. Where that holds already, each keeps
/// its number.
std::vector<Node> arrange(std::vector<ForeignNode> const& linked);

/// Rounds to float. Throws if it does not fit.
float leaf_value(double value);

}  // namespace kermes::detail
