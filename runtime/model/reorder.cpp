#include "model/reorder.hpp"

#include <algorithm>
#include <utility>

namespace kermes::detail {
namespace {

/// Moves the first block of `size` items for each feature.
template <class T>
void move_blocks(std::vector<T>& items, std::size_t size, std::vector<int> const& positions) {
  std::vector<T> const before = items;
  for (std::size_t j = 0; j < positions.size(); ++j) std::copy_n(&before[j * size], size, &items[positions[j] * size]);
}

}  // namespace

Model reordered(Model model, std::vector<int> const& positions) {
  auto const move = [&](std::int32_t& feature) { feature = feature < 0 ? feature : positions[feature]; };
  FeatureList const features = model.features;
  for (std::size_t j = 0; j < positions.size(); ++j) model.features[positions[j]] = features[j];
  for (Tree& tree : model.trees) {
    for (Node& node : tree.nodes) move(node.feature);
    for (LinearLeaf& leaf : tree.linear_leaves) std::for_each(leaf.features.begin(), leaf.features.end(), move);
  }
  for (SmoothInput& input : model.smooth.inputs) move(input.feature);
  model.surrogate = {};

  Validity& validity = model.validity;
  if (validity.ranges.empty()) return model;
  move_blocks(validity.ranges, 2, positions);
  move_blocks(validity.rarities, validity_bins, positions);
  for (std::size_t at = 0; at < validity.grids.size(); ++at)
    if (at % 4 < 3) move(validity.grids[at]);
  return model;
}

}  // namespace kermes::detail
