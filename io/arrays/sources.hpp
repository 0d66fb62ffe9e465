#pragma once

#include "arrays/catalogue.hpp"
#include "arrays/placement.hpp"
#include "table/table.hpp"

// Which variables are behind each part of a table.
namespace kermes::detail {

/// Adjacent columns from one variable, which has a column for each member of each component.
struct Source {
  Variable const* variable = nullptr;
  Placement placement;
  Span columns;
};

struct Sources {
  std::int64_t rows = 0;
  std::vector<Source> features, labels, weight, group, row_id, base_margins;
  Schema schema;
  std::vector<std::string> warnings;
};

/// Whether the group has a matrix x, and not a field or a coordinate of that name.
bool has_matrix(Catalogue& catalogue, TableRequest const& request);
Sources matrix_sources(Catalogue& catalogue, TableRequest const& request);

/// For a group with a variable for each field.
Sources field_sources(Catalogue& catalogue, TableRequest const& request);

/// The grid of the labels or, in prediction, the one on which the fields give the model's features.
RowGrid choose_grid(Catalogue& catalogue, TableRequest const& request);

}  // namespace kermes::detail
