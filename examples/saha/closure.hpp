#pragma once

#include <kermes/surrogate.hpp>
#include "hydro.hpp"

namespace saha {

inline kermes::Surrogate<> new_surrogate(Ranks const& ranks) {
  kermes::SurrogateOptions options;
  options.features = {{"density", "g/cm^3", "", {}}, {"energy", "erg/g", "internal, with that of ionisation", {}}};
  options.outputs = {{"pressure_ratio", "1", "pressure / (density * energy)", {}}};
  // A solve takes well under a microsecond, so asking, checking and learning must all be cheap.
  options.leaf_degree = 4;
  options.audit_share = 0.001;
  options.max_bytes = 1 << 20;
  return {Exec(), 2, {{/*absolute=*/0, /*relative=*/2e-3}}, options, ranks.all};
}

/// The closure with a surrogate: predict where that is accurate, solve elsewhere, and learn from those cells.
inline void predict_pressures(Flow const& flow, Kokkos::View<Air> const& gas, kermes::Surrogate<>& surrogate) {
  Table const cells = flow.interior();
  kermes::Guard const guard = surrogate.guard();
  int const first = flow.first;
  Kokkos::parallel_for(
      "saha::closure", flow.cells, KOKKOS_LAMBDA(int i) {
        double* const cell = &cells(i, 0);
        double const state[] = {cell[density], specific_energy(cell)};
        double ratio = 0;
        if (!guard.predict(first + i, state, &ratio)) {
          ratio = pressure_ratio(gas(), state[0], state[1], cell[log_temperature], cell[log_electrons]);
          guard.offer(first + i, state, &ratio);
        }
        cell[pressure] = ratio * state[0] * state[1];
      });
  if (flow.steps % 50 == 0) surrogate.learn(Exec());
}

}  // namespace saha
