#pragma once

#include <kermes/tabulate.hpp>

#include "training/smooth/list_kernels.hpp"

namespace kermes::detail {

/// A box after the scalings, with an extent for each feature.
using Cell = std::vector<Extent>;

/// The caller's box, and the way between it and what a tree sees.
class ScaledBox {
 public:
  /// Throws unless the box is finite, has volume, and lies where the scalings have values.
  ScaledBox(Box box, FeatureList const& features);

  Cell const& whole() const { return whole_; }
  /// A cell's share of the volume.
  double share_of(Cell const& cell) const;

  /// Appends a random point of a cell that is widened by `margin` of its width on all sides. One that would leave the
  /// box lands on its face, which a model must also meet.
  void add_point(Cell const& cell, double margin, std::uint64_t bits, std::vector<double>& points) const;

  /// The feature along which a cell has the largest share of the box.
  int widest(Cell const& cell) const;

  double scaled(double const* point, int feature) const;
  Box unscaled(Cell const& cell) const;

  /// The cell of each leaf.
  std::vector<Cell> cells_of(SmoothTree const& tree) const;
  int leaf_of(SmoothTree const& tree, double const* point) const;

 private:
  double raw(std::size_t feature, double scaled) const;

  Box box_;
  std::vector<Scaling> scalings_;
  Cell whole_;
};

}  // namespace kermes::detail
