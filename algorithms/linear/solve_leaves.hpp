#pragma once

#include "linear/leaf_equations.hpp"
#include "tree/split_rule.hpp"

// A leaf answers for its whole cell, the box that its splits cut from the data's ranges, though its rows may be few,
// or lie along a line or in one corner. So slopes are penalised by how far they carry across the cell. The penalty
// starts from the rows' noise, and doubles until the fit's swing over the cell is a bounded multiple of its spread
// over the rows. That takes first from the directions which the rows fix least.
namespace kermes::detail {

/// Fits one leaf in one leaf output. The result is the constant and the slopes, in the features' own units; the
/// constant is NaN if the rows fix no slope.
struct SolveLeaves {
  LeafProblem problem;
  ArrayView<Interval const> cells;  // (leaf, width)
  Units const* units;
  SplitRule rule;
  double linear_lambda;
  ArrayView<double> coefficients;  // (leaf, leaf output, width + 1)

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const first = item / problem.leaf_outputs * problem.width;
    std::int64_t const* const moments = problem.moments + item * problem.moment_count();
    Units const& unit = units[item % problem.leaf_outputs];
    double* const solution = &coefficients(item * (problem.width + 1));
    for (int i = 0; i <= problem.width; ++i) solution[i] = i == 0 ? double(not_a_number()) : 0;
    Totals const totals{double(moments[LeafProblem::first_term]) * unit.fine_g.size,
                        double(moments[LeafProblem::first_term + 1]) * unit.fine_h.size};
    if (totals.h == 0) return;

    LeafEquations const equations = centred(first, moments, unit, totals);
    double const mean_square = double(moments[LeafProblem::squares]) * unit.fine_g.size *
                               bits_as<double>(problem.largest_targets[item]) / totals.h;
    double const variance = mean_square - totals.g / totals.h * (totals.g / totals.h);
    double slopes[LeafEquations::max_size];
    if (!fit_slopes(equations, double(moments[LeafProblem::row_count]), variance, slopes)) return;

    // lambda only makes up for hessians that sum to less, so that it leaves a regression's fit exact.
    SplitRule damped = rule;
    damped.lambda = max(rule.lambda - totals.h, 0.0);
    solution[0] = damped.weight(totals, {no_score, -no_score});
    for (int i = 0; i < equations.size; ++i) {
      ValueRange const& range = problem.ranges[first + equations.term[i] - 1];
      double const slope = slopes[i] * (totals.h / damped.stiffness(totals));
      solution[equations.term[i]] = slope * range.inverse_radius();
      solution[0] -= slope * equations.mean[i] + solution[equations.term[i]] * range.middle();
    }
  }

  KOKKOS_INLINE_FUNCTION LeafEquations centred(std::int64_t first, std::int64_t const* moments, Units const& unit,
                                               Totals totals) const {
    LeafEquations e;
    for (int term = 1; term <= problem.width; ++term) {
      ValueRange const& range = problem.ranges[first + term - 1];
      double const inverse = range.inverse_radius();
      if (inverse == 0) continue;
      std::int64_t const* const row = moments + LeafProblem::first_moment(term);
      int const i = e.size++;
      e.term[i] = term;
      e.mean[i] = double(row[1]) * unit.fine_h.size / totals.h;
      e.with_target[i] = (totals.g * e.mean[i] - double(row[0]) * unit.fine_g.size) / totals.h;
      for (int j = 0; j <= i; ++j)
        e.covariance[i][j] = double(row[1 + e.term[j]]) * unit.fine_h.size / totals.h - e.mean[i] * e.mean[j];
      double const farthest = 0x1p40 / inverse;  // beyond it, no slope is left anyway
      Interval const cell = cells[first + term - 1];
      e.cell[i] = {min(max(cell.low - range.middle(), -farthest) * inverse, -1.0) - e.mean[i],
                   max(min(cell.high - range.middle(), farthest) * inverse, 1.0) - e.mean[i]};
      e.own_ridge[i] = min(linear_lambda * inverse * inverse / totals.h, 1e100);
    }
    return e;
  }

  KOKKOS_INLINE_FUNCTION bool fit_slopes(LeafEquations const& equations, double rows, double variance,
                                         double* slopes) const {
    double const terms = equations.size + 1, spare_rows = rows - terms;
    if (equations.size == 0 || spare_rows < 0 || !(variance > 0)) return false;
    double ridge = 0x1p-44;
    while (!equations.solve(ridge, false, slopes))
      if ((ridge *= 16) > 1) return false;
    double explained = 0;
    for (int i = 0; i < equations.size; ++i) explained += slopes[i] * equations.with_target[i];
    if (!(explained > 0)) return false;
    double const unexplained = spare_rows > 0 ? max(1 - explained / variance, 0.0) : 1;

    // The swing may be `trust` times the spread. Many rows earn more, as do rows that lie exactly on the fit; and a
    // long tail needs more just to reach its own rows.
    constexpr double max_trust = 16;
    bool const is_exact = unexplained < 1e-9;
    double const earned = is_exact ? max_trust : min(2 + square_root(spare_rows / terms), max_trust);
    double const trust = max(earned, 1.5 * equations.longest_tail());
    double allowed = trust * square_root(min(explained, variance));
    if (rule.max_delta_step > 0) allowed = min(allowed, rule.max_delta_step);
    // The noise's variance over that of a slope which is expected to use a tenth of the allowance.
    if (!is_exact) ridge = max(ridge, unexplained / max(spare_rows, 1.0) / (0.01 * trust * trust));
    for (; ridge < 0x1p20; ridge *= 2)
      if (equations.solve(ridge, true, slopes) && equations.swing(slopes) <= allowed) return true;
    return false;
  }
};

}  // namespace kermes::detail
