#include "training/dropout.hpp"

#include <algorithm>
#include <kermes/detail/numerics/float_bits.hpp>
#include <kermes/detail/numerics/random.hpp>
#include <numeric>

namespace kermes::detail {
namespace {

/// An unweighted leaf has 21 significant bits. So a weighted one, rounded to 24, still tells it exactly, and a tree
/// gathers no error however often its weight changes.
void reweigh(Tree& tree, double from, double to) {
  constexpr std::uint64_t half = 1ULL << 31;
  for (float& value : tree.leaf_values)
    value = narrow(to * bits_as<double>((bits_as<std::uint64_t>(value / from) + half) & ~(2 * half - 1)));
}

}  // namespace

Dropout::Dropout(Parameters const& parameters, Model const& model, int rounds) : parameters_(parameters) {
  while (round_ < rounds) end_round(model.round_ends[round_]);
}

void Dropout::draw() {
  std::size_t const trees = weights_.size();
  Random const random(parameters_.seed, round_, Purpose::dropout), of_trees = random.of(0);
  dropped_.assign(trees, false);
  if (trees == 0 || random.uniform(1) < parameters_.skip_drop) return;
  std::vector<double> shares = parameters_.sample_type == "weighted" ? weights_ : std::vector<double>(trees, 1);
  double const total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (std::size_t tree = 0; tree < trees; ++tree)
    dropped_[tree] = of_trees.uniform(tree) < parameters_.rate_drop * (shares[tree] * double(trees) / total);
  if (!parameters_.one_drop || std::find(dropped_.begin(), dropped_.end(), true) != dropped_.end()) return;
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  dropped_[std::upper_bound(shares.begin(), shares.end() - 1, random.uniform(2) * total) - shares.begin()] = true;
}

void Dropout::end_round(std::size_t trees) {
  constexpr double least_weight = 0x1p-60;  // leaves must stay normal floats
  auto const dropped = double(std::count(dropped_.begin(), dropped_.end(), true));
  double const rate = parameters_.eta / double(std::max<std::size_t>(trees - weights_.size(), 1));
  double const as_many_as = parameters_.normalize_type == "forest" ? 1 : dropped;
  for (std::size_t tree = 0; tree < dropped_.size(); ++tree)
    if (dropped_[tree]) weights_[tree] = std::max(weights_[tree] * as_many_as / (as_many_as + rate), least_weight);
  weights_.resize(trees, dropped > 0 ? 1 / (as_many_as + rate) : 1);
  ++round_;
  draw();
}

TreeList Dropout::kept(Model const& model) const {
  TreeList trees;
  for (std::size_t tree = 0; tree < dropped_.size(); ++tree)
    if (!dropped_[tree]) trees.push_back(&model.trees[tree]);
  return trees;
}

void Dropout::absorb(Model& model) {
  std::vector<double> const before = weights_;
  end_round(model.trees.size());
  for (std::size_t tree = 0; tree < weights_.size(); ++tree)
    if (tree >= before.size() || before[tree] != weights_[tree])
      reweigh(model.trees[tree], tree < before.size() ? before[tree] : 1, weights_[tree]);
}

Model Dropout::rewound(Model model, Parameters const& parameters, int rounds) {
  if (drops_trees(parameters)) {
    Dropout const now(parameters, model, model.rounds()), then(parameters, model, rounds);
    for (std::size_t tree = 0; tree < then.weights_.size(); ++tree)
      if (now.weights_[tree] != then.weights_[tree])
        reweigh(model.trees[tree], now.weights_[tree], then.weights_[tree]);
  }
  return first_rounds(std::move(model), rounds);
}

}  // namespace kermes::detail
