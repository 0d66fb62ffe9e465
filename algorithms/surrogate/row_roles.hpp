#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "backend/views.hpp"
#include "numerics/read_matrix.hpp"

namespace kermes::detail {

/// What a row does in fitting a validity check.
enum class RowRole : std::uint8_t { counted, held_out, weightless };

/// Which rows are held out is a function of their identities.
struct AssignRoles {
  Matrix ids, weights;
  std::int64_t first_row;
  Random random;
  double held_out;
  ArrayView<RowRole> roles;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::int64_t const id = ids.given() ? dense_value<std::int64_t>(ids, row, 0) : first_row + row;
    roles[row] = random.uniform(id) < held_out ? RowRole::held_out : RowRole::counted;
    if (weights.given() && dense_value(weights, row, 0) == 0) roles[row] = RowRole::weightless;
  }
};

}  // namespace kermes::detail
