#include "table/block.hpp"

#include <unistd.h>

#include <cstring>

namespace kermes::detail {

Block::Block(Number type, std::int64_t rows, std::int64_t columns) : type_(type), rows_(rows), columns_(columns) {
  // Linux may grant more than it has, and kill the process when the pages are touched.
  double const installed = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  double const needed = double(rows) * double(columns) * double(item_size());
  if (needed <= installed) bytes_.reset(new (std::nothrow) char[size_in_bytes()]);
  if (!bytes_)
    fail("out of memory: ", rows, " rows of ", columns, " values need ", std::int64_t(needed / (1 << 20)) + 1,
         " MiB of host memory; use fewer rows or features, or more machines");
}

void Block::move_rows(Span from, std::int64_t to) {
  std::size_t const row_size = columns_ * item_size();
  std::memmove(bytes_.get() + to * row_size, bytes_.get() + from.begin * row_size, from.size() * row_size);
}

}  // namespace kermes::detail
