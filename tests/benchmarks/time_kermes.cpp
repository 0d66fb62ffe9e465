// Times Kermes on one workload that compare.py has laid out, and prints the figures as one line of JSON.
// usage: time_kermes FOLDER FEATURES cuda|cpu REPEATS [key=value ...]
// With KERMES_PROFILE set, it also prints each kernel's share of one more training run.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <kermes/forest.hpp>
#include <kermes/train.hpp>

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
void measure(fs::path const& folder, int features, int repeats, kermes::Parameters const& parameters) {
  Exec const exec;
  auto const x = read<float, Exec>(folder / "x", features), test_x = read<float, Exec>(folder / "test_x", features);
  kermes::Dataset data(exec, x,
                       read<float, Exec>(folder / "y", fs::file_size(folder / "y") / sizeof(float) / x.extent(0)));
  if (fs::exists(folder / "qid")) data.set_groups(read<std::int32_t, Exec>(folder / "qid", 1));

  kermes::Parameters warm_up = parameters;
  warm_up.num_round = 2;
  kermes::Model model;
  std::size_t const peak_bytes = peak_bytes_of([&] { model = kermes::train(exec, data, warm_up); });
  double const train_s = median_seconds(repeats, [&] { model = kermes::train(exec, data, parameters); });
  if (std::getenv("KERMES_PROFILE")) print_profile([&] { kermes::train(exec, data, parameters); });

  kermes::Forest const forest(exec, model);
  Rows<float, Exec> const out("out", x.extent(0), model.margins()), test_out("test", test_x.extent(0), model.margins());
  auto const in_batch = [&] { kermes::predict(exec, forest, x, out, kermes::Kind::margin); };
  auto const in_kernel = [&] {
    Kokkos::parallel_for("caller", Kokkos::RangePolicy<Exec>(exec, 0, x.extent(0)),
                         CallersKernel<Exec>{forest.predictor(), x, out});
  };
  median_seconds(1, in_batch);
  double const predict_s = median_seconds(repeats, in_batch);
  median_seconds(1, in_kernel);
  double const in_kernel_s = median_seconds(repeats, in_kernel);

  kermes::predict(exec, forest, test_x, test_out, kermes::Kind::margin);
  auto const margins = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), test_out);
  std::ofstream(folder / "test_margins", std::ios::binary)
      .write(reinterpret_cast<char const*>(margins.data()), std::streamsize(margins.size() * sizeof(float)));
  std::printf(R"({"train_s": %.5f, "predict_s": %.6f, "in_kernel_s": %.6f, "peak_bytes": %zu, "hash": "%016llx"})"
              "\n",
              train_s, predict_s, in_kernel_s, peak_bytes,
              static_cast<unsigned long long>(kermes::content_hash(model)));
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  std::vector<std::string> const words(argv + 1, argv + argc);
  kermes::Parameters parameters;
  for (std::size_t i = 4; i < words.size(); ++i)
    parameters.set(words[i].substr(0, words[i].find('=')), words[i].substr(words[i].find('=') + 1));
  bool const on_device = words.at(2) == "cuda";
  if (on_device && kermes::detail::on_host<Kokkos::DefaultExecutionSpace>)
    throw kermes::Error("this build has no device");
  (on_device
       ? measure<Kokkos::DefaultExecutionSpace>
       : measure<Kokkos::DefaultHostExecutionSpace>)(words[0], std::stoi(words[1]), std::stoi(words.at(3)), parameters);
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
