#include "surrogate/occupancy.hpp"

#include <algorithm>
#include <numeric>

namespace kermes::detail {
namespace {

double total_of(std::vector<std::int64_t> const& counts) {
  return double(std::accumulate(counts.begin(), counts.end(), std::int64_t(0)));
}

}  // namespace

void Occupancy::coarsen(double chance_of_a_miss) {
  double const max_alone = chance_of_a_miss * total_of(counts_);
  while (grid_.bits > 0 && double(std::count(counts_.begin(), counts_.end(), 1)) > max_alone) halve();
}

void Occupancy::halve() {
  Grid coarse = grid_;
  --coarse.bits;
  std::vector<std::int64_t> merged(coarse.cells());
  for (int cell = 0; cell < grid_.cells(); ++cell) {
    int into = 0;
    for (int axis = 0; axis < grid_.axes(); ++axis) into |= coordinate(cell, axis) / 2 << coarse.bits * axis;
    merged[into] += counts_[cell];
  }
  grid_ = coarse;
  counts_ = merged;
}

double Occupancy::hidden_emptiness() const {
  double const total = total_of(counts_);
  if (total == 0) return 0;
  std::vector marginals(grid_.axes(), std::vector<double>(std::size_t(1) << grid_.bits));
  std::vector shadows(grid_.axes(), std::vector<std::int64_t>(counts_.size()));
  for (int cell = 0; cell < grid_.cells(); ++cell) {
    for (int axis = 0; axis < grid_.axes(); ++axis) {
      marginals[axis][coordinate(cell, axis)] += double(counts_[cell]) / total;
      shadows[axis][without_axis(cell, axis)] += counts_[cell];
    }
  }
  double hidden = 0;
  for (int cell = 0; cell < grid_.cells(); ++cell) {
    double share = counts_[cell] == 0 ? 1 : 0;
    for (int axis = 0; axis < grid_.axes(); ++axis)
      share *= shadows[axis][without_axis(cell, axis)] > 0 ? marginals[axis][coordinate(cell, axis)] : 0;
    hidden += share;
  }
  return hidden;
}

std::vector<std::uint8_t> rarities_of(std::vector<std::int64_t> const& counts) {
  std::vector<std::int64_t> sorted = counts;
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::int64_t> running(sorted.size());
  std::partial_sum(sorted.begin(), sorted.end(), running.begin());
  std::vector<std::uint8_t> rarities(counts.size(), unseen_rarity);
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (counts[cell] == 0) continue;
    std::int64_t const rows =
        running[std::upper_bound(sorted.begin(), sorted.end(), counts[cell]) - sorted.begin() - 1];
    rarities[cell] = std::uint8_t(min(8 * log(double(running.back()) / double(rows)) / ln2, unseen_rarity - 1.0));
  }
  return rarities;
}

}  // namespace kermes::detail
