#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "table/table.hpp"

namespace kermes::fuzz {

/// The path of a file in memory that holds the bytes until the next call.
inline std::string file_with(std::string_view bytes) {
  static int const file = memfd_create("table", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

/// Every byte that reading gives, or else its message.
inline std::string outcome(std::string const& path, detail::TableRequest const& request, detail::Schema& schema) {
  try {
    detail::DataTable table = detail::read_table(path, request);
    schema = std::move(table.schema);
    std::string bytes;
    for (auto const* block : {&table.x, &table.x_offsets, &table.x_indices, &table.y, &table.weights, &table.groups})
      if (*block) bytes.append(block->data<char>(), block->size_in_bytes());
    return bytes;
  } catch (Error const& error) {
    return error.what();
  }
}

/// Only an Error may come out, and the number of threads must not matter. Then it reads the file as for prediction.
inline void check_reading(std::string const& path, detail::TableRequest request) {
  detail::Schema known;
  detail::Schema unused;
  std::string const alone = outcome(path, request, known);
  request.workers.count = 3;
  if (outcome(path, request, unused) != alone) std::abort();
  if (known.features.empty()) return;
  request.known = &known;
  request.labels = detail::Labels::unused;
  outcome(path, request, unused);
}

}  // namespace kermes::fuzz
