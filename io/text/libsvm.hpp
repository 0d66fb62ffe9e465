#pragma once

#include "table/query_file.hpp"
#include "text/lines.hpp"

// Lines of the form: LABEL [qid:QUERY] INDEX:VALUE ... [# comment]
namespace kermes::detail {

bool is_libsvm(TextFile const& file, TextOptions const& options);

/// Indices are feature numbers as they stand. It is collective.
DataTable read_libsvm(TextFile const& file, QueryFile const& queries, TableRequest const& request);

}  // namespace kermes::detail
