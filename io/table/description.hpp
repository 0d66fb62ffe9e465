#pragma once

#include "table/columns.hpp"

// Puts the user's units, notes, scalings and categorical columns into a schema.
namespace kermes::detail {

/// From a list of columns to their places in a schema, where the outputs follow the features.
using FindFields = std::function<ColumnList(std::string const& list, std::string const& flag)>;

void describe(Schema& schema, TableRequest const& request, FindFields const& find);

/// For a file that keeps unnamed features apart from its labels, which the user calls y, or y0, y1 and so on.
Schema describe_matrix(std::int64_t features, std::int64_t labels, TableRequest const& request);

/// One output for each label column: the known ones, as far as they go.
std::vector<Field> outputs_for(std::size_t labels, Schema const* known);

}  // namespace kermes::detail
