#pragma once

#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_LU_Serial_Impl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBatched_Trsv_Serial_Impl.hpp>

#include "linear/leaf_moments.hpp"

namespace kermes::detail {

/// Solves one leaf's ridge equations in one plane. The result is the constant and the slopes, in the features'
/// own units; the constant is NaN if the equations are singular.
struct SolveLeaves {
  LeafProblem problem;
  Units const* units;
  double ridge;
  double* coefficients;  // (leaf, plane, width + 1)

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    namespace batched = KokkosBatched;
    constexpr int most_terms = most_leaf_features + 1;
    constexpr double least_pivot = 1e-9;  // of the diagonal entry: less means that other terms already explain this one
    std::int64_t const leaf = item / problem.planes;
    std::int64_t const* const moments = problem.moments + item * problem.moment_count();
    LeafRange const* const ranges = problem.ranges + leaf * problem.width;
    Units const& unit = units[item % problem.planes];
    int const terms = problem.width + 1;
    double entries[most_terms * most_terms], diagonal[most_terms] = {};
    double* const solution = coefficients + item * terms;
    Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>> const
        a(entries, terms, terms);
    Kokkos::View<double*, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>> const b(
        solution, terms);

    for (int i = 0; i < terms; ++i) {
      std::int64_t const* const row = moments + LeafProblem::first_moment(i);
      b(i) = -double(row[0]) * unit.fine_g.size;
      for (int j = 0; j <= i; ++j) a(i, j) = a(j, i) = double(row[1 + j]) * unit.fine_h.size;
      // A term that is unused, or constant in the leaf, has only zeros, and gets a slope of 0.
      if (double const inverse = i ? ranges[i - 1].inverse_radius() : 0; i > 0)
        a(i, i) += inverse > 0 ? ridge * inverse * inverse : 1;
      diagonal[i] = a(i, i);
    }
    // The tiny amount added to each pivot keeps a singular matrix from dividing by zero.
    bool regular = diagonal[0] > 0;
    if (regular) batched::SerialLU<batched::Algo::LU::Unblocked>::invoke(a, 0x1p-70 * diagonal[0]);
    for (int i = 0; regular && i < terms; ++i) regular = a(i, i) > least_pivot * diagonal[i];
    if (!regular) {
      solution[0] = not_a_number();
      return;
    }
    using Unblocked = batched::Algo::Trsv::Unblocked;
    batched::SerialTrsv<batched::Uplo::Lower, batched::Trans::NoTranspose, batched::Diag::Unit, Unblocked>::invoke(
        1.0, a, b);
    batched::SerialTrsv<batched::Uplo::Upper, batched::Trans::NoTranspose, batched::Diag::NonUnit, Unblocked>::invoke(
        1.0, a, b);
    for (int i = 1; i < terms; ++i) {
      solution[i] *= ranges[i - 1].inverse_radius();
      solution[0] -= solution[i] * ranges[i - 1].middle();
    }
  }
};

}  // namespace kermes::detail
