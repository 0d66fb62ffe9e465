#include <kermes/importance.hpp>

namespace kermes {

std::vector<double> importances(Model const& model, Importance measure) {
  validate(model);
  if (model.is_smooth())
    detail::fail("a smooth model has no importances; its Jacobian tells how much each feature matters");
  bool const of_gain = measure == Importance::gain || measure == Importance::total_gain;
  std::vector<double> splits(model.features.size()), totals(model.features.size());
  for (Tree const& tree : model.trees) {
    for (Node const& node : tree.nodes) {
      if (node.is_leaf()) continue;
      splits[node.feature] += 1;
      totals[node.feature] += of_gain ? node.gain : node.cover;
    }
  }
  if (measure == Importance::weight) return splits;
  if (measure == Importance::total_gain || measure == Importance::total_cover) return totals;
  for (std::size_t j = 0; j < totals.size(); ++j)
    if (splits[j] > 0) totals[j] /= splits[j];
  return totals;
}

}  // namespace kermes
