#include "cli/graphviz.hpp"

#include "cli/output.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"

namespace kermes::cli {
namespace {

using detail::shortest_text;
using detail::text;

constexpr std::size_t max_listed = 12;

/// For use between quotes, where Graphviz gives a meaning to backslashes and to entities such as &lt;.
std::string escaped(std::string const& words) {
  std::string out;
  for (char const c : printable(words)) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
    if (c == '&') out += "amp;";
  }
  return out;
}

std::string split_label(Model const& model, Tree const& tree, Node const& node) {
  Feature const& feature = model.features[node.feature];
  std::string const name = scaled_name(feature_name(model, node.feature), feature.scaling);
  if (node.category_set < 0)
    return name + " < " + (feature.is_double ? shortest_text(node.threshold) : shortest_text(float(node.threshold)));
  std::vector<std::uint32_t> const& set = tree.category_sets[node.category_set];
  std::vector<std::string> members;
  for (std::size_t code = 0; code < 32 * set.size(); ++code)
    if ((set[code / 32] >> code % 32 & 1) != 0)
      members.push_back(code < feature.categories.size() ? feature.categories[code] : std::to_string(code));
  return name + " not in {" + detail::listed(members, max_listed) + "}";
}

std::string leaf_label(Model const& model, Tree const& tree, std::size_t leaf) {
  bool const linear = !tree.linear_leaves.empty() && !tree.linear_leaves[leaf].features.empty();
  std::vector<std::string> values(tree.width);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!linear) {
      values[k] = shortest_text(tree.leaf_values[leaf * tree.width + k]);
      continue;
    }
    LinearLeaf const& fit = tree.linear_leaves[leaf];
    double const* coefficient = &fit.coefficients[k * (fit.features.size() + 1)];
    values[k] = text(*coefficient);
    for (std::int32_t const j : fit.features)
      values[k] += text(" + ", *++coefficient, " ", scaled_name(feature_name(model, j), model.features[j].scaling));
  }
  return detail::listed(values, max_listed);
}

}  // namespace

std::string graphviz(Model const& model, int tree_number) {
  if (model.is_smooth()) detail::fail("--tree draws boosted trees, but this model is smooth");
  if (std::size_t(tree_number) >= model.trees.size())
    detail::fail("--tree ", tree_number, ": the model has ", model.trees.size(), " trees, numbered from 0");
  Tree const& tree = model.trees[tree_number];
  std::string dot = "digraph tree {\n";
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    Node const& node = tree.nodes[n];
    if (node.is_leaf()) {
      dot += text("  ", n, " [shape=box, label=\"", escaped(leaf_label(model, tree, node.left)), "\"];\n");
      continue;
    }
    dot += text("  ", n, " [label=\"", escaped(split_label(model, tree, node)), "\"];\n");
    dot += text("  ", n, " -> ", node.left, " [label=\"yes", node.missing_goes_left ? ", missing" : "", "\"];\n");
    dot += text("  ", n, " -> ", node.left + 1, " [label=\"no", node.missing_goes_left ? "" : ", missing", "\"];\n");
  }
  return dot + "}\n";
}

std::string feature_name(Model const& model, std::size_t feature) {
  std::string const& name = model.features[feature].name;
  return name.empty() ? "f" + std::to_string(feature) : name;
}

std::string scaled_name(std::string name, Scaling const& scaling) {
  if (scaling.offset != 0) name += " - " + shortest_text(scaling.offset);
  if (scaling.scale != 1) name = (scaling.offset != 0 ? "(" + name + ")" : name) + " / " + shortest_text(scaling.scale);
  if (scaling.transform == Transform::none) return name;
  return (scaling.transform == Transform::log ? "log(" : "asinh(") + name + ")";
}

}  // namespace kermes::cli
