#pragma once

#include <kermes/communicator.hpp>
#include <kermes/detail/backend/platform.hpp>
#include <kermes/gradient.hpp>

namespace kermes::detail {

/// A row's identity: the caller's id, or else its position in rank order.
struct RowIds {
  std::int64_t const* given = nullptr;
  std::int64_t first = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::int64_t row) const {
    return given ? given[row] : first + row;
  }
};

struct RowWeights {
  float const* given = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION float operator()(std::int64_t row) const { return given ? given[row] : 1.0F; }
  RowWeights from_row(std::int64_t row) const { return {given ? given + row : nullptr}; }
};

/// All that objectives and metrics know of this rank's rows. Weights are finite, not negative and not all zero.
template <class Exec>
struct Targets {
  std::int64_t rows = 0;
  std::int64_t global_rows = 0;
  std::int64_t weighted_rows = 0;           // of all ranks, with a weight above 0
  Table<float, Exec> labels;                // (label column, row)
  Array<float, Exec> weight_values;         // one a row, equal within a query group; empty if none were given
  Array<std::int64_t, Exec> id_values;      // empty if none were given
  Array<std::int64_t, Exec> group_offsets;  // one more than this rank's query groups; empty if none were given
  std::int64_t first_row = 0;               // this rank's place in rank order
  Communicator ranks;                       // those that hold the other rows

  RowIds ids() const { return {id_values.size() ? id_values.data() : nullptr, first_row}; }
  RowWeights weights() const { return {weight_values.size() ? weight_values.data() : nullptr}; }
};

}  // namespace kermes::detail
