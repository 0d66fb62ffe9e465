#pragma once

#include "backend/strips.hpp"
#include "smooth/fit_batch.hpp"
#include "smooth/training_rows.hpp"

// The sums of the normal equations. A team fills a tile, with a line for each term and residual and an entry for each
// row, and takes dot products of its lines.
//
// These are exact integer sums at the cost of plain ones. An accumulator starts at 1.5 * 2^52 units and stays within
// its binade, so each fma adds its product rounded to whole units. Only a tie would depend on what came before, and no
// product can tie, since every entry has its last bit set.
namespace kermes::detail {

enum class Moments {
  labels,     // the terms with one another and with the labels
  residuals,  // the terms with what the fit leaves
  probes,     // the terms with what the fit leaves of one output, times a power of each coordinate
};

template <class Exec>
struct SumListMoments {
  using Shape = Strips<Exec>;
  static constexpr int threads = 256, resident_threads = 512;
  static constexpr int groups_per_team = 512;
  static constexpr int first_residual = max_leaf_terms;
  static_assert(max_smooth_inputs <= max_smooth_outputs, "probes take the lines of the residuals");
  static constexpr int own_groups = groups_per_team / team_size<Exec, threads>;
  using OwnSums = ThreadArrays<Exec, double[own_groups][4][Shape::vector]>;
  struct Scratch {
    double lines[max_leaf_terms + max_smooth_outputs][Shape::tile_stride];
    double root_weights[Shape::tile_stride], probed[Shape::tile_stride];
    OwnSums sums;
  };

  SmoothTable table;
  FitBatch batch;
  ListBlock const* blocks;
  int teams_per_block;
  Moments moments;
  int probed_output, probed_power;

  KOKKOS_FORCEINLINE_FUNCTION int residual_lines() const {
    return moments == Moments::probes ? table.axes : table.outputs;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    with_widest_vectors([&] { sum_block(team, scratch); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_block(Team const& team, Scratch& scratch) const {
    constexpr int vector = Shape::vector;
    constexpr int rows_per_flush = 256 * vector;  // products are at most 1, and the binade has room for 512
    ListBlock const block = blocks[team.index() / teams_per_block];
    ListProblem const problem = batch.problems[block.job];
    if (moments == Moments::residuals && !batch.needs_refinement[block.job]) return;
    int const of_residuals = residual_lines() * problem.residual_groups();
    int const first = team.index() % teams_per_block * groups_per_team;
    int const count = min(of_residuals + (moments == Moments::labels ? problem.groups : 0) - first, +groups_per_team);
    if (count <= 0) return;

    ProductGroup groups[own_groups];
    typename OwnSums::Local local;
    auto& sums = scratch.sums.get(local);
    auto const each_own = [&](auto const& body) {
      for (int own = 0; own < own_groups && own * Team::size + team.rank() < count; ++own)
        body(own, first + own * Team::size + team.rank());
    };
    each_own([&](int own, int group) {
      groups[own] = group < of_residuals ? residual_group(problem, group)
                                         : batch.groups[problem.first_group + group - of_residuals];
    });
    double const start = 0x1.8p52 * problem.unit;
    for (int begin = 0; begin < block.size; begin += rows_per_flush) {
      each_own([&](int own, int) {
        for (auto& lanes : sums[own]) for_each_lane<vector>([&](int lane) { lanes[lane] = start; });
      });
      for (int row = begin; row < min(begin + rows_per_flush, block.size); row += Shape::tile_rows) {
        fill_tile(team, scratch, problem, block, row);
        each_own([&](int own, int) { add_products(scratch, groups[own], sums[own]); });
        team.barrier();
      }
      each_own([&](int own, int group) {
        for (int i = 0; i < 4; ++i) {
          std::int64_t total = 0;
          for (double const sum : sums[own][i]) total += bits_as<std::int64_t>(sum) - bits_as<std::int64_t>(start);
          if (total) add_atomically(batch.sums + problem.first_sum + 4 * group + i, total);
        }
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static ProductGroup residual_group(ListProblem const& problem, int group) {
    ProductGroup made{std::uint8_t(first_residual + group / problem.residual_groups()), {}};
    for (int i = 0, term = group % problem.residual_groups() * 4; i < 4; ++i, ++term)
      made.others[i] = term < problem.terms ? std::uint8_t(term) : made.term;
    return made;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_products(Scratch const& scratch, ProductGroup group,
                                                       double (&sums)[4][Shape::vector]) {
    double const *const line = scratch.lines[group.term], *const a = scratch.lines[group.others[0]],
                        *const b = scratch.lines[group.others[1]], *const c = scratch.lines[group.others[2]],
                        *const d = scratch.lines[group.others[3]];
    for_each_lane<Shape::vector>([&](int lane) {
      double with_a = sums[0][lane], with_b = sums[1][lane], with_c = sums[2][lane], with_d = sums[3][lane];
      KERMES_UNROLL
      for (int step = 0; step < Shape::tile_rows / Shape::vector; ++step) {
        int const row = step * Shape::vector + lane;
        with_a = fused(line[row], a[row], with_a);
        with_b = fused(line[row], b[row], with_b);
        with_c = fused(line[row], c[row], with_c);
        with_d = fused(line[row], d[row], with_d);
      }
      sums[0][lane] = with_a, sums[1][lane] = with_b, sums[2][lane] = with_c, sums[3][lane] = with_d;
    });
  }

  /// The team shares the calls body(line, row), for whole lines of the tile.
  template <class Team, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_entry(Team const& team, int lines, Body const& body) {
    team_for_cells(team, lines, Shape::tile_rows / Shape::length, [&](int line, int strip) {
      for_each_lane<Shape::length>([&](int lane) { body(line, strip * Shape::length + lane); });
    });
    team.barrier();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fill_tile(Team const& team, Scratch& scratch, ListProblem const& problem,
                                             ListBlock const& block, int first_row) const {
    auto& lines = scratch.lines;
    Frame const* const frames = batch.frames + std::int64_t(block.job) * table.weight_column();
    team_for_cells(team, table.axes + table.outputs + 1, Shape::tile_rows, [&](int at, int row) {
      int const column = at < table.axes ? at : at - table.axes + table.inputs;
      double const value = table[block.rows[min(first_row + row, block.size - 1)]][column];
      if (column == table.weight_column()) {
        scratch.root_weights[row] = first_row + row < block.size ? value * problem.inverse_root_weight : 0;
        lines[0][row] = 1;
      } else {
        lines[at < table.axes ? 1 + at : first_residual + at - table.axes][row] =
            (value - frames[column].center) * frames[column].inverse_radius;
      }
    });
    team_for(team, 0, +Shape::tile_rows,
             [&](int row) { prefetch_row(table, block, first_row + Shape::tile_rows + row); });
    team.barrier();
    for (int degree = 2; degree <= max_leaf_degree; ++degree) {
      std::uint8_t const* const terms = batch.terms_by_degree + batch.degree_ends[degree - 1];
      int count = batch.degree_ends[degree] - batch.degree_ends[degree - 1];
      while (count > 0 && terms[count - 1] >= problem.terms) --count;
      if (count == 0) break;
      team_for_cells(team, count, Shape::tile_rows / Shape::length, [&](int at, int strip) {
        TermFactors const of = batch.factors[terms[at]];
        double* const to = lines[terms[at]] + strip * Shape::length;
        double const *const a = lines[of.parent] + strip * Shape::length, *const b = lines[of.coordinate] +
                                                                                     strip * Shape::length;
        for_each_lane<Shape::length>([&](int lane) { to[lane] = a[lane] * b[lane]; });
      });
      team.barrier();
    }
    if (moments != Moments::labels) take_residuals(team, scratch, problem, block.job);
    each_entry(team, problem.terms + residual_lines(), [&](int at, int row) {
      double& entry = lines[at < problem.terms ? at : first_residual + at - problem.terms][row];
      // The tiny addend keeps the last bit from making a subnormal of zero.
      entry = bits_as<double>(bits_as<std::uint64_t>(fused(entry, scratch.root_weights[row], 0x1p-400)) | 1);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void take_residuals(Team const& team, Scratch& scratch, ListProblem const& problem,
                                                  int list) const {
    auto& lines = scratch.lines;
    bool const probes = moments == Moments::probes;
    team_for_cells(team, probes ? 1 : table.outputs, Shape::tile_rows / Shape::length, [&](int at, int strip) {
      int const output = probes ? probed_output : at, first = strip * Shape::length;
      double* const residuals = lines[first_residual + output] + first;
      subtract_lines<Shape::length>(residuals, problem.terms,
                                    batch.coefficients + problem.first_term * table.outputs + output * problem.terms,
                                    lines[0] + first, Shape::tile_stride);
      double const norm = probes ? 1 : residual_norm;
      double const scale = norm / batch.residual_limits[std::int64_t(list) * table.outputs + output];
      double* const to = probes ? scratch.probed + first : residuals;
      for_each_lane<Shape::length>([&](int lane) {
        double const scaled = residuals[lane] * scale;
        to[lane] = choose(exceeds(scaled * scratch.root_weights[first + lane], 1.25 * norm), 0.0, scaled);
      });
    });
    team.barrier();
    if (probes)
      each_entry(team, table.axes, [&](int axis, int row) {
        double const u = lines[1 + axis][row];
        lines[first_residual + axis][row] = scratch.probed[row] * (probed_power == 1 ? u : u * u);
      });
  }
};

}  // namespace kermes::detail
