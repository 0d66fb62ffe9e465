#pragma once

#include "inference/batch.hpp"

namespace kermes::detail {

/// Writes rows by used features: this rank's features as they are, and zero bits for the others', ready to be summed.
struct GatherColumns {
  Batch batch;
  std::int64_t first_row;
  int first_column;
  ArrayView<double> values;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    int const column = batch.forest.inputs[at % batch.forest.used_features].column - first_column;
    bool const mine = column >= 0 && column < batch.x.columns;
    values[at] = mine ? value_at(batch.x, first_row + at / batch.forest.used_features, column, batch.absent) : 0;
  }
};

}  // namespace kermes::detail
