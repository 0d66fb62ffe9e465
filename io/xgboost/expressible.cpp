#include <set>

#include "model/float32.hpp"
#include "parameters/number_text.hpp"
#include "xgboost/objectives.hpp"
#include "xgboost/xgboost.hpp"

namespace kermes::detail {
namespace {

template <class... Parts>
[[noreturn]] void refuse(Parts const&... what) {
  fail("XGBoost cannot express ", what..., "; save the model as .h5");
}

/// LightGBM compares every feature as a double, needed or not. Its thresholds, rounded up, route all float32 rows
/// rightly, and those are all that XGBoost takes. Thresholds that then merge show that the rows were finer.
void check_thresholds(std::size_t feature, std::set<double> const& thresholds) {
  constexpr double lightgbm_infinity = 1e300;
  std::optional<double> previous;
  for (double const threshold : thresholds) {
    if (std::abs(threshold) >= lightgbm_infinity) continue;
    if (std::abs(threshold) > FLT_MAX)
      refuse("the threshold ", shortest_text(threshold), " of feature ", feature, ", which is past float32");
    if (previous && float32_at_or_above(*previous) == float32_at_or_above(threshold))
      refuse("the thresholds ", shortest_text(*previous), " and ", shortest_text(threshold), " of feature ", feature,
             ", which are one float32");
    previous = threshold;
  }
}

void check_doubles(Model const& model) {
  std::map<std::size_t, std::set<double>> thresholds;
  for (Tree const& tree : model.trees)
    for (Node const& node : tree.nodes)
      if (!node.is_leaf() && model.features[node.feature].is_double) thresholds[node.feature].insert(node.threshold);
  for (auto const& [feature, values] : thresholds) check_thresholds(feature, values);
}

}  // namespace

void require_expressible(Model const& model) {
  if (model.is_smooth()) refuse("a smooth model");
  for (auto const& [j, feature] : model.features.stored()) {
    if (!feature.scaling.is_identity()) refuse("the transform or scaling of feature ", j);
    if (feature.zero_is_missing) refuse("that zero is missing in feature ", j);
    if (feature.is_double && !model.lightgbm_inputs)
      refuse("feature ", j, ", whose values need doubles to be told apart, as it rounds them to float32");
  }
  for (std::size_t k = 0; k < model.outputs.size(); ++k)
    if (!model.outputs[k].scaling.is_identity()) refuse("the transform or scaling of output ", k);
  if (!model.missing_values.empty()) refuse("that ", model.missing_values[0], " stands for a missing value");
  if (model.trees.empty() && model.parameters.count("linear_tree") > 0) refuse("linear leaves");
  for (Tree const& tree : model.trees) {
    if (!tree.linear_leaves.empty()) refuse("linear leaves");
    if (tree.width != model.trees[0].width) refuse("scalar and vector leaves in one model");
  }
  if (!find_xgboost_objective(model.link)) refuse("the output transform of objective ", model.objective);
  check_doubles(model);
}

}  // namespace kermes::detail
