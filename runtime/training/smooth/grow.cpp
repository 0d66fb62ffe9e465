#include "training/smooth/growth.hpp"

namespace kermes::detail {
namespace {

bool may_split(GrownNode const& node, int max_leaves) {
  return !node.fit.is_accurate && node.patience > 0 && node.depth + 2 < max_smooth_depth &&
         node.fit.loss.rows >= 2 * Basis::rows_per_term && node.depth + 1 != max_leaves;
}

/// A split that does not pay may lead to one that does, as in a chequerboard, unless its sides have too few rows.
int patience_below(Judge const& judge, GrownNode const& parent, HeldOutLoss const& parts) {
  if (parent.cut.is_forced || judge.pays(parts, parent.fit.loss)) return GrownNode().patience;
  bool const is_starved = parts.log_variance() > parent.fit.loss.log_variance() + double(parts.squares.size());
  return is_starved ? 0 : parent.patience - 1;
}

}  // namespace

std::vector<GrownNode> grow_levels(Growth const& growth, RowLists lists, std::vector<int> const& depths,
                                   int max_leaves) {
  std::vector<GrownNode> nodes;
  for (Fit& fit : growth.judge.fit(growth.kernels, lists, growth.basis, Scrutiny::node)) {
    GrownNode& root = nodes.emplace_back();
    root.fit = std::move(fit);
    root.depth = depths[nodes.size() - 1];
    root.is_root = true;
    root.promises.resize(growth.judge.inputs());
  }
  for (int first = 0;;) {
    std::vector<GrownNode*> level;
    for (int at = first; at < int(nodes.size()); ++at)
      level.push_back(may_split(nodes[at], max_leaves) ? &nodes[at] : nullptr);
    find_cuts(growth, lists, level);

    std::vector<RowFilter> sides;
    for (int list = 0; list < lists.size(); ++list) {
      Cut const& cut = nodes[first + list].cut;
      if (cut.input < 0) continue;
      RowFilter left{list, cut.input}, right = left;
      left.high = right.low = cut.threshold;
      sides.insert(sides.end(), {left, right});
    }
    if (sides.empty()) return nodes;
    lists = growth.kernels.select(lists, sides);
    std::vector<Fit> fits = growth.judge.fit(growth.kernels, lists, growth.basis, Scrutiny::node);

    int const next = int(nodes.size());
    nodes.resize(next + sides.size());
    for (int side = 0; side < int(sides.size()); side += 2) {
      GrownNode& parent = nodes[first + sides[side].list];
      parent.left = next + side;
      HeldOutLoss parts = fits[side].loss;
      parts += fits[side + 1].loss;
      for (int const child : {side, side + 1})
        nodes[next + child] = {std::move(fits[child]),
                               parent.depth + 1,
                               false,
                               patience_below(growth.judge, parent, parts),
                               parent.promises,
                               {},
                               -1};
    }
    first = next;
  }
}

void widen_ranges(SmoothModel& model, std::vector<Extent> const& extents) {
  auto extent = extents.begin();
  auto const widen = [&](double& min, double& max) {
    min = model.trees.empty() ? extent->low : std::min(min, extent->low);
    max = model.trees.empty() ? extent->high : std::max(max, extent->high);
    ++extent;
  };
  for (SmoothInput& input : model.inputs) widen(input.min, input.max);
  for (int k = 0; k < model.outputs(); ++k) widen(model.label_mins[k], model.label_maxes[k]);
}

SmoothTree grow_smooth_tree(ListKernels& kernels, Judge const& judge, RowLists const& all, int axes,
                            SmoothSettings const& settings) {
  Basis const basis = choose_terms(kernels, all, axes, settings.max_degree);
  Growth const growth{kernels, judge, basis};
  std::vector<GrownNode> const grown = grow_levels(growth, all, {0}, settings.max_leaves);
  PrunedTree pruned = prune(grown, kept_splits(judge, grown, {0}, settings.max_leaves - 1), basis);
  add_bands(grown, basis, pruned);
  return fit_leaves(growth, all, std::move(pruned));
}

}  // namespace kermes::detail
