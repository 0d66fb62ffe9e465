#pragma once

#include "numerics/exact_sums.hpp"
#include "training/losses.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// Writes each row's hessians, summed over the margins, and gives them as the terms of a sum.
struct RowHessians {
  Gradient const* gradients;
  std::int64_t rows;
  int margins;
  float* hessians;

  KOKKOS_INLINE_FUNCTION double operator()(int /*sum*/, std::int64_t row) const {
    float sum = 0;
    for (int k = 0; k < margins; ++k) sum += gradients[k * rows + row].h;
    return hessians[row] = is_finite(sum) && sum > 0 ? sum : 0;
  }
};

/// Lets the rows count in the choice of bins by their hessians before any tree, which a restart finds again.
/// Returns the array that `rows` then points to. Collective.
template <class Exec>
Array<float, Exec> emphasize_hessians(Exec const& exec, Parameters const& parameters, Model const& model,
                                      Rows<Exec>& rows) {
  std::int64_t const count = rows.targets.rows;
  Table<Gradient, Exec> gradients;
  Array<float, Exec> hessians;
  rows.given.communicator.together([&] {
    gradients = make_table<Gradient>(exec, "kermes::gradients", model.margins(), count);
    hessians = rows.memory.template array<float>(exec, "kermes::hessians", count);
  });
  auto const objective = make_objective(exec, parameters, rows.targets);
  Table<float, Exec> const margins = rows.starting_margins(exec, model);
  objective->gradients(exec, margins, 0, gradients);
  double const sum = ExactSums<Exec>(exec, rows.targets.ranks, 1)(
      exec, "kermes::sum_hessians", count, RowHessians{gradients.data(), count, model.margins(), hessians.data()})[0];
  if (float const mean = narrow(sum / double(rows.targets.weighted_rows)); mean > 0) {
    rows.emphases = {hessians.data()};
    rows.mean_emphasis = mean;
  }
  return hessians;
}

}  // namespace kermes::detail
