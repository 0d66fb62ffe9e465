#pragma once

#include "backend/strips.hpp"
#include "inference/shap_output.hpp"

// Exact TreeSHAP. On the path to a leaf of value v, let z be the share of the cover that passes a feature's tests, and
// o be 1 if the row does, else 0. With f(t) = z + t (o - z), d(t) = (o - z) / f(t), and P the product of f over the
// path's features, the leaf gives
//   v * integral from 0 to 1 of P d_i dt         to feature i, and
//   v * integral from 0 to 1 of P d_i d_j dt / 2 to the pair i, j.
// The integrands are polynomials, so a Gauss rule is exact, and one pass over a tree serves all its leaves.
//
// A row carries x, at four points of the rule. On the way down x is P, and a branch multiplies it; a fork first pushes
// it, and swaps it back for its second branch. On the way up x is the sum of v P over the leaves below, and a branch
// settles it: x times the branch's change of d goes to its feature. Times the d of another feature above, that goes to
// the pair.
// All rows take the same steps, and a row only picks one of three factors. So a team works out the factors of a strip
// of steps once, in scratch, and its rows then need no division. A host takes the rows as vectors.
namespace kermes::detail {

/// A step, with its factors for a row that fails its feature's earlier tests, fails only this one, or passes all.
struct alignas(16) StagedStep {
  double ratio[3][points_at_once], change[3][points_at_once];
  PathTest before, after;
  ShapStep step;

  KOKKOS_FORCEINLINE_FUNCTION void set(ShapProgram const& program, ShapStep const& given, int part,
                                       QuadraturePoint const* points) {
    ShapBranch const branch = program.branches[given.branch];
    step = given;
    before = branch.before;
    after = branch.after;
    bool const pairs = given.actions & ShapStep::pairs;
    double const value = branch.first_value < 0 ? 1 : program.leaf_values[branch.first_value + part];
    double const earlier = pairs ? 1 : branch.earlier_share, z = branch.earlier_share * branch.share;
    for_each_lane<points_at_once>([&](int q) {
      double const t = points[q].t, weight = pairs ? 0.5 : points[q].weight;
      double const inverse = 1 / (earlier + t * (1 - earlier)), passed = z + t * (1 - z);
      ratio[0][q] = value * branch.share;
      ratio[1][q] = value * (z * (1 - t) * inverse);
      ratio[2][q] = value * (passed * inverse);
      change[1][q] = weight * (-1 / (1 - t) - (1 - earlier) * inverse);
      change[2][q] = weight * ((1 - z) / passed - (1 - earlier) * inverse);
      change[0][q] = pairs ? change[1][q] : 0;
    });
  }
};

/// What a group of rows keeps from strip to strip.
template <int Rows>
struct ShapState {
  using Carried = double[points_at_once][Rows];
  Carried x, settled, stack[ShapPass::max_forks];
  double sums[ShapWindow::max_sums][Rows];
  std::uint32_t keys[ShapWindow::max_keys][Rows];
  int forks;
};

/// A team explains one margin of `team_rows` rows.
template <class Exec>
struct Explain {
  static constexpr int team_rows = 64, threads = team_rows, resident_threads = 512;
  static constexpr int rows = Tuning<Exec>::template vector_width<16>,
                       groups = team_rows / rows / team_size<Exec, threads>;
  using State = ShapState<rows>;
  struct States {
    State of[groups];
  };
  struct Scratch {
    StagedStep steps[ShapStrip::max_steps];
    ThreadArrays<Exec, States> states;
  };
  Batch batch;
  ShapProgram program;

  std::int64_t teams() const { return divide_up<std::int64_t>(batch.x.rows, team_rows) * batch.forest.margins; }
  KOKKOS_FORCEINLINE_FUNCTION ShapOutput output(int margin) const { return {batch, program, margin}; }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    typename ThreadArrays<Exec, States>::Local local;
    State* const states = scratch.states.get(local).of;
    int const margin = team.index() % batch.forest.margins;
    std::int64_t const first = std::int64_t(team.index() / batch.forest.margins) * team_rows + team.rank();
    auto const count = int(min<std::int64_t>(batch.x.rows - first, groups * rows));
    for (int i = 0; i < count; ++i) output(margin).start_row(first + i);

    int window = -1;
    for (int p = 0; p < program.pass_count; ++p) {
      ShapPass const pass = program.passes[p];
      if (margin < pass.output || margin >= pass.output + pass.width) continue;
      for (int point = pass.first_point; point < pass.first_point + pass.points; point += points_at_once)
        for (int s = pass.first_strip; s < pass.end_strip; ++s) {
          ShapStrip const strip = program.strips[s];
          if (strip.window != window) change_window(states, first, count, margin, window, strip.window);
          window = strip.window;
          with_widest_vectors([&] {
            team.barrier();
            team_for(team, 0, strip.steps, [&](int i) {
              scratch.steps[i].set(program, program.steps[strip.first_step + i], margin - pass.output,
                                   program.points + point);
            });
            team.barrier();
            for (int group = 0; group < groups && group * rows < count; ++group)
              run(scratch.steps, strip.steps, s == pass.first_strip, states[group]);
          });
        }
    }
    change_window(states, first, count, margin, window, -1);
    for (int i = 0; program.interactions && i < count; ++i) output(margin).finish_matrix(first + i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(StagedStep const* steps, int count, bool starts, State& state) const {
    double x[points_at_once][rows], settled[points_at_once][rows];
    auto const each = [](auto const& body) {
      KERMES_UNROLL
      for (int q = 0; q < points_at_once; ++q) for_each_lane<rows>([&](int i) { body(q, i); });
    };
    each([&](int q, int i) {
      x[q][i] = starts ? 1 : state.x[q][i];
      settled[q][i] = starts ? 0 : state.settled[q][i];
    });
    int forks = starts ? 0 : state.forks;
    for (StagedStep const* staged = steps; staged < steps + count; ++staged) {
      ShapStep const step = staged->step;
      if (step.actions & ShapStep::pairs) {
        staged += add_pairs(staged, int(steps + count - staged), settled, state) - 1;
        continue;
      }
      Passed passed[rows];
      count_passed(*staged, state.keys[step.key], passed);
      double* const sums = state.sums[step.sum];
      forks += step.actions & ShapStep::pushes;
      KOKKOS_ASSERT(forks <= ShapPass::max_forks);
      auto& top = state.stack[max(forks - 1, 0)];
      if (step.actions & ShapStep::pushes) each([&](int q, int i) { top[q][i] = x[q][i]; });
      if (step.actions & ShapStep::swaps)
        each([&](int q, int i) {
          double const below = x[q][i];
          x[q][i] = top[q][i];
          top[q][i] = below;
        });
      if (step.actions & ShapStep::descends) each([&](int q, int i) { x[q][i] *= pick(staged->ratio, passed[i], q); });
      if (step.actions & ShapStep::settles) {
        each([&](int q, int i) { settled[q][i] = pick(staged->change, passed[i], q) * x[q][i]; });
        for_each_lane<rows>(
            [&](int i) { sums[i] += (settled[0][i] + settled[1][i]) + (settled[2][i] + settled[3][i]); });
      }
      if (step.actions & ShapStep::pops) {
        each([&](int q, int i) { x[q][i] += top[q][i]; });
        --forks;
      }
    }
    each([&](int q, int i) {
      state.x[q][i] = x[q][i];
      state.settled[q][i] = settled[q][i];
    });
    state.forks = forks;
  }

  /// Takes the first of these steps and, on a device, the next few of its kind, so that their loads overlap.
  /// No two of them have the same sum. Returns how many it took.
  KOKKOS_FORCEINLINE_FUNCTION int add_pairs(StagedStep const* steps, int count,
                                            double const (&settled)[points_at_once][rows], State& state) const {
    constexpr int in_flight = Tuning<Exec>::rows_in_flight;
    // A pair's first two factors are equal, which spares a vector one test and one choice.
    constexpr bool last_only = rows > 1;
    auto const add = [&](StagedStep const& staged, std::uint32_t const* keys, double* sums) {
      Passed passed[rows];
      count_passed<last_only>(staged, keys, passed);
      auto const term = [&](int q, int i) { return pick<last_only>(staged.change, passed[i], q) * settled[q][i]; };
      for_each_lane<rows>([&](int i) { sums[i] += (term(0, i) + term(1, i)) + (term(2, i) + term(3, i)); });
    };
    if (in_flight == 1) {
      add(*steps, state.keys[steps->step.key], state.sums[steps->step.sum]);
      return 1;
    }
    int taken = 1;
    std::uint32_t keys[in_flight][rows];
    double totals[in_flight][rows];
    KERMES_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      ShapStep const step = steps[min(k, count - 1)].step;
      taken += int(k == taken) & int(k < count) & int(step.actions == ShapStep::pairs);
      for_each_lane<rows>([&](int i) {
        keys[k][i] = state.keys[step.key][i];
        totals[k][i] = state.sums[step.sum][i];
      });
    }
    KERMES_UNROLL
    for (int k = 0; k < in_flight; ++k) add(steps[min(k, count - 1)], keys[k], totals[k]);
    KERMES_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      if (k == taken) break;
      double* const sums = state.sums[steps[k].step.sum];
      for_each_lane<rows>([&](int i) { sums[i] = totals[k][i]; });
    }
    return taken;
  }

  /// In a vector it is as wide as what it picks.
  using Passed = std::conditional_t<rows == 1, int, std::int64_t>;

  template <bool LastOnly = false>
  KOKKOS_FORCEINLINE_FUNCTION static double pick(double const (&factors)[3][points_at_once], Passed passed, int q) {
    if constexpr (rows == 1) {
      return factors[passed][q];
    } else {
      // By bits, or the compiler moves the products into branches and gives up on vectors.
      auto const bits = [&](int which) { return bits_as<std::int64_t>(factors[which][q]); };
      auto const step_up = [&](int to) { return (bits(to) ^ bits(to - 1)) & -Passed(passed >= to); };
      return bits_as<double>((LastOnly ? bits(1) : bits(0) ^ step_up(1)) ^ step_up(2));
    }
  }

  template <bool LastOnly = false>
  KOKKOS_FORCEINLINE_FUNCTION void count_passed(StagedStep const& staged, std::uint32_t const* keys,
                                                Passed* passed) const {
    PathTest const before = staged.before, after = staged.after;
    auto const in_range = [](PathTest const& test, std::uint32_t key) {
      return int(key - test.low_key < test.keys) | (int(key == missing_key) & test.takes_missing);
    };
    if (after.category_set == 0)
      return for_each_lane<rows>(
          [&](int i) { passed[i] = (LastOnly ? 1 : in_range(before, keys[i])) + in_range(after, keys[i]); });
    auto const passes = [&](PathTest const& test, std::uint32_t key) {
      return in_range(test, key) & ((key == missing_key) | (has_category(program.category_sets + test.category_set,
                                                                         key) == bool(test.wants_member)));
    };
    for (int i = 0; i < rows; ++i) passed[i] = passes(before, keys[i]) + passes(after, keys[i]);
  }

  /// Adds the sums of one window to the output, and loads the keys of the next. Either may be -1.
  KOKKOS_INLINE_FUNCTION void change_window(State* states, std::int64_t first, int count, int margin, int from,
                                            int to) const {
    constexpr int in_flight = rows > 1 ? 1 : 2 * Tuning<Exec>::rows_in_flight;
    ShapWindow const ended = from < 0 ? ShapWindow{} : program.windows[from];
    ShapWindow const begun = to < 0 ? ShapWindow{} : program.windows[to];
    int const kept_keys = to >= 0 && ended.first_input == begun.first_input ? ended.inputs : 0;
    for (int group = 0; group < groups && group * rows < count; ++group) {
      State& state = states[group];
      std::int64_t const row = first + group * rows;
      int const present = min(count - group * rows, int(rows));
      with_widest_vectors([&] { output(margin).template add<in_flight>(ended, state.sums, row, present); });
      for (int sum = 0; sum < begun.columns; ++sum) for_each_lane<rows>([&](int i) { state.sums[sum][i] = 0; });
      for (int key = kept_keys; key < begun.inputs; ++key)
        for (int i = 0; i < rows; ++i)
          state.keys[key][i] = i < present ? batch.key(row + i, program.inputs[begun.first_input + key]) : 0;
    }
  }
};

}  // namespace kermes::detail
