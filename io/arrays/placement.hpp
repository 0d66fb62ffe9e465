#pragma once

#include "arrays/array_file.hpp"
#include "table/block.hpp"

namespace kermes::detail {

/// The points that are the table's rows, in stored order.
struct RowGrid {
  Shape shape;
  std::vector<std::string> dimensions;

  std::int64_t size() const { return size_of(shape); }
};

/// The variable's axes but those in `dropped`.
RowGrid grid_of(Variable const& variable, Span dropped = {});

/// How a variable lies on a grid.
struct Placement {
  static constexpr int component = -1;

  Shape grid;             // of the grid's size, but not always of its shape
  std::vector<int> axes;  // for each of the variable's axes: the grid's, or `component`
  std::int64_t components = 1;
  /// Whether it plainly has values of its own for each row. One that is repeated along an axis has not.
  bool fills_grid = true;
  /// Its shape is the grid's, but its dimensions are others.
  bool by_position = false;
};

/// By the names of the dimensions where both have them, otherwise by shape. Empty if there is no one way.
std::optional<Placement> place(Variable const& variable, RowGrid const& grid);

/// The first `axes` axes are the rows, and the others the components.
Placement by_leading_axes(Variable const& variable, std::size_t axes);

/// The largest box that starts at the first of these elements, and holds no other ones.
Box first_box(Shape const& shape, Span elements);

}  // namespace kermes::detail
