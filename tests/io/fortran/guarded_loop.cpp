// Runs 14 steps of a guarded loop in one process, in a kernel, and saves the surrogate. usage: guarded_loop FILE
#include <kermes/kermes.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Kokkos::DefaultExecutionSpace const exec;
  kermes::SurrogateOptions options;
  options.features = {{"density", "kg/m^3", "", {kermes::Transform::log}}, {"energy", "", "", {}}};
  options.max_bytes = 1 << 20;
  options.audit_share = 0.05;
  kermes::Surrogate surrogate(exec, 2, {{0, 1e-5, 0}}, options);
  kermes::Guard const guard = surrogate.guard();
  for (int step = 0; step < 14; ++step) {
    Kokkos::parallel_for(
        "update", 1200, KOKKOS_LAMBDA(int cell) {
          double const state[] = {(64 + 8 * step + (37 * cell + 101 * step) % 509) / 256.0,
                                  (64 + (cell * cell + 7 * step) % 503) / 256.0};
          double pressure = 0;
          if (guard.predict(cell, state, &pressure)) return;
          pressure = sqrt(state[0]) / (state[0] + state[1]);
          guard.offer(cell, state, &pressure);
        });
    if (step % 2 == 1) surrogate.learn(exec);
  }
  kermes::save(surrogate.checkpoint(exec), argv[1]);
  kermes::SurrogateReport const report = surrogate.report(exec);
  return report.hits > report.fallbacks && report.audits > 0 ? 0 : 1;
}
