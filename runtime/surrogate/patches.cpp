#include "surrogate/patches.hpp"

#include <algorithm>

namespace kermes::detail {
namespace {

/// Leaves the lower half, and returns the upper.
Patch halve(Patch& patch, ScaledBox const& box) {
  Patch upper{patch.leaf, patch.cell};
  int const feature = box.widest(patch.cell);
  double const middle = upper.cell[feature].low = patch.cell[feature].high = patch.cell[feature].center();
  for (auto points : {&Patch::defined, &Patch::undefined}) {
    auto& lower = patch.*points;
    auto const end =
        std::stable_partition(lower.begin(), lower.end(), [&](auto x) { return box.scaled(x, feature) < middle; });
    (upper.*points).assign(end, lower.end());
    lower.erase(end, lower.end());
  }
  return upper;
}

}  // namespace

bool is_on_border(Patch const& patch, ScaledBox const& box) {
  return !patch.undefined.empty() && !patch.defined.empty() && box.share_of(patch.cell) > 0x1p-12;
}

std::vector<Patch> patches_of(SmoothTree const& tree, ScaledBox const& box, std::vector<double> const& defined,
                              std::vector<double> const& undefined) {
  std::size_t const features = box.whole().size();
  std::vector<Patch> all;
  for (Cell& cell : box.cells_of(tree)) all.push_back({int(all.size()), std::move(cell)});
  for (std::size_t at = 0; at < defined.size(); at += features)
    all[box.leaf_of(tree, &defined[at])].defined.push_back(&defined[at]);
  for (std::size_t at = 0; at < undefined.size(); at += features)
    all[box.leaf_of(tree, &undefined[at])].undefined.push_back(&undefined[at]);
  for (std::size_t at = 0; at < all.size(); ++at)
    while (is_on_border(all[at], box) && all[at].points() > 32) all.push_back(halve(all[at], box));
  return all;
}

}  // namespace kermes::detail
