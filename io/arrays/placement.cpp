#include "arrays/placement.hpp"

#include <algorithm>
#include <set>

namespace kermes::detail {
namespace {

bool are_distinct(std::vector<std::string> const& names) {
  return !names.empty() && std::set(names.begin(), names.end()).size() == names.size();
}

/// `count` of the variable's axes, from `first`, are the grid's from `first_of_grid`.
Placement aligned(Variable const& variable, Shape const& grid, std::size_t first, std::size_t first_of_grid,
                  std::size_t count) {
  Placement placement{grid, {}};
  for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
    bool const on_grid = axis >= first && axis < first + count && variable.shape[axis] != 1;
    placement.axes.push_back(on_grid ? int(axis - first + first_of_grid) : Placement::component);
    if (!on_grid) placement.components *= variable.shape[axis];
  }
  placement.fills_grid = variable.size() == size_of(grid) * placement.components;
  return placement;
}

std::optional<Placement> by_names(Variable const& variable, RowGrid const& grid) {
  Placement placement{grid.shape, {}};
  std::int64_t covered = 1;
  bool moved = false;
  for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
    auto const own = std::size_t(std::find(grid.dimensions.begin(), grid.dimensions.end(), variable.dimensions[axis]) -
                                 grid.dimensions.begin());
    bool const on_grid = own < grid.shape.size();
    if (on_grid && grid.shape[own] != variable.shape[axis]) return std::nullopt;
    placement.axes.push_back(on_grid ? int(own) : Placement::component);
    (on_grid ? covered : placement.components) *= variable.shape[axis];
    moved = moved || (on_grid && own != axis);
  }
  placement.fills_grid = covered == grid.size();
  if (placement.fills_grid || placement.components == 1) return placement;
  if (moved || variable.shape != grid.shape) return std::nullopt;
  // As on a staggered grid: the user may take the points for the same.
  placement = by_leading_axes(variable, variable.shape.size());
  placement.fills_grid = false;
  placement.by_position = true;
  return placement;
}

std::optional<Placement> by_shape(Variable const& variable, Shape const& grid) {
  Shape const& shape = variable.shape;
  if (shape == grid || (variable.size() == size_of(grid) && shape.size() != grid.size()))
    return by_leading_axes(variable, shape.size());
  if (variable.size() == 1) return aligned(variable, grid, 0, 0, 0);
  if (shape.size() > grid.size()) {
    for (std::size_t const first : {std::size_t(0), shape.size() - grid.size()})
      if (std::equal(grid.begin(), grid.end(), shape.begin() + first))
        return aligned(variable, grid, first, 0, grid.size());
    return std::nullopt;
  }
  std::optional<Placement> found;
  for (std::size_t first = 0; first + shape.size() <= grid.size(); ++first) {
    if (!std::equal(shape.begin(), shape.end(), grid.begin() + first, [](auto a, auto b) { return a == b || a == 1; }))
      continue;
    if (found) return std::nullopt;
    found = aligned(variable, grid, 0, first, shape.size());
  }
  return found;
}

}  // namespace

RowGrid grid_of(Variable const& variable, Span dropped) {
  RowGrid grid;
  for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
    if (dropped.holds(std::int64_t(axis))) continue;
    grid.shape.push_back(variable.shape[axis]);
    if (!variable.dimensions.empty()) grid.dimensions.push_back(variable.dimensions[axis]);
  }
  return grid;
}

std::optional<Placement> place(Variable const& variable, RowGrid const& grid) {
  bool const named = are_distinct(variable.dimensions) && are_distinct(grid.dimensions);
  std::optional<Placement> placement = named ? by_names(variable, grid) : by_shape(variable, grid.shape);
  return placement && placement->components > 0 ? placement : std::nullopt;
}

Placement by_leading_axes(Variable const& variable, std::size_t axes) {
  return aligned(variable, {variable.shape.begin(), variable.shape.begin() + axes}, 0, 0, axes);
}

Box first_box(Shape const& shape, Span elements) {
  Box box{Shape(shape.size()), Shape(shape.size(), 1)};
  std::int64_t index = elements.begin;
  std::int64_t size = 1;
  bool may_grow = true;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    box.start[axis] = index % shape[axis];
    index /= shape[axis];
    if (may_grow) box.count[axis] = std::min(shape[axis] - box.start[axis], elements.size() / size);
    may_grow = may_grow && box.count[axis] == shape[axis];
    size *= box.count[axis];
  }
  return box;
}

}  // namespace kermes::detail
