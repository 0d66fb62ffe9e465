#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "backend/strips.hpp"
#include "backend/triangular.hpp"
#include "smooth/fit_batch.hpp"
#include "smooth/training_rows.hpp"

namespace kermes::detail {

/// A team solves one list's normal equations or, when `refines`, corrects the solution from the residuals' sums, which
/// recovers the digits that normal equations lose. All outputs share one factor, so they keep the rows' linear
/// invariants.
///
/// The factorisation is our own because it must leave out each term that earlier ones explain, as on a grid or a thin
/// manifold, and Kokkos Kernels has no batched Cholesky that does.
template <class Exec>
struct SolveLists {
  static constexpr int threads = 192, resident_threads = 384;
  static constexpr int strip = min(Strips<Exec>::length, 16);
  static constexpr int probes = 4;
  struct Scratch {
    double row[max_leaf_terms + strip];
    double probed[probes][max_leaf_terms];  // the factor's inverse times random numbers of about unit variance
    double remainders[probes];
  };
  FitBatch batch;
  int outputs;
  bool refines, always_refines;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const list = team.index();
    if (refines && !batch.needs_refinement[list]) return;
    with_widest_vectors([&] {
      ListProblem const problem = batch.problems[list];
      if (!refines) factorize(team, scratch, problem);
      team_for(team, 0, outputs, [&](int output) { solve(problem, list, output); });
      team.barrier();
      if (refines || team.rank() > 0) return;
      bool is_rough = always_refines;
      for (int output = 0; output < outputs; ++output) {
        double const limit = batch.residual_limits[std::int64_t(list) * outputs + output];
        is_rough |= limit * limit < 0x1p20 * problem.noise;
      }
      batch.needs_refinement[list] = is_rough;
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void factorize(Team const& team, Scratch& scratch, ListProblem const& problem) const {
    int const terms = problem.terms, stride = problem.stride;
    double* const matrix = batch.cholesky + problem.first_factor;
    std::int64_t const* const moments = batch.sums + problem.first_sum + 4 * outputs * problem.residual_groups();
    std::uint16_t const* const product = batch.product_of_entry + problem.first_entry;
    team_for_cells(team, terms, stride, [&](int i, int j) {
      matrix[i * stride + j] = j < terms ? double(moments[product[i * terms + j]]) * problem.unit : 0;
    });
    team_for(team, 0, 1, [&](int) { batch.weights[team.index()] = double(moments[product[0]]) * problem.unit; });
    team.barrier();
    double const ridge = 16 * problem.noise;  // keeps the rounded matrix positive definite
    for (int j = 0; j < terms; ++j) {
      double* const row = matrix + j * stride;
      team_for(team, j / strip, divide_up(terms, +strip), [&](int at) {
        for (int i = at * strip; i < (at + 1) * strip; ++i) scratch.row[i] = row[i];
        subtract_lines<strip>(scratch.row + at * strip, j, row, matrix + at * strip, stride);
      });
      team_for(team, 0, +probes, [&](int probe) {
        scratch.remainders[probe] = double(std::int64_t(mix(j * probes + probe))) * 0x1.cp-63;
        subtract_lines<1>(scratch.remainders + probe, j, row, scratch.probed[probe], 1);
      });
      team.barrier();
      // What the earlier terms leave of this one is a polynomial, and the probes estimate its squared coefficients.
      // The ridge and the rounding count that many times in its pivot.
      double weight = 0;
      for (double const remainder : scratch.remainders) weight = fused(remainder, remainder / probes, weight);
      double const pivot = scratch.row[j] + (j > 0 ? ridge : 0);
      bool const is_kept = j == 0 || pivot > max(2 * weight, 1.0) * 1000 * ridge;
      double const root = square_root(is_kept ? pivot : 1), inverse = is_kept ? 1 / root : 0;
      team_for(team, j, terms, [&](int i) {
        row[i] = matrix[i * stride + j] = i == j ? root : scratch.row[i] * inverse;
        if (i > j) return;
        batch.inverse_pivots[problem.first_term + j] = inverse;
        for (int probe = 0; probe < probes; ++probe) scratch.probed[probe][j] = scratch.remainders[probe] * inverse;
      });
      team.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(ListProblem const& problem, std::int64_t list, int output) const {
    int const terms = problem.terms;
    double* const matrix = batch.cholesky + problem.first_factor;
    std::int64_t const* const sums = batch.sums + problem.first_sum + 4 * output * problem.residual_groups();
    std::int64_t const first = problem.first_term * outputs + output * terms;
    double& limit = batch.residual_limits[list * outputs + output];
    double const scale = refines ? limit / residual_norm : 1;

    double b[max_leaf_terms];
    for (int j = 0; j < terms; ++j) b[j] = double(sums[j]) * problem.unit * scale;
    solve_triangle<true>(matrix, problem.stride, terms, b);
    double square = double(sums[terms]) * problem.unit * scale * scale;
    for (int j = 0; j < terms; ++j) {
      if (batch.inverse_pivots[problem.first_term + j] == 0) b[j] = 0;
      square -= b[j] * b[j];
      batch.projections[first + j] = refines ? batch.projections[first + j] + b[j] : b[j];
    }
    square = max(square, 0.0) + (64 * problem.noise + (refines ? problem.rows * problem.unit : 0)) * scale * scale;
    solve_triangle<false>(matrix, problem.stride, terms, b);
    for (int j = 0; j < terms; ++j)
      batch.coefficients[first + j] = refines ? batch.coefficients[first + j] + b[j] : b[j];
    limit = square_root(square);

    for (int grade = problem.grades - 1, j = terms; grade >= 0; --grade) {
      for (; j > batch.grade_ends[grade]; --j)
        square += batch.projections[first + j - 1] * batch.projections[first + j - 1];
      batch.squares[(list * max_grades + grade) * outputs + output] = square;
    }
  }
};

}  // namespace kermes::detail
