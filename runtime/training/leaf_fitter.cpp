#include "training/leaf_fitter.hpp"

#include <algorithm>
#include <cmath>

#include "forest_storage.hpp"
#include "linear/leaf_moments.hpp"
#include "training/constraints.hpp"

#ifdef KERMES_KOKKOS_KERNELS
#include "linear/solve_leaves.hpp"
#endif

namespace kermes::detail {
namespace {

using FeatureLists = std::vector<std::vector<std::int32_t>>;

/// Each leaf's numeric features: those it has, and then those on its path, nearest first.
FeatureLists leaf_features(Tree const& tree, std::vector<Feature> const& features) {
  std::vector<int> parents(tree.nodes.size(), -1);
  FeatureLists lists(tree.leaf_values.size() / tree.width);
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    Node const& node = tree.nodes[n];
    if (!node.is_leaf()) {
      parents[node.left] = parents[node.left + 1] = int(n);
      continue;
    }
    auto& list = lists[node.left];
    if (!tree.linear_leaves.empty()) list = tree.linear_leaves[node.left].features;
    if (list.size() > most_leaf_features)
      fail("a linear leaf has ", list.size(), " features; at most ", most_leaf_features, " can be fitted");
    for (int above = parents[n]; above >= 0 && list.size() < most_leaf_features; above = parents[above])
      if (int const f = tree.nodes[above].feature; !features[f].categorical && !std::count(list.begin(), list.end(), f))
        list.push_back(f);
  }
  return lists;
}

/// A leaf's fit in host memory: for each plane a constant value, and coefficients unless it is singular.
struct LeafFit {
  std::vector<double> values;
  std::vector<double const*> coefficients;
};

/// Mixes a fit into a linear leaf, whose features begin the new list. A constant counts as a linear leaf without
/// slopes.
void mix_linear(LinearLeaf& leaf, std::vector<std::int32_t> const& features, LeafFit const& fit, double step,
                double decay) {
  std::size_t const old_terms = leaf.features.size() + 1, planes = fit.values.size();
  bool const has_slopes =
      std::any_of(fit.coefficients.begin(), fit.coefficients.end(), [](double const* c) { return c; });
  if (has_slopes) leaf.features = features;
  std::size_t const terms = leaf.features.size() + 1;
  std::vector<double> mixed(planes * terms);
  for (std::size_t plane = 0; plane < planes; ++plane)
    for (std::size_t term = 0; term < terms; ++term) {
      double const old = term < old_terms ? leaf.coefficients[plane * old_terms + term] : 0;
      double const fitted = fit.coefficients[plane] ? fit.coefficients[plane][term] : term == 0 ? fit.values[plane] : 0;
      mixed[plane * terms + term] = decay * old + (1 - decay) * step * fitted;
    }
  leaf.coefficients = std::move(mixed);
}

}  // namespace

template <class Exec>
LeafFitter<Exec>::LeafFitter(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int most_planes)
    : rows_(rows),
      parameters_(parameters),
      quantizer_(exec, rows.targets, most_planes, false),
      combine_(rows.targets.ranks),
      leaf_of_row_(make_array<std::int32_t>(exec, "kermes::leaf_of_row", rows.targets.rows)) {}

template <class Exec>
void LeafFitter<Exec>::fit(Exec const& exec, Model& model, int index, Gradient const* gradients, bool linear,
                           double decay) {
  Tree& tree = model.trees[index];
  int const planes = tree.width, leaves = int(tree.leaf_values.size()) / planes;
  FeatureLists const lists = linear ? leaf_features(tree, model.features) : FeatureLists(leaves);
  std::size_t width = 0;
  for (auto const& list : lists) width = std::max(width, list.size());
  std::vector<std::int32_t> padded(leaves * width, -1);
  for (int leaf = 0; leaf < leaves; ++leaf)
    std::copy(lists[leaf].begin(), lists[leaf].end(), padded.data() + leaf * width);

  std::int64_t const rows = rows_.targets.rows;
  std::size_t const fits = std::size_t(leaves) * planes, moment_count = LeafProblem::first_moment(int(width) + 1);
  make_room(exec, "kermes::leaf_ranges", ranges_, 2 * padded.size());
  make_room(exec, "kermes::leaf_moments", moments_, fits * moment_count);
  make_room(exec, "kermes::leaf_coefficients", coefficients_, fits * (width + 1));
  fill(exec, ranges_, 0);
  fill(exec, moments_, 0);
  auto const features = to_device(exec, "kermes::leaf_features", padded);
  ForestStorage<Exec> const packed(exec, model, index, index + 1);
  LeafProblem const problem{rows_.x,
                            leaves,
                            planes,
                            int(width),
                            features.data(),
                            leaf_of_row_.data(),
                            reinterpret_cast<LeafRange*>(ranges_.data()),
                            moments_.data()};
  Channels const channels = quantizer_(exec, gradients + tree.output * rows, planes);
  for_each(exec, "kermes::place_rows", rows, PlaceRows{problem, packed.trees});
  combine_(exec, Combine::max, ranges_.data(), 2 * padded.size());
  RowBlocks const blocks = RowBlocks::of(exec, rows, planes, 1024, 1 << 20);
  for_each_team(exec, "kermes::sum_moments", blocks.teams(),
                SumMoments < on_host<Exec> ? 32768 : 4096 > {problem, blocks, channels});
  combine_(exec, Combine::sum, moments_.data(), fits * moment_count);
  if (width > 0) {
#ifdef KERMES_KOKKOS_KERNELS
    for_each(exec, "kermes::solve_leaves", fits,
             SolveLeaves{problem, channels.units, parameters_.linear_lambda, coefficients_.data()});
#else
    fail("fitting linear leaves needs Kokkos Kernels; build with KERMES_KOKKOS_KERNELS=ON");
#endif
  }
  quantizer_.require_finite(exec);
  auto const units = to_host(exec, channels.units, planes);
  auto const moments = to_host(exec, moments_.data(), fits * moment_count);
  auto const coefficients = to_host(exec, coefficients_.data(), width > 0 ? fits * (width + 1) : 0);

  for (int leaf = int(tree.linear_leaves.size()); linear && leaf < leaves; ++leaf)
    tree.linear_leaves.push_back(
        {{}, {&tree.leaf_values[std::size_t(leaf) * planes], &tree.leaf_values[std::size_t(leaf) * planes] + planes}});
  SplitRule const rule{parameters_.lambda, parameters_.alpha, 0, 0, max_delta_step(parameters_), nullptr};
  double const step = parameters_.eta / parameters_.num_parallel_tree;
  for (int leaf = 0; leaf < leaves; ++leaf) {
    LeafFit found;
    bool reached = false;
    for (std::size_t at = std::size_t(leaf) * planes; at < std::size_t(leaf + 1) * planes; ++at) {
      Units const& unit = units[at % planes];
      Totals const totals{double(moments[at * moment_count]) * unit.fine_g.size,
                          double(moments[at * moment_count + 1]) * unit.fine_h.size};
      bool const solved = !lists[leaf].empty() && !std::isnan(coefficients[at * (width + 1)]);
      found.values.push_back(rule.weight(totals, {no_score, -no_score}));
      found.coefficients.push_back(solved ? &coefficients[at * (width + 1)] : nullptr);
      reached |= totals.h > 0;
    }
    if (!reached) continue;
    if (linear) mix_linear(tree.linear_leaves[leaf], lists[leaf], found, step, decay);
    for (int plane = 0; plane < planes; ++plane) {
      float& value = tree.leaf_values[std::size_t(leaf) * planes + plane];
      value = narrow(decay * value + (1 - decay) * step * found.values[plane]);
    }
  }
}

#define KERMES_INSTANTIATE(Exec) template class LeafFitter<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
