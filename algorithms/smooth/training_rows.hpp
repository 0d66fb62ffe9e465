#pragma once

#include <kermes/detail/numerics/elementary.hpp>
#include "backend/launch.hpp"

#include "backend/atomics.hpp"

// A smooth tree is fitted to lists of rows: a node's, a candidate child's, or a leaf's with those of its bands.
// Every result is an integer sum or a maximum over a list, so the order within a list never matters.
namespace kermes::detail {

/// Each row holds its inputs (the axes first), its residuals, the square root of its weight, and its inflation.
struct SmoothTable {
  double* values;
  int inputs, axes, outputs;

  KOKKOS_FORCEINLINE_FUNCTION int weight_column() const { return inputs + outputs; }
  KOKKOS_FORCEINLINE_FUNCTION int inflation_column() const { return inputs + outputs + 1; }
  KOKKOS_FORCEINLINE_FUNCTION int width() const { return inputs + outputs + 2; }
  KOKKOS_FORCEINLINE_FUNCTION double* operator[](std::int64_t row) const { return values + row * width(); }
};

/// One team's part of one job's list.
struct ListBlock {
  std::int32_t const* rows;
  std::int32_t size;
  std::int32_t job;
};

/// Asks for the row at `place` of a block, if there is one. Deep in a tree, a list's rows lie far apart.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(SmoothTable const& table, ListBlock const& block, int place) {
  if (place >= block.size) return;
  double const* const row = table[block.rows[place]];
  for (int column = 0; column < table.weight_column(); column += 8) prefetch(row + column);
  prefetch(row + table.weight_column());
}

constexpr int list_block_rows = 1024;

/// Keeps the greatest of some doubles in a word that starts at 0.
KOKKOS_FORCEINLINE_FUNCTION void raise_to_double(std::int64_t* maximum, double value) {
  auto const bits = bits_as<std::uint64_t>(value + 0.0);
  raise_to(maximum, std::int64_t(bits >> 63 ? ~bits : bits | sign_bit<double>));
}

inline double double_of_maximum(std::int64_t word) {
  return word == 0 ? -double(infinity()) : bits_as<double>(word < 0 ? word & INT64_MAX : ~word);
}

}  // namespace kermes::detail
