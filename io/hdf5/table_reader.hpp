#pragma once

#include "table/table.hpp"

namespace kermes::detail {

bool is_hdf5(std::string const& path);

/// Reads a group that has a matrix x, with y, weight and qid, or one dataset for each field. It is collective.
DataTable read_hdf5_table(std::string const& path, std::string const& group, TableRequest const& request);

}  // namespace kermes::detail
