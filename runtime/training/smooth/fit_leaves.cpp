#include <algorithm>
#include <cmath>
#include <limits>

#include "training/smooth/growth.hpp"

namespace kermes::detail {
namespace {

void store(Growth const& growth, Solution const& solution, SmoothLeaf& leaf) {
  int const grade = growth.judge(solution, growth.basis).grade, terms = growth.basis.grade_ends()[grade];
  int const outputs = growth.judge.outputs();
  for (int axis = 0; axis < growth.basis.axes(); ++axis) {
    leaf.centers.push_back(solution.extents[axis].center());
    leaf.radii.push_back(usable_radius(solution.extents[axis]));
  }
  leaf.guards = guards_of(solution, growth.basis, growth.basis.max_power(terms));
  // A new row exceeds the worst of n with a chance of 1 / (n + 1), so few rows need a wide margin. So do rows that are
  // thin in many ways: they tend to lie along a few trajectories, where each is vouched for by its neighbours.
  auto const guards = double(leaf.guards.size());
  double const margin = (1 + 10 / double(solution.rows)) * std::max(guards * guards / 12, growth.judge.least_margin());
  double inflation = 0, varying = 0;
  for (int k = 0; k < outputs; ++k) {
    Extent const& labels = solution.extents[growth.judge.inputs() + k];
    double const radius = usable_radius(labels);
    std::vector<double> coefficients(solution.projections + k * solution.terms,
                                     solution.projections + k * solution.terms + terms);
    solution.to_coefficients(terms, coefficients.data());
    double size = std::abs(labels.center());
    for (double& coefficient : coefficients) size += std::abs(coefficient *= radius);
    coefficients[0] += labels.center();
    leaf.coefficients.insert(leaf.coefficients.end(), coefficients.begin(), coefficients.end());
    int const at = grade * outputs + k;
    leaf.errors.push_back(solution.rows < Basis::rows_per_term ? std::numeric_limits<double>::infinity()
                                                               : margin * solution.worst[at] * radius + 0x1p-50 * size);
    if (solution.losses[at] < solution.squares[at] / 2) continue;  // only rounding is left
    inflation += std::clamp(std::sqrt(solution.losses[at] / solution.squares[at]), 1.0, max_inflation);
    ++varying;
  }
  leaf.inflation = varying > 0 ? inflation / varying : 1;
}

}  // namespace

RowLists rows_under(ListKernels& kernels, RowLists lists, std::vector<SmoothNode> const& nodes,
                    std::vector<double> const& overlaps, std::vector<int> const& wanted) {
  std::vector<int> places(nodes.size(), -1);
  for (int at = 0; at < int(wanted.size()); ++at) places[wanted[at]] = at;
  std::vector<bool> is_on_the_way(nodes.size());
  for (int at = int(nodes.size()) - 1; at >= 0; --at)
    is_on_the_way[at] = places[at] >= 0 ||
                        (!nodes[at].is_leaf() && (is_on_the_way[nodes[at].left] || is_on_the_way[nodes[at].left + 1]));

  std::vector<int> level{0};
  while (std::any_of(level.begin(), level.end(), [&](int at) { return places[at] < 0; })) {
    std::vector<RowFilter> filters;
    std::vector<int> below;
    auto const go = [&](int to, RowFilter const& filter) {
      if (!is_on_the_way[to]) return;
      filters.push_back(filter);
      below.push_back(to);
    };
    for (int list = 0; list < lists.size(); ++list) {
      SmoothNode const& node = nodes[level[list]];
      if (places[level[list]] >= 0) {
        go(level[list], {list});
        continue;
      }
      RowFilter left{list, node.input}, right = left;
      left.high = node.threshold + overlaps[level[list]];
      right.low = node.threshold - overlaps[level[list]];
      go(node.left, left);
      go(node.left + 1, right);
    }
    lists = kernels.select(lists, filters);
    level = std::move(below);
  }
  std::vector<RowFilter> in_order(level.size());
  for (int list = 0; list < lists.size(); ++list) in_order[places[level[list]]].list = list;
  return kernels.select(lists, in_order);
}

SmoothTree fit_leaves(Growth const& growth, RowLists const& all, PrunedTree pruned) {
  SmoothTree& tree = pruned.tree;
  std::vector<int> empty;
  for (int at = 0; at < int(tree.nodes.size()); ++at)
    if (tree.nodes[at].is_leaf() && tree.leaves[tree.nodes[at].left].errors.empty()) empty.push_back(at);
  auto const take = [&](Solution const& solution) {
    store(growth, solution, tree.leaves[tree.nodes[empty[solution.list]].left]);
  };
  growth.kernels.fit(rows_under(growth.kernels, all, tree.nodes, pruned.overlaps, empty), growth.basis,
                     {Scrutiny::leaf, {}, take});
  std::size_t used = growth.basis.axes() + 1;
  for (SmoothLeaf const& leaf : tree.leaves)
    used = std::max(
        {used, leaf.coefficients.size() / leaf.errors.size(), leaf.guards.empty() ? 0 : leaf.guards.back().size()});
  tree.terms.resize(used);
  return std::move(tree);
}

}  // namespace kermes::detail
