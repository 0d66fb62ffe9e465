#include "chemistry.hpp"

#include <cantera/core.h>
#include <cantera/zerodim.h>

namespace ignition {

struct Chemistry::Parts {
  std::shared_ptr<Cantera::Solution> solution = Cantera::newSolution("h2o2.yaml", "ohmech", "none");
  Cantera::ThermoPhase& gas = *solution->thermo();
  std::shared_ptr<Cantera::ReactorBase> reactor =
      Cantera::newReactorBase("IdealGasConstPressureReactor", solution, false);
  Cantera::ReactorNet network{reactor};
  std::vector<double> fractions = std::vector<double>(gas.nSpecies());
  std::size_t species[fields] = {};

  State state() const {
    State now{gas.temperature()};
    // The integrator leaves a little in the sum, and may leave a trace below zero.
    double sum = 0;
    for (int field = 1; field < fields; ++field) sum += now[field] = std::max(gas.massFraction(species[field]), 0.0);
    for (int field = 1; field < fields; ++field) now[field] /= sum;
    return now;
  }
};

Chemistry::Chemistry() : parts_(std::make_unique<Parts>()) {
  for (int field = 1; field < fields; ++field)
    parts_->species[field] = parts_->gas.speciesIndex(field_names[field], true);
}

Chemistry::~Chemistry() = default;

State Chemistry::mixture(double temperature, double equivalence_ratio) const {
  parts_->gas.setEquivalenceRatio(equivalence_ratio, "H2:1", "O2:1, N2:3.76");
  parts_->gas.setState_TP(temperature, Cantera::OneAtm);
  return parts_->state();
}

State Chemistry::advanced(State const& state) const {
  Parts& parts = *parts_;
  for (int field = 1; field < fields; ++field) parts.fractions[parts.species[field]] = state[field];
  parts.gas.setState_TPY(state[0], Cantera::OneAtm, parts.fractions.data());
  parts.reactor->setInitialVolume(1);
  parts.reactor->syncState();
  parts.network.setInitialTime(0);
  parts.network.reinitialize();
  parts.network.advance(step_seconds);
  return parts.state();
}

}  // namespace ignition
