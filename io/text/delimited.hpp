#pragma once

#include "table/query_file.hpp"
#include "text/lines.hpp"

namespace kermes::detail {

/// Text labels come back as places in the table's classes. It is collective.
DataTable read_delimited(TextFile const& file, QueryFile const& queries, TableRequest const& request);

}  // namespace kermes::detail
