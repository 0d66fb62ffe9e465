// Learns an equation of state from samples, as a smooth tree and as boosted trees. For each it saves the model,
// loads it, and calls it inside a Kokkos kernel.
#include <cmath>
#include <cstdio>
#include <kermes/kermes.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double*>;

KOKKOS_INLINE_FUNCTION double exact_pressure(double density, double energy) {
  return 0.4 * density * energy / (1 - 0.2 * density) - 0.1 * density * density;
}

struct Gas {
  Field density, energy, pressure;
};

// The cells take evenly spread states, numbered from `first`.
Gas make_gas(Exec const& exec, int first, int cells) {
  Gas const gas{Field("density", cells), Field("energy", cells), Field("pressure", cells)};
  Kokkos::parallel_for(
      "make_gas", Kokkos::RangePolicy<Exec>(exec, 0, cells), KOKKOS_LAMBDA(int i) {
        gas.density(i) = 0.5 + 2 * fmod((first + i) * 0.7548776662, 1.0);
        gas.energy(i) = 1 + 4 * fmod((first + i) * 0.5698402910, 1.0);
        gas.pressure(i) = exact_pressure(gas.density(i), gas.energy(i));
      });
  return gas;
}

double relative_error(Exec const& exec, kermes::Predictor const& closure, Gas const& gas) {
  int const cells = gas.density.extent_int(0);
  double total = 0;
  Kokkos::parallel_reduce(
      "closure", Kokkos::RangePolicy<Exec>(exec, 0, cells),
      KOKKOS_LAMBDA(int i, double& sum) {
        double const state[] = {gas.density(i), gas.energy(i)};
        sum += fabs(closure(state) / gas.pressure(i) - 1);
      },
      total);
  return total / cells;
}

double learn_and_use(Exec const& exec, Gas const& known, Gas const& fresh, kermes::Parameters const& parameters,
                     char const* file) {
  Kokkos::Timer timer;
  kermes::Dataset const data(exec, kermes::fields(known.density, known.energy), known.pressure);
  kermes::Model const model = kermes::train(exec, data, parameters);
  std::printf("booster=%s: trained on %d rows in %.2f s (%s)\n", parameters.booster.c_str(),
              known.density.extent_int(0), timer.seconds(), Exec::name());

  kermes::save(model, file);
  kermes::Forest const forest(exec, kermes::load(file));
  std::printf("  Saved and loaded %s\n", file);

  timer.reset();
  int const cells = fresh.density.extent_int(0);
  double const error = relative_error(exec, forest.predictor(), fresh);
  std::printf("  Predicted %d new cells inside a kernel: %.1f million a second, mean relative error %.1e\n", cells,
              1e-6 * cells / timer.seconds(), error);
  return error;
}

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  int const samples = 100'000, cells = 500'000;
  Gas const known = make_gas(exec, 0, samples), fresh = make_gas(exec, samples, cells);
  exec.fence();

  double const smooth = learn_and_use(exec, known, fresh, {{"booster", "smooth"}}, "closure.h5");
  double const boosted = learn_and_use(exec, known, fresh, {{"num_round", "100"}, {"eta", "0.2"}}, "boosted.h5");
  return smooth < 1e-9 && boosted < 0.02 ? 0 : 1;
} catch (kermes::Error const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
