#pragma once

#include "support/problem.hpp"

namespace kermes::test {

struct PredictEachRow {
  Predictor predictor;
  double const* x;
  double* out;

  KOKKOS_FUNCTION void operator()(int row) const {
    double const* const mine = x + std::size_t(row) * predictor.features();
    if (predictor.values() == 1)
      out[row] = predictor(mine);
    else
      predictor(mine, out + std::size_t(row) * predictor.values());
  }
};

inline Numbers in_kernel(Predictor const& predictor, Problem const& problem) {
  auto const x = detail::to_device(Device(), "x", problem.x);
  auto const out = detail::make_array<double>(Device(), "out", problem.rows() * predictor.values());
  Kokkos::parallel_for("caller", problem.rows(), PredictEachRow{predictor, x.data(), out.data()});
  return detail::to_host(Device(), out);
}

}  // namespace kermes::test
