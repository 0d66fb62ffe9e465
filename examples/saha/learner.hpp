#pragma once

#include <kermes/forest.hpp>
#include <kermes/sample_buffer.hpp>
#include <kermes/train.hpp>
#include <kermes/validity.hpp>
#include "hydro.hpp"

namespace saha {

/// The closure with a surrogate: predict where the model knows the state, solve where it does not, and learn from that.
struct Learner {
  explicit Learner(Ranks const& ranks) : buffer(exec, 8192, 2, 1, ranks.all) {}

  void fill_pressures(Flow const& flow, Kokkos::View<Air> const& gas) {
    Table const cells = flow.interior();
    kermes::Predictor const predict = model.trees.empty() ? kermes::Predictor() : forest.predictor();
    kermes::ValidityCheck const check = domain.check();  // accepts nothing until there is a model
    kermes::Sampler const sampler = buffer.sampler();
    std::int64_t const first_id = flow.steps * flow.all_cells + flow.first;
    int solved = 0;
    Kokkos::parallel_reduce(
        "saha::closure", Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(0, flow.cells),
        KOKKOS_LAMBDA(int i, int& count) {
          double* const cell = &cells(i, 0);
          double const state[] = {cell[density], specific_energy(cell)};
          double ratio = 0;
          if (check.accepts(state)) {
            ratio = predict(state);
          } else {
            ratio = pressure_ratio(gas(), state[0], state[1], cell[log_temperature], cell[log_electrons]);
            sampler.offer(first_id + i, state, &ratio);
            ++count;
          }
          cell[pressure] = ratio * state[0] * state[1];
        },
        solved);

    // Learn again once the solves have cost about as much as a training does.
    solves += std::int64_t(Ranks::total(solved));
    if (solves - solves_at_training > 40000) learn();
  }

  void learn() {
    kermes::Feature density;
    kermes::Feature heat;
    static_cast<kermes::Field&>(density) = {"density", "g/cm^3", "", {kermes::Transform::log}};
    static_cast<kermes::Field&>(heat) = {
        "energy", "erg/g", "internal, with that of ionisation", {kermes::Transform::log}};
    auto data = buffer.samples(exec).dataset(exec);
    data.set_features({density, heat}).set_outputs({{"pressure_ratio", "1", "pressure / (density * energy)", {}}});

    kermes::Parameters parameters;
    parameters.num_round = 8;
    parameters.max_depth = 6;
    parameters.eta = 0.8;
    parameters.lambda = 0;
    kermes::Model learnt = kermes::train(exec, data, parameters);
    learnt.validity = kermes::fit_validity(exec, learnt, data);
    use(std::move(learnt));
    solves_at_training = solves;
    ++trainings;
  }

  /// Swaps the forest. No kernel is running: the reduction above has waited.
  void use(kermes::Model learnt) {
    model = std::move(learnt);
    forest = {exec, model};
    domain = {exec, model};
  }

  Exec exec;
  kermes::SampleBuffer<> buffer;
  kermes::Model model;
  kermes::Forest<> forest;
  kermes::Domain<> domain;
  std::int64_t solves = 0;
  std::int64_t solves_at_training = 0;
  std::int64_t trainings = 0;
};

}  // namespace saha
