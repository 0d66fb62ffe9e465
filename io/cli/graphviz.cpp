#include "cli/graphviz.hpp"

#include "cli/output.hpp"
#include "formats/node_labels.hpp"

namespace kermes::cli {
namespace {

using detail::text;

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

}  // namespace

std::string graphviz(Model const& model, int tree_number) {
  if (model.is_smooth()) detail::fail("--tree draws boosted trees, but this model is smooth");
  if (std::size_t(tree_number) >= model.trees.size())
    detail::fail("--tree ", tree_number, ": the model has ", model.trees.size(), " trees, numbered from 0");
  Tree const& tree = model.trees[tree_number];
  std::string dot = "digraph tree {\n";
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    Node const& node = tree.nodes[n];
    dot += text("  ", n, node.is_leaf() ? " [shape=box, " : " [", "label=\"",
                escaped(detail::node_label(model, tree, node)), "\"];\n");
    if (node.is_leaf()) continue;
    dot += text("  ", n, " -> ", node.left, " [label=\"yes", node.missing_goes_left ? ", missing" : "", "\"];\n");
    dot += text("  ", n, " -> ", node.left + 1, " [label=\"no", node.missing_goes_left ? "" : ", missing", "\"];\n");
  }
  return dot + "}\n";
}

}  // namespace kermes::cli
