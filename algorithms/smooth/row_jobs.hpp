#pragma once

#include <cstdint>

// What the host asks of the kernels that scan lists of rows.
namespace kermes::detail {

/// Takes the rows of a list whose `column` is from `low` up to `high`, and whose random key is at most `max_key`.
struct RowFilter {
  std::int32_t list = 0;
  std::int32_t column = 0;
  double low = -0x1p1023, high = 0x1p1023;
  std::uint32_t max_key = UINT32_MAX;
};

constexpr int value_bins = 64;

/// Sorts one column of a list into bins of equal width.
struct BinningJob {
  std::int32_t list, column;
  double low, bins_per_unit;
};

}  // namespace kermes::detail
