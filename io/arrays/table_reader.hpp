#pragma once

#include "arrays/array_file.hpp"
#include "table/query_file.hpp"

namespace kermes::detail {

/// Reads a group that has a matrix x, with y, weight and qid, or one variable for each field. It is collective.
DataTable read_arrays(ArrayFile& file, QueryFile const& queries, TableRequest const& request);

}  // namespace kermes::detail
