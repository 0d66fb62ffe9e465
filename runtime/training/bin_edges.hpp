#pragma once

#include "training/columns.hpp"

namespace kermes::detail {

/// The cuts of this rank's numeric columns, and which of those must be compared as doubles. Making one is
/// collective, and gives all ranks that share columns the same.
template <class Exec>
struct BinEdges {
  BinEdges() = default;
  BinEdges(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey, int max_bin);

  std::vector<std::int64_t> offsets;  // of each column's cuts
  std::vector<std::int32_t> counts;
  Array<std::uint64_t, Exec> wide_keys;
  Array<std::uint32_t, Exec> keys;
  std::vector<std::uint8_t> doubles;
};

}  // namespace kermes::detail
