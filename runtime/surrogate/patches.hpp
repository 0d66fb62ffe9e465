#pragma once

#include "surrogate/scaled_box.hpp"

namespace kermes::detail {

/// A leaf's cell, or a part of it where the function has values only in places.
struct Patch {
  int leaf;
  Cell cell;
  std::vector<double const*> defined = {}, undefined = {};  // the points in it
  double ratio = 0;                                         // of its largest bound or error to the tolerance
  double urgency = 0;                                       // the squared error that a call here takes off the whole

  std::int64_t points() const { return std::int64_t(defined.size() + undefined.size()); }
};

/// Whether the function has values in a part of it, and it is still large enough to seek their border.
bool is_on_border(Patch const& patch, ScaledBox const& box);

/// They fill the box, and point into the points with and without values.
std::vector<Patch> patches_of(SmoothTree const& tree, ScaledBox const& box, std::vector<double> const& defined,
                              std::vector<double> const& undefined);

}  // namespace kermes::detail
