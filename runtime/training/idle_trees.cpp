#include "training/idle_trees.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/exact_sums.hpp"
#include "objectives/labels.hpp"
#include "training/grower.hpp"

namespace kermes::detail {
namespace {

constexpr std::pair<char const*, double Parameters::*> suspects[] = {
    {"min_child_weight", &Parameters::min_child_weight},
    {"gamma", &Parameters::gamma},
    {"alpha", &Parameters::alpha},
    {"lambda", &Parameters::lambda}};

/// A lambda that dwarfs the hessians lets a tree split, but leaves nothing of its leaves.
bool is_idle(Tree const& tree, double lambda) { return tree.nodes.size() == 1 || tree.nodes[0].cover < 1e-4 * lambda; }

/// Rounded gradients let even constant labels split, into leaves that are all but equal.
bool has_distinct_leaves(Tree const& stump) {
  for (int leaf_output = 0; leaf_output < stump.width; ++leaf_output) {
    double const left = stump.leaf_values[leaf_output], right = stump.leaf_values[stump.width + leaf_output];
    if (std::abs(left - right) > 1e-3 * std::abs(left)) return true;
  }
  return false;
}

/// The terms of a margin's squared Newton residuals. Their mean is the gain of a split of noise.
struct SquaredResidual {
  Gradient const* gradients;
  std::int64_t rows;

  KOKKOS_INLINE_FUNCTION double operator()(int margin, std::int64_t row) const {
    Gradient const x = gradients[margin * rows + row];
    return x.h > 0 ? double(x.g) * x.g / x.h : 0;
  }
};

Parameters stump_parameters(Parameters p) {
  p.max_depth = p.num_parallel_tree = 1;
  p.eta = p.subsample = p.colsample_bytree = p.colsample_bylevel = p.colsample_bynode = 1;
  return p;
}

}  // namespace

bool is_idle(Model const& model, Parameters const& parameters) {
  return std::all_of(model.trees.begin(), model.trees.end(),
                     [&](Tree const& tree) { return is_idle(tree, parameters.lambda); });
}

template <class Exec>
Hindrance find_hindrance(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int margins,
                         Gradient const* gradients) {
  // A handful of rows, fitted margins and noise rightly give no split, unless the weights are the cause.
  constexpr int handful = 64;
  constexpr double beyond_luck = 25;  // five standard deviations
  auto const count = double(rows.targets.weighted_rows);
  double const weight = total_weight(exec, rows.targets);
  bool const has_base = combined(rows.given.communicator, Combine::max, rows.given.base_margins.matrix.given());
  bool const is_light = weight < count / 2;
  if ((count < handful || has_base) && !is_light) return {};
  auto const squares = ExactSums<Exec>(exec, rows.targets.ranks, margins)(
      exec, "kermes::squared_residuals", rows.targets.rows, SquaredResidual{gradients, rows.targets.rows});
  auto const is_signal = [&](Tree const& stump) {
    auto const first = squares.begin() + stump.output;
    return is_light || stump.nodes[0].gain > beyond_luck * std::accumulate(first, first + stump.width, 0.0) / count;
  };

  double hessians = 0;
  auto const learns = [&](Parameters const& trial, bool beyond_noise = false) {
    Grower<Exec> grower(exec, rows, trial, margins);
    grower.grow_round(exec, gradients, 0, nullptr);
    std::vector<Tree> const stumps = grower.take_trees(exec);
    hessians = stumps[0].nodes[0].cover;
    return std::any_of(stumps.begin(), stumps.end(), [&](Tree const& stump) {
      return !is_idle(stump, trial.lambda) && has_distinct_leaves(stump) && (!beyond_noise || is_signal(stump));
    });
  };
  Parameters const as_given = stump_parameters(parameters);
  Parameters freed = as_given;
  for (auto const& suspect : suspects) freed.*suspect.second = 0;
  if (!learns(freed, true)) return {};

  // Each that blocks the way alone is to blame; if none does, all are together.
  std::string alone, together;
  for (auto const& [name, member] : suspects) {
    if (parameters.*member == 0) continue;
    Parameters trial = freed;
    trial.*member = parameters.*member;
    std::string const setting = text(name, "=", parameters.*member);
    together += (together.empty() ? "" : " and ") + setting;
    if (!learns(trial)) alone += (alone.empty() ? "" : " and ") + setting;
  }
  if (together.empty()) return {};
  bool const may_yet_split = !parameters.base_score.empty() || learns(as_given);
  return {text("the model would be a constant, as no tree can learn with ", alone.empty() ? together : alone, ": the ",
               std::int64_t(count), " rows' weights sum to ", weight, " and their hessians to ", hessians,
               "; set that lower, or scale the weights or labels up"),
          may_yet_split ? 100 : 0};
}

#define KERMES_INSTANTIATE(Exec) \
  template Hindrance find_hindrance(Exec const&, Rows<Exec> const&, Parameters const&, int, Gradient const*);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
