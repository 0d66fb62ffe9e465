#pragma once

#include <kermes/surrogate.hpp>
#include <random>

#include "chemistry.hpp"

// Many reactors that take their steps together, as the cells of a simulation do.
namespace ignition {

/// Cantera runs on the host.
using Exec = Kokkos::DefaultHostExecutionSpace;
constexpr int steps = 250;

/// A reactor's states, from its first on.
using History = std::vector<State>;

class Reactors {
 public:
  /// From 1,100 to 1,500 K, and from lean to rich.
  std::vector<State> random_mixtures(int count, std::mt19937_64& random) const {
    auto const uniform = [&](double low, double high) { return low + (high - low) * double(random() >> 11) * 0x1p-53; };
    std::vector<State> mixtures(count);
    for (State& mixture : mixtures) {
      double const temperature = uniform(1100, 1500);
      mixture = chemistries_[0].mixture(temperature, uniform(0.5, 2));
    }
    return mixtures;
  }

  /// With a default guard, Cantera takes every step.
  std::vector<History> burn(std::vector<State> const& mixtures, kermes::Guard const& guard = {}) const {
    std::vector<History> histories(mixtures.size(), History(steps + 1));
    for (std::size_t reactor = 0; reactor < mixtures.size(); ++reactor) histories[reactor][0] = mixtures[reactor];
    Kokkos::RangePolicy<Exec, Kokkos::Schedule<Kokkos::Dynamic>> const all(0, mixtures.size(), Kokkos::ChunkSize(1));
    for (int step = 0; step < steps; ++step)
      Kokkos::parallel_for("ignition::react", all, [&](int reactor) {
        State const& now = histories[reactor][step];
        State& next = histories[reactor][step + 1];
        if (guard.predict(reactor, now, next)) return;
        int const thread = threads_.acquire();
        next = chemistries_[thread].advanced(now);
        threads_.release(thread);
        guard.offer(reactor, now, next);
      });
    Exec().fence();
    return histories;
  }

 private:
  Kokkos::Experimental::UniqueToken<Exec> threads_;
  std::vector<Chemistry> chemistries_ = std::vector<Chemistry>(threads_.size());
};

/// The seconds until the temperature has risen by 400 K, or the whole time if it never does.
inline double ignition_delay(History const& history) {
  double const lit = history[0][0] + 400;
  for (int step = 0; step < steps; ++step) {
    double const before = history[step][0], after = history[step + 1][0];
    if (after >= lit) return (step + (lit - before) / (after - before)) * step_seconds;
  }
  return steps * step_seconds;
}

}  // namespace ignition
