#pragma once

#include <kermes/validity_check.hpp>
#include <vector>

namespace kermes::detail {

/// How many rows lie in each cell of a grid.
class Occupancy {
 public:
  Occupancy(Grid grid, std::int64_t const* counts) : grid_(grid), counts_(counts, counts + grid.cells()) {}

  Grid const& grid() const { return grid_; }
  std::vector<std::int64_t> const& counts() const { return counts_; }

  /// Merges cells until a fresh row falls into an empty one with at most this chance. The estimate of that chance is
  /// Good and Turing's: the share of the rows that are alone in their cell.
  void coarsen(double chance_of_a_miss);

  /// The share of rows that would fall into empty cells if the features were independent, leaving out the cells that
  /// any grid with one axis fewer shows to be empty.
  double hidden_emptiness() const;

 private:
  int coordinate(int cell, int axis) const { return cell >> grid_.bits * axis & ((1 << grid_.bits) - 1); }
  int without_axis(int cell, int axis) const { return cell - (coordinate(cell, axis) << grid_.bits * axis); }
  void halve();

  Grid grid_;
  std::vector<std::int64_t> counts_;
};

/// For each count, -8 log2 of the share of rows in cells with no larger count.
std::vector<std::uint8_t> rarities_of(std::vector<std::int64_t> const& counts);

}  // namespace kermes::detail
