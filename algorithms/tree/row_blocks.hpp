#pragma once

#include <kermes/detail/backend/platform.hpp>

#include "backend/shapes.hpp"

namespace kermes::detail {

/// One team for each block of rows in each gradient column. A block's gradient columns are adjacent, to share the
/// cache.
struct RowBlocks {
  struct Block {
    int gradient_column;
    std::int64_t begin, end;
  };
  std::int64_t rows;
  int gradient_columns;
  int size;

  template <class Exec>
  static RowBlocks of(Exec const& exec, std::int64_t rows, int gradient_columns, int smallest, int largest) {
    return {rows, gradient_columns, rows_per_team(exec, rows * gradient_columns, smallest, largest)};
  }

  std::int64_t teams() const { return divide_up<std::int64_t>(rows, size) * gradient_columns; }

  KOKKOS_FORCEINLINE_FUNCTION Block operator[](int team) const {
    std::int64_t const begin = std::int64_t(team / gradient_columns) * size;
    return {team % gradient_columns, begin, min(begin + size, rows)};
  }
};

}  // namespace kermes::detail
