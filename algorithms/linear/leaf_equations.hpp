#pragma once

#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_LU_Serial_Impl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBatched_Trsv_Serial_Impl.hpp>

#include "linear/leaf_moments.hpp"

namespace kermes::detail {

/// One leaf's normal equations in one leaf output: centred, for a total hessian of 1, and in the features that vary.
struct LeafEquations {
  static constexpr int max_size = max_leaf_features;
  int size = 0;
  int term[max_size];
  double mean[max_size], covariance[max_size][max_size], with_target[max_size];
  Interval cell[max_size];     // about the mean
  double own_ridge[max_size];  // from linear_lambda

  /// Returns false if the equations are singular.
  KOKKOS_INLINE_FUNCTION bool solve(double ridge, bool with_own_ridge, double* slopes) const {
    namespace batched = KokkosBatched;
    double entries[max_size * max_size];
    TableView<double> const a(entries, size, size);
    ArrayView<double> const b(slopes, size);
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j <= i; ++j) a(i, j) = a(j, i) = covariance[i][j];
      double const reach = max(-cell[i].low, cell[i].high);
      a(i, i) += ridge * reach * reach + (with_own_ridge ? own_ridge[i] : 0);
      b(i) = with_target[i];
    }
    batched::SerialLU<batched::Algo::LU::Unblocked>::invoke(a, 0x1p-70);  // added to each pivot, so that none is 0
    for (int i = 0; i < size; ++i)
      if (!(a(i, i) > 0x1p-50)) return false;
    using Unblocked = batched::Algo::Trsv::Unblocked;
    batched::SerialTrsv<batched::Uplo::Lower, batched::Trans::NoTranspose, batched::Diag::Unit, Unblocked>::invoke(
        1.0, a, b);
    batched::SerialTrsv<batched::Uplo::Upper, batched::Trans::NoTranspose, batched::Diag::NonUnit, Unblocked>::invoke(
        1.0, a, b);
    return true;
  }

  /// The farthest that the fit gets from its mean, anywhere in the cell.
  KOKKOS_INLINE_FUNCTION double swing(double const* slopes) const {
    double up = 0, down = 0;
    for (int i = 0; i < size; ++i) {
      up += max(slopes[i] * cell[i].low, slopes[i] * cell[i].high);
      down -= min(slopes[i] * cell[i].low, slopes[i] * cell[i].high);
    }
    return max(up, down);
  }

  /// The distance of the rows' farthest value from its mean, in standard deviations.
  KOKKOS_INLINE_FUNCTION double longest_tail() const {
    double longest = 0;
    for (int i = 0; i < size; ++i)
      longest = max(longest, (1 + magnitude(mean[i])) / square_root(max(covariance[i][i], 0x1p-50)));
    return longest;
  }
};

}  // namespace kermes::detail
