// A shock in ionising air, run twice: solving the equation of state in every cell, and learning it along the way.

#include <cstdio>
#include <iomanip>
#include <sstream>
#include "../chart.hpp"
#include "checkpoint.hpp"

namespace saha {
namespace {

constexpr double end_time = 3.6e-7;  // seconds: the shock has come back from the far wall

struct Options {
  int cells = 3000;
  std::int64_t stop = INT64_MAX;  // the step at which to save and stop
  std::string restart;
  std::string out = ".";
};

Options parse(int argc, char** argv) {
  std::invalid_argument const usage(
      "usage: saha [--cells 100..1000000] [--out DIRECTORY] [--stop STEP] [--restart FILE]");
  Options options;
  for (int i = 1; i < argc; i += 2) {
    std::string const flag = argv[i];
    if (i + 1 == argc) throw std::invalid_argument(usage);
    std::istringstream number(argv[i + 1]);
    if (flag == "--out")
      options.out = argv[i + 1];
    else if (flag == "--restart")
      options.restart = argv[i + 1];
    else if (!(flag == "--cells" && number >> options.cells) && !(flag == "--stop" && number >> options.stop))
      throw std::invalid_argument(usage);
  }
  if (options.cells < 100 || options.cells > 1000000) throw std::invalid_argument(usage);
  return options;
}

/// Returns the seconds that it took.
template <class Closure>
double run(Flow& flow, std::int64_t stop, Closure const& fill_pressures) {
  Kokkos::Timer const timer;
  while (flow.time < end_time && flow.steps < stop) {
    fill_pressures();
    flow.advance(end_time);
  }
  Kokkos::fence();
  return timer.seconds();
}

std::vector<double> densities(Flow const& flow) {
  auto const state = flow.whole();
  std::vector<double> values(flow.all_cells);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = state[i * fields + density];
  return values;
}

double relative_error(std::vector<double> const& values, std::vector<double> const& truth) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    error += std::abs(values[i] - truth[i]);
    size += truth[i];
  }
  return error / size;
}

std::size_t hash_of(std::vector<double> const& values) {
  return std::hash<std::string_view>()({reinterpret_cast<char const*>(values.data()), values.size() * sizeof(double)});
}

void plot(std::string const& path, std::vector<double> const& physics, std::vector<double> const& learnt,
          std::string const& caption) {
  constexpr double unit = 1e-4;
  double const top = std::ceil(*std::max_element(physics.begin(), physics.end()) / unit);
  chart::Panel panel{
      {"position (cm)", 0, 1, 5},
      {"density (0.1 mg/cm&#179;)", 0, top, int(top)},
      {{"Saha solve in every cell", chart::reference_stroke}, {"closure learnt during the run", chart::learnt_stroke}}};
  for (std::size_t i = 0; i < physics.size(); i += physics.size() / 600 + 1) {
    double const position = (double(i) + 0.5) / double(physics.size());
    panel.curves[0].points.emplace_back(position, physics[i] / unit);
    panel.curves[1].points.emplace_back(position, learnt[i] / unit);
  }
  chart::draw(path, caption, {panel});
}

void compare(Ranks const& ranks, Options const& options) {
  auto const gas = air_on_device();
  bool const fresh = options.restart.empty();
  kermes::Surrogate<> surrogate = new_surrogate(ranks);
  Flow learning =
      fresh ? Flow(ranks, initial_state(options.cells)) : read_checkpoint(options.restart, ranks, surrogate);
  double const learning_seconds = run(learning, options.stop, [&] { predict_pressures(learning, gas, surrogate); });
  write_checkpoint(options.out + "/saha.h5", learning, surrogate);
  if (learning.time < end_time) return;

  Flow solving(ranks, initial_state(learning.all_cells));
  double const solving_seconds = run(solving, INT64_MAX, [&] { solve_pressures(solving, gas); });
  auto const physics = densities(solving);
  auto const learnt = densities(learning);
  kermes::SurrogateReport const report = surrogate.report(Exec());
  if (ranks.all.rank() != 0) return;

  double const error = 100 * relative_error(learnt, physics);
  double const fallbacks = 100 * double(report.fallbacks) / double(report.hits + report.fallbacks);
  std::printf("A shock in ionising air: %d cells, %d steps\n", learning.all_cells, int(learning.steps));
  std::printf("  physics        %.2f s\n", solving_seconds);
  if (fresh)
    std::printf("  learning       %.2f s\n  speed-up       %.2f\n", learning_seconds,
                solving_seconds / learning_seconds);
  std::printf("  fallbacks      %.2f%% of the cell updates\n", fallbacks);
  std::printf("  audits         %d, of which %d failed; the worst error was %.2f of the tolerance\n",
              int(report.audits), int(report.failed_audits), report.worst_audit);
  std::printf("  surrogate      %d leaves, %d rows, %.1f MB\n", int(report.leaves), int(report.rows),
              double(report.bytes) / 1e6);
  std::printf("  density error  %.5f%% (relative L1)\n  density hash   %zx\n", error, hash_of(learnt));
  std::ostringstream caption;
  caption << std::setprecision(2) << "A shock in ionising air: " << error << "% apart, with " << fallbacks
          << "% of the solves";
  plot(options.out + "/saha.svg", physics, learnt, caption.str());
  std::printf("The profiles are in %s/saha.svg, and the surrogate in %s/saha.h5:/closure\n", options.out.c_str(),
              options.out.c_str());
}

}  // namespace
}  // namespace saha

int main(int argc, char** argv) {
  saha::Ranks const ranks(argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    saha::compare(ranks, saha::parse(argc, argv));
  } catch (std::exception const& error) {
    if (ranks.all.rank() == 0) std::fprintf(stderr, "saha: %s\n", error.what());
    return 1;
  }
}
