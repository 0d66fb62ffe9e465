#pragma once

#include <array>
#include <memory>

namespace ignition {

constexpr int fields = 10;
constexpr char const* field_names[fields] = {"T", "H2", "H", "O", "O2", "OH", "H2O", "HO2", "H2O2", "N2"};
constexpr double step_seconds = 1e-6;

/// The temperature in K, then the mass fractions.
using State = std::array<double, fields>;

/// Hydrogen in air at one atmosphere, by Cantera. One thread uses it at a time.
class Chemistry {
 public:
  Chemistry();
  ~Chemistry();

  State mixture(double temperature, double equivalence_ratio) const;

  /// One step later. The integrator starts afresh, as it must in a flow solver that moves the gas between steps.
  State advanced(State const& state) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ignition
