// Times Kermes on one workload that compare.py has laid out, and prints the figures as one line of JSON.
// usage: time_kermes FOLDER FEATURES cuda|cpu REPEATS key=value...    times training
//        time_kermes FOLDER FEATURES cuda|cpu REPEATS MODEL           times prediction
// With KERMES_PROFILE set, it also prints each kernel's share of one more training run.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <kermes/kermes.hpp>

#include "backend/launch.hpp"
#include "benchmarks/tools.hpp"

namespace {

namespace fs = std::filesystem;

template <class T, class Exec>
using Rows = Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>;

template <class T, class Exec>
Rows<T, Exec> read(fs::path const& path, std::size_t columns) {
  Rows<T, Exec> rows("rows", fs::file_size(path) / sizeof(T) / columns, columns);
  auto const host = Kokkos::create_mirror_view(rows);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(host.data()), std::streamsize(rows.size() * sizeof(T)));
  Kokkos::deep_copy(rows, host);
  return rows;
}

template <class Run>
double median_seconds(int repeats, Run const& run) {
  std::vector<double> times;
  for (int i = 0; i < repeats; ++i) {
    Kokkos::Timer const timer;
    run();
    Kokkos::fence();
    times.push_back(timer.seconds());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class Exec>
struct CallersKernel {
  kermes::Predictor predictor;
  Rows<float, Exec> x, out;

  KOKKOS_FUNCTION void operator()(int row) const { predictor.margins(&x(row, 0), &out(row, 0)); }
};

template <class Exec>
kermes::Model time_training(Exec const& exec, fs::path const& folder, Rows<float, Exec> const& x, int repeats,
                            std::vector<std::string> const& settings) {
  kermes::Parameters parameters;
  for (std::string const& setting : settings)
    parameters.set(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
  kermes::Dataset data(exec, x,
                       read<float, Exec>(folder / "y", fs::file_size(folder / "y") / sizeof(float) / x.extent(0)));
  if (fs::exists(folder / "qid")) data.set_groups(read<std::int32_t, Exec>(folder / "qid", 1));

  kermes::Parameters warm_up = parameters;
  warm_up.num_round = 2;
  auto const warm = [&] { kermes::train(exec, data, warm_up); };
  std::size_t const peak_bytes = kermes::detail::on_host<Exec> ? peak_host_bytes(warm) : peak_view_bytes(warm);
  kermes::Model model;
  double const seconds = median_seconds(repeats, [&] { model = kermes::train(exec, data, parameters); });
  if (std::getenv("KERMES_PROFILE")) print_profile([&] { kermes::train(exec, data, parameters); });
  std::printf("{\"train_s\": %.5f, \"peak_bytes\": %zu, \"hash\": \"%016llx\"}\n", seconds, peak_bytes,
              static_cast<unsigned long long>(kermes::content_hash(model)));
  return model;
}

template <class Exec>
void time_prediction(Exec const& exec, kermes::Model const& model, Rows<float, Exec> const& x, int repeats) {
  kermes::Forest const forest(exec, model);
  Rows<float, Exec> const out("out", x.extent(0), model.margins());
  auto const seconds = [&](auto const& predict) {
    median_seconds(1, predict);
    return median_seconds(std::max(repeats, 3), predict);
  };
  double const in_batch = seconds([&] { kermes::predict(exec, forest, x, out, kermes::Kind::margin); });
  double const in_kernel = seconds([&] {
    Kokkos::parallel_for("caller", Kokkos::RangePolicy<Exec>(exec, 0, x.extent(0)),
                         CallersKernel<Exec>{forest.predictor(), x, out});
  });
  std::printf("{\"predict_s\": %.7f, \"in_kernel_s\": %.7f}\n", in_batch, in_kernel);
}

template <class Exec>
void write_test_margins(Exec const& exec, fs::path const& folder, kermes::Model const& model) {
  auto const x = read<float, Exec>(folder / "test_x", model.features.size());
  Rows<float, Exec> const out("out", x.extent(0), model.margins());
  kermes::Forest const forest(exec, model);
  kermes::predict(exec, forest, x, out, kermes::Kind::margin);
  auto const margins = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out);
  std::ofstream(folder / "test_margins", std::ios::binary)
      .write(reinterpret_cast<char const*>(margins.data()), std::streamsize(margins.size() * sizeof(float)));
}

template <class Exec>
void measure(fs::path const& folder, int features, int repeats, std::vector<std::string> const& what) {
  Exec const exec;
  auto const x = read<float, Exec>(folder / "x", features);
  bool const trains = what[0].find('=') != std::string::npos;
  kermes::Model const model = trains ? time_training(exec, folder, x, repeats, what) : kermes::load(what[0]);
  if (!trains) time_prediction(exec, model, x, repeats);
  write_test_margins(exec, folder, model);
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc < 6) throw kermes::Error("usage: time_kermes FOLDER FEATURES cuda|cpu REPEATS MODEL|key=value...");
  bool const on_device = argv[3] == std::string("cuda");
  if (on_device && kermes::detail::on_host<Kokkos::DefaultExecutionSpace>)
    throw kermes::Error("this build has no device");
  auto* run = measure<Kokkos::DefaultHostExecutionSpace>;
  if (on_device) run = measure<Kokkos::DefaultExecutionSpace>;
  run(argv[1], std::stoi(argv[2]), std::stoi(argv[4]), {argv + 5, argv + argc});
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
