#pragma once

#include <kermes/detail/smooth/error_bound.hpp>

#include "backend/strips.hpp"
#include "smooth/fit_batch.hpp"
#include "smooth/training_rows.hpp"

namespace kermes::detail {

/// Held-out losses are summed in units of the grade's sum of squares over this.
constexpr double loss_resolution = 0x1p36;

/// The leave-one-out errors of every grade. A row's terms are turned into the orthonormal basis, where each further
/// term takes its part off the residual and adds its square to the leverage. Without its row, a fit would miss by
/// residual / (1 - leverage).
template <class Exec>
struct HoldOut {
  static constexpr int threads = 128, resident_threads = 512;
  static constexpr int strip = Strips<Exec>::length;
  using Lines = ThreadArrays<Exec, double[max_leaf_terms + max_smooth_outputs][strip]>;
  struct Scratch {
    std::int64_t losses[max_grades * max_smooth_outputs];
    Lines lines;
  };
  SmoothTable table;
  FitBatch batch;
  ListBlock const* blocks;
  std::int64_t* losses;  // (list, grade, output)
  std::int64_t* worst;   // (list, grade, output)
  // Only for leaves, whose errors are also inflated and divided by their shape: (list, term, {-value, value}) of what
  // the earlier terms leave of each.
  std::int64_t* remainders;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    ListBlock const block = blocks[team.index()];
    ListProblem const problem = batch.problems[block.job];
    int const count = problem.grades * table.outputs;
    team_for(team, 0, count, [&](int at) { scratch.losses[at] = 0; });
    team.barrier();
    with_widest_vectors([&] {
      team_for(team, 0, divide_up(block.size, +strip),
               [&](int at) { judge(team, scratch, problem, block, at * strip); });
    });
    team.barrier();
    team_for(team, 0, count, [&](int at) {
      add_atomically(losses + std::int64_t(block.job) * max_grades * table.outputs + at, scratch.losses[at]);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void judge(Team const& team, Scratch& scratch, ListProblem const& problem,
                                         ListBlock const& block, int first_row) const {
    int const outputs = table.outputs, rows = min(+strip, block.size - first_row);
    Frame const* const frames = batch.frames + std::int64_t(block.job) * table.weight_column();
    typename Lines::Local local;
    auto *const terms = scratch.lines.get(local), *const residuals = terms + max_leaf_terms;
    double weights[strip], leverages[strip], inflations[strip], shapes[strip];
    for (int i = 0; i < strip; ++i) {
      double const* const row = table[block.rows[first_row + min(i, rows - 1)]];
      auto const framed = [&](int column) {
        return (row[column] - frames[column].center) * frames[column].inverse_radius;
      };
      prefetch_row(table, block, first_row + strip + i);
      terms[0][i] = shapes[i] = 1;
      leverages[i] = 0;
      for (int j = 0; j < table.axes; ++j) terms[1 + j][i] = framed(j);
      for (int j = 0; remainders && j < table.axes; ++j) shapes[i] = with_edge(shapes[i], terms[1 + j][i]);
      for (int k = 0; k < outputs; ++k) residuals[k][i] = framed(table.inputs + k);
      double const root_weight = row[table.weight_column()] * problem.inverse_root_weight;
      weights[i] = root_weight * root_weight;
      inflations[i] = remainders ? row[table.inflation_column()] : 1;
    }
    for (int j = table.axes + 1; j < problem.terms; ++j) {
      TermFactors const of = batch.factors[j];
      for_each_lane<strip>([&](int i) { terms[j][i] = terms[of.parent][i] * terms[of.coordinate][i]; });
    }

    double const* const projections = batch.projections + problem.first_term * outputs;
    for (int grade = 0, j = 0; grade < problem.grades; ++grade) {
      int const begin = j;
      for (; j < batch.grade_ends[grade]; ++j) {
        subtract_lines<strip>(terms[j], j, batch.cholesky + problem.first_factor + j * problem.stride, terms[0], strip);
        if (remainders) raise_extremes(remainders + 2 * (problem.first_term + j), terms[j]);
        double const inverse = batch.inverse_pivots[problem.first_term + j];
        for_each_lane<strip>([&](int i) {
          terms[j][i] *= inverse;
          leverages[i] = fused(terms[j][i], terms[j][i], leverages[i]);
        });
      }
      double stretches[strip];
      for_each_lane<strip>([&](int i) {
        double const rest = fused(-weights[i], leverages[i], 1.0);
        stretches[i] = inflations[i] / choose(has_sign(rest - 0x1p-10), 0x1p-10, rest);
      });
      for (int k = 0; k < outputs; ++k) {
        subtract_lines<strip>(residuals[k], j - begin, projections + k * problem.terms + begin, terms[begin], strip);
        std::int64_t const at = (std::int64_t(block.job) * max_grades + grade) * outputs + k;
        double const scale = loss_resolution / batch.squares[at];
        double largest = 0;
        std::int64_t loss = 0;
        for (int i = 0; i < rows; ++i) {
          double const error = magnitude(residuals[k][i]) * stretches[i];
          largest = max(largest, remainders ? error / min(shapes[i], +max_shape) : error);
          loss += std::int64_t(min(weights[i] * error * error * scale, 0x1p60));
        }
        team_add(team, scratch.losses + grade * outputs + k, loss);
        raise_to_double(worst + at, largest);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void raise_extremes(std::int64_t* pair, double const* values) {
    double low = values[0], high = low;
    for (int i = 1; i < strip; ++i) {
      low = min(low, values[i]);
      high = max(high, values[i]);
    }
    raise_to_double(pair, -low);
    raise_to_double(pair + 1, high);
  }
};

}  // namespace kermes::detail
