#include "training/smooth/regrow.hpp"

#include <algorithm>

namespace kermes::detail {
namespace {

std::vector<int> depths_of(std::vector<SmoothNode> const& nodes) {
  std::vector<int> depths(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at)
    if (!nodes[at].is_leaf()) depths[nodes[at].left] = depths[nodes[at].left + 1] = depths[at] + 1;
  return depths;
}

/// The highest nodes whose leaves are all due. A front that moves on and on grows a chain, so before a due leaf would
/// reach the limit of depth, the lower half of its path is grown anew.
std::vector<int> roots_of(std::vector<SmoothNode> const& nodes, std::vector<bool> const& is_due, Siblings siblings) {
  constexpr int too_deep = max_smooth_depth - 8;
  std::vector<int> const depths = depths_of(nodes);
  std::vector<bool> is_whole(nodes.size()), holds_deep(nodes.size()), is_covered(nodes.size());
  for (int at = int(nodes.size()) - 1; at >= 0; --at) {
    int const left = nodes[at].left;
    holds_deep[at] =
        nodes[at].is_leaf() ? is_due[left] && depths[at] >= too_deep : holds_deep[left] || holds_deep[left + 1];
    is_whole[at] =
        nodes[at].is_leaf() ? is_due[left] : siblings == Siblings::merge && is_whole[left] && is_whole[left + 1];
    if (holds_deep[at] && depths[at] == too_deep / 2) is_whole[at] = true;
  }
  std::vector<int> roots;
  for (int at = 0; at < int(nodes.size()); ++at) {
    if (is_whole[at] && !is_covered[at]) roots.push_back(at);
    if (!nodes[at].is_leaf())
      is_covered[nodes[at].left] = is_covered[nodes[at].left + 1] = is_covered[at] || is_whole[at];
  }
  return roots;
}

std::vector<GrownNode> as_grown(std::vector<SmoothNode> const& nodes) {
  std::vector<GrownNode> grown(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    grown[at].cut = {nodes[at].input, nodes[at].threshold};
    grown[at].left = nodes[at].is_leaf() ? -1 : nodes[at].left;
  }
  return grown;
}

}  // namespace

Regrowth::Regrowth(Growth const& growth, RowLists const& all, SmoothModel const& model, std::vector<bool> const& is_due,
                   Siblings siblings)
    : growth_(growth), all_(all), old_(model.trees.empty() ? SmoothTree() : model.trees[0]) {
  if (old_.nodes.empty()) {
    old_.nodes = {{-1, 0}};
    old_.leaves.resize(1);
  }
  roots_ = roots_of(old_.nodes, is_due, siblings);
  std::vector<int> const depths = depths_of(old_.nodes);
  std::vector<int> root_depths;
  for (int const root : roots_) root_depths.push_back(depths[root]);
  std::vector<double> const no_overlaps(old_.nodes.size());
  std::vector<GrownNode> grown =
      grow_levels(growth, rows_under(growth.kernels, all, old_.nodes, no_overlaps, roots_), root_depths, 0);

  nodes_ = as_grown(old_.nodes);
  int const offset = int(nodes_.size() - roots_.size());
  for (std::size_t at = 0; at < grown.size(); ++at) {
    if (grown[at].left >= 0) grown[at].left += offset;
    (at < roots_.size() ? nodes_[roots_[at]] : nodes_.emplace_back()) = std::move(grown[at]);
  }
}

int Regrowth::splits() const {
  std::vector<bool> const is_split = kept_splits(growth_.judge, nodes_, roots_, -1);
  return int(std::count(is_split.begin(), is_split.end(), true));
}

RegrownTree Regrowth::tree(int max_splits) const {
  std::vector<bool> is_split = kept_splits(growth_.judge, nodes_, roots_, max_splits);
  auto const is_old = [&](int node) {
    return node < int(old_.nodes.size()) && !std::binary_search(roots_.begin(), roots_.end(), node);
  };
  for (int node = 0; node < int(old_.nodes.size()); ++node)
    if (is_old(node)) is_split[node] = !old_.nodes[node].is_leaf();
  PrunedTree pruned = prune(nodes_, is_split, growth_.basis);

  std::vector<int> old_leaves(pruned.tree.leaves.size(), -1);
  for (std::size_t at = 0; at < pruned.sources.size(); ++at) {
    SmoothNode const& node = pruned.tree.nodes[at];
    if (node.is_leaf() && is_old(pruned.sources[at]))
      pruned.tree.leaves[node.left] = old_.leaves[old_leaves[node.left] = old_.nodes[pruned.sources[at]].left];
  }
  pruned.tree.rms_errors = pruned.tree.max_errors = std::vector<double>(growth_.judge.outputs());
  return {fit_leaves(growth_, all_, std::move(pruned)), old_leaves};
}

SmoothTree blended(Growth const& growth, RowLists const& all, SmoothModel const& model) {
  SmoothTree const& tree = model.trees[0];
  std::vector<int> const& grade_ends = growth.basis.grade_ends();
  std::vector<GrownNode> grown = as_grown(tree.nodes);
  std::vector<bool> is_split;
  for (std::size_t at = 0; at < grown.size(); ++at) {
    is_split.push_back(!tree.nodes[at].is_leaf());
    if (is_split[at]) continue;
    SmoothLeaf const& leaf = tree.leaves[tree.nodes[at].left];
    int const terms = int(leaf.coefficients.size()) / model.outputs();
    grown[at].fit.grade = int(std::find(grade_ends.begin(), grade_ends.end(), terms) - grade_ends.begin());
    grown[at].fit.loss.rows = leaf.rows;
  }
  for (SmoothInput const& input : model.inputs) grown[0].fit.box.push_back({input.min, input.max});
  PrunedTree pruned = prune(grown, is_split, growth.basis);
  add_bands(grown, growth.basis, pruned);
  pruned.tree.rms_errors = pruned.tree.max_errors = tree.rms_errors;
  return fit_leaves(growth, all, std::move(pruned));
}

}  // namespace kermes::detail
