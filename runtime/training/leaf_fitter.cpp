#include "training/leaf_fitter.hpp"

#include <algorithm>
#include <cmath>

#include "prediction/forest_storage.hpp"
#include "training/constraints.hpp"

#ifdef KERMES_KOKKOS_KERNELS
#include "linear/solve_leaves.hpp"
#endif

namespace kermes::detail {
namespace {

/// A leaf's fit in host memory: for each leaf output a constant value, and coefficients unless it is singular.
struct LeafFit {
  std::vector<double> values;
  std::vector<double const*> coefficients;
};

/// Mixes a fit into a linear leaf, whose features begin the new list. A constant counts as a linear leaf without
/// slopes.
void mix_linear(LinearLeaf& leaf, std::vector<std::int32_t> const& features, LeafFit const& fit, double step,
                double decay) {
  std::size_t const old_terms = leaf.features.size() + 1, leaf_outputs = fit.values.size();
  bool const has_slopes =
      std::any_of(fit.coefficients.begin(), fit.coefficients.end(), [](double const* c) { return c; });
  if (has_slopes) leaf.features = features;
  std::size_t const terms = leaf.features.size() + 1;
  std::vector<double> mixed(leaf_outputs * terms);
  for (std::size_t leaf_output = 0; leaf_output < leaf_outputs; ++leaf_output)
    for (std::size_t term = 0; term < terms; ++term) {
      double const old = term < old_terms ? leaf.coefficients[leaf_output * old_terms + term] : 0;
      double const fitted = fit.coefficients[leaf_output] ? fit.coefficients[leaf_output][term]
                            : term == 0                   ? fit.values[leaf_output]
                                                          : 0;
      mixed[leaf_output * terms + term] = decay * old + (1 - decay) * step * fitted;
    }
  leaf.coefficients = std::move(mixed);
}

}  // namespace

template <class Exec>
LeafFitter<Exec>::LeafFitter(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters,
                             int max_leaf_outputs)
    : rows_(rows),
      parameters_(parameters),
      quantizer_(exec, rows.targets, rows.memory, max_leaf_outputs, false),
      combine_(rows.targets.ranks),
      leaf_of_row_(make_array<std::int32_t>(exec, "kermes::leaf_of_row", rows.targets.rows)) {}

template <class Exec>
std::vector<Interval> LeafFitter<Exec>::closed_cells(Exec const& exec, std::vector<LeafCell> const& cells,
                                                     std::size_t width) {
  std::vector<std::int32_t> unknown;
  for (LeafCell const& cell : cells)
    for (std::int32_t const feature : cell.features)
      if (feature_ranges_.emplace(feature, ValueRange{}).second) unknown.push_back(feature);
  if (!unknown.empty()) {
    auto const features = to_device(exec, "kermes::leaf_features", unknown);
    auto const ranges = to_device(exec, "kermes::feature_ranges", std::vector<ValueRange>(unknown.size()));
    for_each(exec, "kermes::feature_ranges", rows_.targets.rows * std::int64_t(unknown.size()),
             WidenFeatureRanges{rows_.x, rows_.targets.weights(), features, int(unknown.size()), ranges});
    combine_(exec, Combine::max, &ranges.data()->highest_key, 2 * unknown.size());
    auto const found = to_host(exec, ranges);
    for (std::size_t i = 0; i < unknown.size(); ++i) feature_ranges_[unknown[i]] = found[i];
  }
  std::vector<Interval> closed(cells.size() * width);
  for (std::size_t leaf = 0; leaf < cells.size(); ++leaf)
    for (std::size_t j = 0; j < cells[leaf].features.size(); ++j) {
      auto const [low, high] = cells[leaf].bounds[j];
      ValueRange const& data = feature_ranges_[cells[leaf].features[j]];
      closed[leaf * width + j] = {std::isinf(low) ? data.lowest() : low, std::isinf(high) ? data.highest() : high};
    }
  return closed;
}

template <class Exec>
void LeafFitter<Exec>::fit(Exec const& exec, Model& model, int index, Gradient const* gradients, LeafUpdate update) {
  Region const region("kermes::fit_leaves");
  auto const [linear, step, decay] = update;
  Tree& tree = model.trees[index];
  int const leaf_outputs = tree.width, leaves = int(tree.leaf_values.size()) / leaf_outputs;
  auto const cells = linear ? leaf_cells(tree, model.features) : std::vector<LeafCell>(leaves);
  std::size_t width = 0;
  for (LeafCell const& cell : cells) width = std::max(width, cell.features.size());
  std::vector<std::int32_t> padded(leaves * width, -1);
  for (int leaf = 0; leaf < leaves; ++leaf)
    std::copy(cells[leaf].features.begin(), cells[leaf].features.end(), padded.data() + leaf * width);

  std::int64_t const rows = rows_.targets.rows;
  std::size_t const fits = std::size_t(leaves) * leaf_outputs, moment_count = LeafProblem::first_moment(int(width) + 1);
  make_room(exec, "kermes::leaf_maxima", maxima_, 2 * padded.size() + fits);
  make_room(exec, "kermes::leaf_moments", moments_, fits * moment_count);
  make_room(exec, "kermes::leaf_coefficients", coefficients_, fits * (width + 1));
  make_room(exec, "kermes::leaf_scales", scales_, 2 * padded.size());
  fill(exec, maxima_, 0);
  fill(exec, moments_, 0);
  auto const features = to_device(exec, "kermes::leaf_features", padded);
  auto const bounds = to_device(exec, "kermes::leaf_cells", closed_cells(exec, cells, width));
  ForestStorage<Exec> const packed(exec, model, {&tree});
  LeafProblem const problem{rows_.x,
                            tree.nodes[0].feature,
                            leaves,
                            leaf_outputs,
                            int(width),
                            features,
                            leaf_of_row_,
                            reinterpret_cast<ValueRange*>(maxima_.data()),
                            reinterpret_cast<LeafProblem::Scale*>(scales_.data()),
                            maxima_.data() + 2 * padded.size(),
                            moments_.data()};
  SplitRule const rule{parameters_.lambda, parameters_.alpha, 0, 0, max_delta_step(parameters_), nullptr};
  GradientColumns const gradient_columns = quantizer_(exec, gradients + tree.output * rows, leaf_outputs);
  constexpr int at_once = Tuning<Exec>::template vector_width<8>;
  for_each(exec, "kermes::place_rows", divide_up<std::int64_t>(rows, at_once),
           PlaceRows<at_once>{problem, packed.trees, gradient_columns});
  combine_(exec, Combine::max, maxima_.data(), 2 * padded.size() + fits);
  for_each(exec, "kermes::leaf_scales", std::int64_t(padded.size()), FindScales{problem});
  RowBlocks const blocks = RowBlocks::of(exec, rows, leaf_outputs, 1024, 1 << 20);
  for_each_team(exec, "kermes::sum_moments", blocks.teams(),
                SumMoments<Tuning<Exec>::max_moment_words>{problem, blocks, gradient_columns});
  combine_(exec, Combine::sum, moments_.data(), fits * moment_count);
  if (width > 0) {
#ifdef KERMES_KOKKOS_KERNELS
    for_each(exec, "kermes::solve_leaves", fits,
             SolveLeaves{problem, bounds, gradient_columns.units, rule, parameters_.linear_lambda, coefficients_});
#else
    fail("fitting linear leaves needs Kokkos Kernels; build with KERMES_KOKKOS_KERNELS=ON");
#endif
  }
  quantizer_.require_finite(exec);
  auto const units = to_host(exec, gradient_columns.units, leaf_outputs);
  auto const moments = to_host(exec, moments_.data(), fits * moment_count);
  auto const coefficients = to_host(exec, coefficients_.data(), width > 0 ? fits * (width + 1) : 0);

  for (int leaf = int(tree.linear_leaves.size()); linear && leaf < leaves; ++leaf)
    tree.linear_leaves.push_back({{},
                                  {&tree.leaf_values[std::size_t(leaf) * leaf_outputs],
                                   &tree.leaf_values[std::size_t(leaf) * leaf_outputs] + leaf_outputs}});
  for (int leaf = 0; leaf < leaves; ++leaf) {
    LeafFit found;
    bool reached = false;
    for (std::size_t at = std::size_t(leaf) * leaf_outputs; at < std::size_t(leaf + 1) * leaf_outputs; ++at) {
      Units const& unit = units[at % leaf_outputs];
      Totals const totals{double(moments[at * moment_count]) * unit.fine_g.size,
                          double(moments[at * moment_count + 1]) * unit.fine_h.size};
      bool const solved = !cells[leaf].features.empty() && !std::isnan(coefficients[at * (width + 1)]);
      found.values.push_back(rule.weight(totals, {no_score, -no_score}));
      found.coefficients.push_back(solved ? &coefficients[at * (width + 1)] : nullptr);
      reached |= totals.h > 0;
    }
    if (!reached) continue;
    if (linear) mix_linear(tree.linear_leaves[leaf], cells[leaf].features, found, step, decay);
    for (int leaf_output = 0; leaf_output < leaf_outputs; ++leaf_output) {
      float& value = tree.leaf_values[std::size_t(leaf) * leaf_outputs + leaf_output];
      value = narrow(decay * value + (1 - decay) * step * found.values[leaf_output]);
    }
  }
}

#define KERMES_INSTANTIATE(Exec) template class LeafFitter<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
