// Times one way to predict a closure, from C on one thread and inside a kernel, and prints JSON. closures.py runs it.
// usage: time_closure FOLDER FEATURES table|network FILE      or      time_closure FOLDER FEATURES train ROWS
// [name=value...] FOLDER holds doubles: the training rows in x and y, and the unseen ones in test_x and test_y.
#include <kermes/kermes.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <kermes/kermes.hpp>

#include "backend/launch.hpp"
#include "backend/vector_isa.hpp"

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Numbers = std::vector<double>;
using kermes::detail::fail;
using kermes::detail::to_device;

Numbers read(std::filesystem::path const& path) {
  Numbers numbers(std::filesystem::file_size(path) / sizeof(double));
  if (!std::ifstream(path).read(reinterpret_cast<char*>(numbers.data()), std::streamsize(8 * numbers.size())))
    fail("cannot read ", path.string());
  return numbers;
}

/// The cells along a side, each axis's origin and cells per unit, and from entry 8 on each cell's 16 coefficients.
struct Bicubic {
  double const* numbers;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(double const* x) const {
    using kermes::detail::max, kermes::detail::min;
    int const side = int(numbers[0]);
    double const a = (x[0] - numbers[1]) * numbers[2], b = (x[1] - numbers[3]) * numbers[4];
    int const i = min(max(int(a), 0), side - 1), j = min(max(int(b), 0), side - 1);
    double const u = a - i, v = b - j, *const cell = numbers + 8 + 16 * (i * side + j);
    double by_power[4];
    for (int k = 0; k < 4; ++k) by_power[k] = fma(fma(fma(cell[12 + k], u, cell[8 + k]), u, cell[4 + k]), u, cell[k]);
    return fma(fma(fma(by_power[3], v, by_power[2]), v, by_power[1]), v, by_power[0]);
  }
};

/// Two layers of tanh, which give the log of the value. Each layer has its biases, then the weights of each input.
struct Network {
  static constexpr int width = 32;
  double const* numbers;
  int features;

  KOKKOS_FORCEINLINE_FUNCTION static double const* layer(double const* weights, double const* in, int count,
                                                         double* out) {
    for (int k = 0; k < width; ++k) out[k] = weights[k];
    for (int j = 0; j < count; ++j)
      for (int k = 0; k < width; ++k) out[k] = fma(weights[(j + 1) * width + k], in[j], out[k]);
    for (int k = 0; k < width; ++k) out[k] = 2 * kermes::detail::sigmoid(2 * out[k]) - 1;
    return weights + (count + 1) * width;
  }

  KOKKOS_FORCEINLINE_FUNCTION double operator()(double const* x) const {
    double first[width], second[width];
    double const* const last = layer(layer(numbers, x, features, first), first, width, second);
    double sum = last[0];
    for (int k = 0; k < width; ++k) sum = fma(last[k + 1], second[k], sum);
    return kermes::detail::exp(sum);
  }
};

template <class Work>
double best_seconds(int repeats, Work const& work) {
  double best = HUGE_VAL;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    Kokkos::fence();
    Kokkos::Timer const timer;
    work();
    Kokkos::fence();
    best = std::min(best, timer.seconds());
  }
  return best;
}

/// A call of its own, with the processor's widest vectors, as a tuned library would have it.
template <class Closure>
[[gnu::noinline]] void call(Closure const& closure, double const* row, double* value) {
  kermes::detail::with_widest_host_vectors([&] { *value = closure(row); });
}
void call(kermes_model const* model, double const* row, double* value) { kermes_predict_row(model, row, 1, value); }

template <class Closure>
struct EveryCell {
  Closure closure;
  double const* x;
  int features, rows;
  double* out;

  KOKKOS_FUNCTION void operator()(int cell) const {
    double const* const row = x + (cell < rows ? cell : cell % rows) * features;
    if constexpr (std::is_same_v<Closure, kermes::Predictor>)
      out[cell] = closure(row);
    else
      kermes::detail::with_widest_vectors([&] { out[cell] = closure(row); });
  }
};

template <class OnHost, class InKernel>
void report(std::filesystem::path const& folder, int features, OnHost const& on_host, InKernel const& in_kernel) {
  Numbers const x = read(folder / "test_x"), truth = read(folder / "test_y");
  int const rows = int(truth.size()), cells = std::max(rows, 16 * Exec().concurrency());
  Numbers values(rows);
  double const calls = best_seconds(25, [&] {
    for (int row = 0; row < rows; ++row) call(on_host, &x[row * features], &values[row]);
  });
  double squares = 0;
  for (int row = 0; row < rows; ++row) squares += std::pow(values[row] / truth[row] - 1, 2);

  auto const placed = to_device(Exec(), "x", x);
  Kokkos::View<double*> const out("out", cells);
  EveryCell<InKernel> const kernel{in_kernel, placed.data(), features, rows, out.data()};
  double const launch = best_seconds(25, [&] { Kokkos::parallel_for("closure", cells, kernel); });
  std::printf("\"error\": %g, \"call_ns\": %g, \"kernel_ns\": %g}\n", std::sqrt(squares / rows), 1e9 * calls / rows,
              1e9 * launch / cells);
}

void train(std::filesystem::path const& folder, int features, std::int64_t rows, kermes::Parameters const& parameters) {
  auto const x = to_device(Exec(), "x", read(folder / "x")), y = to_device(Exec(), "y", read(folder / "y"));
  if (rows > std::int64_t(y.size())) fail("there are only ", y.size(), " rows");
  kermes::Dataset data(Exec(), kermes::strided_matrix(x.data(), rows, features, features, 1),
                       kermes::strided_matrix(y.data(), rows, 1, 1, 1));
  data.set_outputs({{"", "", "", {kermes::Transform::log}}});
  kermes::Model model;
  double const seconds = best_seconds(2, [&] { model = kermes::train(Exec(), data, parameters); });
  std::string const file = folder / "model.h5";
  kermes::save(model, file);
  kermes_model* loaded = nullptr;
  if (kermes_load(file.c_str(), nullptr, &loaded) != KERMES_OK) fail(kermes_last_error());
  std::printf("{\"train_s\": %g, \"bytes\": %ju, ", seconds, std::filesystem::file_size(file));
  report(folder, features, static_cast<kermes_model const*>(loaded), kermes::Forest(Exec(), model).predictor());
  kermes_free(loaded);
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc < 5) fail("usage: time_closure FOLDER FEATURES table|network FILE, or train ROWS [name=value...]");
  std::vector<std::string> const words(argv, argv + argc);
  int const features = std::stoi(words[2]);
  if (words[3] == "train") {
    kermes::Parameters parameters;
    for (int at = 5; at < argc; ++at)
      parameters.set(words[at].substr(0, words[at].find('=')), words[at].substr(words[at].find('=') + 1));
    train(words[1], features, std::stoll(words[4]), parameters);
    return 0;
  }
  Numbers const numbers = read(words[4]);
  auto const placed = to_device(Exec(), "numbers", numbers);
  std::printf("{");
  if (words[3] == "table")
    report(words[1], features, Bicubic{numbers.data()}, Bicubic{placed.data()});
  else
    report(words[1], features, Network{numbers.data(), features}, Network{placed.data(), features});
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
