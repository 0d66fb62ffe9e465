#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>

// The equation of state of dissociated air in ionisation equilibrium, in cgs units with temperatures in eV.
namespace saha {

constexpr double erg_per_ev = 1.602176634e-12;
constexpr double grams_per_atom = 14.56 * 1.66053907e-24;
constexpr int most_stages = 19;

/// An element's stages of ionisation, from the neutral atom to the bare nucleus.
struct Element {
  double abundance;
  int stages;
  double energy[most_stages];  // to reach the stage from the neutral atom, in eV
  double log_weight[most_stages];
};

struct Air {
  Element elements[3];
};

inline Element element(double abundance, std::initializer_list<double> ionisation_energies,
                       std::initializer_list<double> weights) {
  Element made{abundance, int(weights.size()), {}, {}};
  for (int k = 0; k < made.stages; ++k) {
    made.energy[k] = k == 0 ? 0 : made.energy[k - 1] + ionisation_energies.begin()[k - 1];
    made.log_weight[k] = std::log(weights.begin()[k]);
  }
  return made;
}

/// Nitrogen, oxygen and argon. Partition functions are the weights of the ground terms.
inline Air air() {
  return {{element(0.7845, {14.53, 29.60, 47.45, 77.47, 97.89, 552.1, 667.0}, {4, 9, 6, 1, 2, 1, 2, 1}),
           element(0.2108, {13.62, 35.12, 54.94, 77.41, 113.9, 138.1, 739.3, 871.4}, {9, 4, 9, 6, 1, 2, 1, 2, 1}),
           element(0.0047,
                   {15.76, 27.63, 40.74, 59.58, 74.84, 91.29, 124.4, 143.5, 422.6, 479.8, 540.4, 619.0, 685.5, 755.1,
                    855.5, 918.4, 4121, 4426},
                   {1, 6, 9, 4, 9, 6, 1, 2, 1, 6, 9, 4, 9, 6, 1, 2, 1, 2, 1})}};
}

/// The means, variances and covariance of an atom's charge and energy of ionisation.
struct Moments {
  double charge = 0, energy = 0, charge_charge = 0, charge_energy = 0, energy_energy = 0;
};

/// Stage k has a population in proportion to its weight times exp(k * log_freedom - energy / temperature).
KOKKOS_INLINE_FUNCTION Moments moments(Air const& gas, double log_freedom, double coldness) {
  Moments total;
  for (Element const& element : gas.elements) {
    double exponents[most_stages];
    double largest = -1e300;
    int stages = 0;
    for (; stages < element.stages; ++stages) {
      exponents[stages] = element.log_weight[stages] + stages * log_freedom - element.energy[stages] * coldness;
      if (stages > 1 && exponents[stages] < largest - 20) break;  // higher stages are emptier still
      if (exponents[stages] > largest) largest = exponents[stages];
    }
    Moments sums;
    double partition = 0;
    for (int k = 0; k < stages; ++k) {
      if (exponents[k] < largest - 20 && k != 1) continue;  // stage 1 gives a cold gas its few electrons
      double const population = exponents[k] == largest ? 1 : exp(exponents[k] - largest);
      double const energy = element.energy[k];
      partition += population;
      sums.charge += population * k;
      sums.energy += population * energy;
      sums.charge_charge += population * k * k;
      sums.charge_energy += population * k * energy;
      sums.energy_energy += population * energy * energy;
    }
    double const inverse = 1 / partition;
    double const charge = sums.charge * inverse;
    double const energy = sums.energy * inverse;
    total.charge += element.abundance * charge;
    total.energy += element.abundance * energy;
    total.charge_charge += element.abundance * (sums.charge_charge * inverse - charge * charge);
    total.charge_energy += element.abundance * (sums.charge_energy * inverse - charge * energy);
    total.energy_energy += element.abundance * (sums.energy_energy * inverse - energy * energy);
  }
  return total;
}

/// pressure / (density * energy), by Newton's method on the logs of the temperature and of the electrons an atom.
/// They come in as a guess, the cell's last solution, and go out as this one.
KOKKOS_INLINE_FUNCTION double pressure_ratio(Air const& gas, double density, double energy, double& log_temperature,
                                             double& log_electrons) {
  double const log_room = log(6.037e21 * grams_per_atom / density);  // of free electrons' states an atom, at 1 eV
  double const wanted = energy * grams_per_atom / erg_per_ev;
  for (int iteration = 0; iteration < 200; ++iteration) {
    double const temperature = exp(log_temperature);
    double const coldness = 1 / temperature;
    Moments const m = moments(gas, log_room + 1.5 * log_temperature - log_electrons, coldness);
    double const thermal = 1.5 * (1 + m.charge) * temperature;
    double const total = thermal + m.energy;
    double const charge_by_heat = 1.5 * m.charge_charge + m.charge_energy * coldness;
    double const energy_by_heat = 1.5 * m.charge_energy + m.energy_energy * coldness;

    double const charge_error = log(m.charge) - log_electrons;
    double const energy_error = log(total / wanted);
    double const a = charge_by_heat / m.charge;
    double const b = -m.charge_charge / m.charge - 1;
    double const c = (thermal + 1.5 * temperature * charge_by_heat + energy_by_heat) / total;
    double const d = -(1.5 * temperature * m.charge_charge + m.charge_energy) / total;
    double const heating = (b * energy_error - d * charge_error) / (a * d - b * c);
    double const limit = 2.0 / (4 + iteration);  // shrinks, so that steps cannot cycle
    double const step = fmax(-limit, fmin(heating, limit));
    double const freeing = -(charge_error + a * step) / b;
    log_temperature += step;
    log_electrons += freeing;
    if (fabs(step) + fabs(freeing) < 1e-4) break;  // the error left is about its square
  }
  return (1 + exp(log_electrons)) * exp(log_temperature) / wanted;
}

}  // namespace saha
