#pragma once

#include "table/columns.hpp"
#include "text/hash_lines.hpp"

namespace kermes::detail {

/// How a delimited file is written, and where its rows begin.
struct Layout {
  char delimiter = ',';
  char decimal = '.';
  Columns columns;
  Body body;
  HashLines hash_lines;
};

/// Works out, from the first lines, what the request leaves open. Throws where that would be a guess.
Layout find_layout(TextFile const& file, TableRequest const& request);

}  // namespace kermes::detail
