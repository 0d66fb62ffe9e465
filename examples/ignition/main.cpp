// Hydrogen burns in many reactors. A surrogate learns the chemistry step in place, and is then tried on unseen ones.

#include <cstdio>
#include <kermes/io.hpp>
#include <numeric>
#include <sstream>

#include "../chart.hpp"
#include "reactors.hpp"

namespace ignition {
namespace {

constexpr int wave = 50, unseen = 40;

kermes::Surrogate<Exec> new_surrogate() {
  kermes::SurrogateOptions options;
  for (int field = 0; field < fields; ++field)
    options.features.push_back({field_names[field], field ? "1" : "K", "", {}});
  options.outputs = options.features;
  // Radicals grow from nothing, and the delay depends on them while they are still traces.
  std::vector<kermes::Tolerance> tolerances(fields, {/*absolute=*/1e-11, /*relative=*/0.1, /*min=*/0});
  tolerances[0] = {/*absolute=*/5};
  return {Exec(), fields, tolerances, options};
}

template <class Work>
double seconds(Work const& work) {
  Kokkos::Timer const timer;
  work();
  return timer.seconds();
}

/// In percent of the calls between two reports.
double fallbacks(kermes::SurrogateReport const& before, kermes::SurrogateReport const& after) {
  auto const refused = double(after.fallbacks - before.fallbacks);
  return 100 * refused / (refused + double(after.hits - before.hits));
}

void print_errors(std::vector<History> const& found, std::vector<History> const& right) {
  double delay = 0, temperature = 0, mass = 0, least = 1;
  for (std::size_t reactor = 0; reactor < right.size(); ++reactor) {
    delay = std::max(delay, std::abs(ignition_delay(found[reactor]) / ignition_delay(right[reactor]) - 1));
    temperature = std::max(temperature, std::abs(found[reactor].back()[0] - right[reactor].back()[0]));
    for (State const& state : found[reactor]) {
      mass = std::max(mass, std::abs(std::accumulate(state.begin() + 1, state.end(), 0.0) - 1));
      least = std::min(least, *std::min_element(state.begin() + 1, state.end()));
    }
  }
  std::printf("  ignition delay     within %.3f%%\n  final temperature  within %.2f K\n", 100 * delay, temperature);
  std::printf("  sum of fractions   within %.0e of 1\n  least fraction     %g\n", mass, least);
}

chart::Panel temperatures(std::vector<History> const& found, std::vector<History> const& right) {
  chart::Panel panel{{"time (&#181;s)", 0, steps, 5}, {"temperature (K)", 1000, 3400, 6}, {}};
  for (bool const is_learnt : {false, true})
    for (int reactor = 0; reactor < 6; ++reactor) {
      char const* const name = reactor > 0 ? "" : is_learnt ? "guarded surrogate" : "Cantera alone";
      panel.curves.push_back({name, is_learnt ? chart::learnt_stroke : chart::reference_stroke});
      for (int step = 0; step <= steps; step += 2)
        panel.curves.back().points.emplace_back(step, (is_learnt ? found : right)[reactor][step][0]);
    }
  return panel;
}

void run(int count, std::uint64_t seed, std::string const& folder) {
  Reactors const reactors;
  std::mt19937_64 random(seed);
  kermes::Surrogate<Exec> surrogate = new_surrogate();
  chart::Curve progress{"", chart::learnt_stroke};
  double learning = 0, alone = 0;
  for (int done = 0; done < count; done += wave) {
    std::vector<State> const mixtures = reactors.random_mixtures(std::min(wave, count - done), random);
    kermes::SurrogateReport const before = surrogate.report(Exec());
    learning += seconds([&] {
      reactors.burn(mixtures, surrogate.guard());
      surrogate.learn(Exec());
    });
    alone += seconds([&] { reactors.burn(mixtures); });
    progress.points.emplace_back(done, fallbacks(before, surrogate.report(Exec())));
  }
  kermes::SurrogateReport const learnt = surrogate.report(Exec());
  kermes::save(surrogate.checkpoint(Exec()), folder + "/ignition.h5");
  std::printf("Learning on %d reactors of %d steps\n", count, steps);
  std::printf("  Cantera alone      %.2f s\n  learning           %.2f s\n", alone, learning);
  std::printf("  speed-up           %.2f\n  left to Cantera    %.1f%%\n", alone / learning, fallbacks({}, learnt));
  std::printf("  audits             %d, of which %d failed; the worst error was %.2f of the tolerance\n",
              int(learnt.audits), int(learnt.failed_audits), learnt.worst_audit);
  std::printf("  surrogate          %d leaves, %d rows, %.0f MB\n", int(learnt.leaves), int(learnt.rows),
              double(learnt.bytes) / 1e6);

  std::vector<State> const mixtures = reactors.random_mixtures(unseen, random);
  std::vector<History> right, found;
  alone = seconds([&] { right = reactors.burn(mixtures); });
  double const guarded = seconds([&] { found = reactors.burn(mixtures, surrogate.guard()); });
  std::printf("%d unseen reactors\n  Cantera alone      %.3f s\n  guarded            %.3f s\n", unseen, alone, guarded);
  std::printf("  speed-up           %.2f\n  fallbacks          %.1f%%\n", alone / guarded,
              fallbacks(learnt, surrogate.report(Exec())));
  print_errors(found, right);

  chart::draw(folder + "/ignition.svg", "Hydrogen in air: learning the chemistry step, and six unseen reactors",
              {{{"reactors learnt from", 0, double(count), 4}, {"steps left to Cantera (%)", 0, 100, 5}, {progress}},
               temperatures(found, right)});
  std::printf("The charts are in %s/ignition.svg, and the surrogate in %s/ignition.h5\n", folder.c_str(),
              folder.c_str());
}

}  // namespace
}  // namespace ignition

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  int count = 2000;
  std::uint64_t seed = 0;
  std::string folder = ".";
  for (int i = 1; i < argc; i += 2) {
    std::string const flag = argv[i];
    std::istringstream value(i + 1 < argc ? argv[i + 1] : "");
    if (!(flag == "--reactors" && value >> count && count > 0) && !(flag == "--seed" && value >> seed) &&
        !(flag == "--out" && std::getline(value, folder)))
      throw std::invalid_argument("usage: ignition [--reactors COUNT] [--seed NUMBER] [--out DIRECTORY]");
  }
  ignition::run(count, seed, folder);
} catch (std::exception const& error) {
  std::fprintf(stderr, "ignition: %s\n", error.what());
  return 1;
}
