#pragma once

#include <kermes/backend/platform.hpp>

#include "backend/shapes.hpp"

namespace kermes::detail {

/// One team for each block of rows in each channel. A block's channels are adjacent, to share the cache.
struct RowBlocks {
  struct Block {
    int channel;
    std::int64_t begin, end;
  };
  std::int64_t rows;
  int channels;
  int size;

  template <class Exec>
  static RowBlocks of(Exec const& exec, std::int64_t rows, int channels, int smallest, int largest) {
    return {rows, channels, rows_per_team(exec, rows * channels, smallest, largest)};
  }

  std::int64_t teams() const { return divide_up<std::int64_t>(rows, size) * channels; }

  KOKKOS_FORCEINLINE_FUNCTION Block operator[](int team) const {
    std::int64_t const begin = std::int64_t(team / channels) * size;
    return {team % channels, begin, least(begin + size, rows)};
  }
};

}  // namespace kermes::detail
