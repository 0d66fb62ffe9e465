#pragma once

#include <kermes/surrogate.hpp>

#include "backend/memory.hpp"

namespace kermes::test {

using Place = Kokkos::DefaultExecutionSpace;

/// Two outputs of two inputs. It uses only operations that every backend rounds alike.
struct Physics {
  double bump = 0;  // added where the first input is between 0.4 and 0.6

  KOKKOS_FUNCTION void operator()(double const* x, double* y) const {
    y[0] = 1 / fma(x[0], x[0], fma(x[1], x[1], 0.3)) + (x[0] > 0.4 && x[0] < 0.6 ? bump : 0);
    y[1] = sqrt(fma(x[0], x[0], x[1] + 0.1)) - 0.7;
  }
};

/// States that are spread evenly over the unit square, moved along the first input.
struct States {
  std::int64_t first, count;
  double shift = 0;

  KOKKOS_FUNCTION void operator()(std::int64_t id, double* x) const {
    for (int j = 0; j < 2; ++j) x[j] = fma(double(detail::mix(2 * id + j) >> 11), 0x1p-53, j == 0 ? shift : 0.0);
  }
};

struct Answer {
  double x[2], values[2], truth[2];
  bool is_hit;
};

struct GuardedStep {
  Guard guard;
  States states;
  Physics physics;
  bool offers;
  Answer* answers;

  KOKKOS_FUNCTION void operator()(int at) const {
    Answer answer{};
    std::int64_t const id = states.first + at;
    states(id, answer.x);
    physics(answer.x, answer.truth);
    answer.is_hit = guard.predict(id, answer.x, answer.values);
    if (!answer.is_hit && offers) guard.offer(id, answer.x, answer.truth);
    answers[at] = answer;
  }
};

inline std::vector<Answer> ask(Guard const& guard, States states, Physics physics = {}, bool offers = true) {
  auto const answers = detail::make_array<Answer>(Place(), "answers", states.count);
  Kokkos::parallel_for("closure", int(states.count), GuardedStep{guard, states, physics, offers, answers.data()});
  return detail::to_host(Place(), answers);
}

inline std::vector<Tolerance> const tolerances{{0, 1e-5}, {1e-6, 0}};

/// Steps of 1,200 states that drift, of which each rank takes a share, with a `learn` after every second step.
inline void drift(Surrogate<Place>& surrogate, int first_step, int end_step, Communicator const& ranks = {}) {
  constexpr int count = 1200;
  for (int step = first_step; step < end_step; ++step) {
    int const share = count / ranks.size();
    ask(surrogate.guard(), {step * count + ranks.rank() * share, share, step / 32.0}, {step < 8 ? 0 : 0.01});
    if (step % 2 == 1) surrogate.learn(Place());
  }
}

/// So little memory that `drift` fills it, and so many audits that some fail.
inline Surrogate<Place> cramped_surrogate(Communicator const& ranks = {}) {
  SurrogateOptions options;
  options.max_bytes = 1 << 18;
  options.audit_share = 0.05;
  return {Place(), 2, tolerances, options, ranks};
}

}  // namespace kermes::test
