#include <queue>

#include "training/smooth/growth.hpp"

namespace kermes::detail {

std::vector<bool> kept_splits(Judge const& judge, std::vector<GrownNode> const& grown, std::vector<int> const& roots,
                              int max_splits) {
  std::vector<bool> does_pay(grown.size()), is_kept(grown.size());
  std::vector<HeldOutLoss> best(grown.size());
  for (int at = int(grown.size()) - 1; at >= 0; --at) {
    best[at] = grown[at].fit.loss;
    if (grown[at].left < 0 || best[at].rows == 0) continue;
    HeldOutLoss parts = best[grown[at].left];
    parts += best[grown[at].left + 1];
    if ((does_pay[at] = judge.pays(parts, best[at]))) best[at] = parts;
  }
  HeldOutLoss whole;
  for (int const root : roots) whole += grown[root].fit.loss;
  std::priority_queue<std::pair<double, int>> waiting;
  auto const offer = [&](int at) {
    double gain = 0;
    for (std::size_t k = 0; k < whole.squares.size(); ++k)
      gain += (grown[at].fit.loss.squares[k] - best[at].squares[k]) / whole.squares[k];
    if (does_pay[at]) waiting.emplace(gain, -at);
  };
  for (int const root : roots) offer(root);
  for (int splits = 0; splits != max_splits && !waiting.empty(); ++splits) {
    int const at = -waiting.top().second;
    waiting.pop();
    is_kept[at] = true;
    offer(grown[at].left);
    offer(grown[at].left + 1);
  }
  return is_kept;
}

PrunedTree prune(std::vector<GrownNode> const& grown, std::vector<bool> const& is_split, Basis const& basis) {
  PrunedTree pruned;
  SmoothTree& tree = pruned.tree;
  tree.terms = basis.terms();
  std::vector<int>& sources = pruned.sources = {0};
  for (std::size_t at = 0; at < sources.size(); ++at) {
    GrownNode const& source = grown[sources[at]];
    if (is_split[sources[at]]) {
      tree.nodes.push_back({source.cut.input, int(sources.size()), source.cut.threshold});
      sources.insert(sources.end(), {source.left, source.left + 1});
    } else {
      tree.nodes.push_back({-1, int(tree.leaves.size())});
      tree.leaves.emplace_back().rows = source.fit.loss.rows;
    }
  }
  pruned.overlaps.resize(sources.size());
  return pruned;
}

}  // namespace kermes::detail
