// Times Kermes on one workload that compare.py has laid out, and prints the figures as one line of JSON.
// usage: time_kermes FOLDER FEATURES cuda|cpu REPEATS key=value...
// A key is a parameter, or +categorical, +entries or +validates as in workloads.py. With +model=FILE and +kind=KIND,
// it times prediction instead of training.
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

struct Task {
  fs::path folder;
  int features, repeats;
  kermes::Parameters parameters;
  std::map<std::string, std::string> extras;

  int count(std::string const& key) const { return extras.count(key) ? std::stoi(extras.at(key)) : 0; }
};

/// The rows whose files begin with `prefix`.
template <class Exec>
struct Part {
  Part(Exec const& exec, Task const& task, std::string const& prefix) {
    int const entries = task.count("+entries");
    values = read<float, Exec>(task.folder / (prefix + "x"), entries ? entries : task.features);
    auto const rows = std::int64_t(values.extent(0));
    x = kermes::matrix_of(values);
    y = read<float, Exec>(task.folder / (prefix + "y"), fs::file_size(task.folder / (prefix + "y")) / 4 / rows);
    if (entries == 0) return;
    std::vector<std::int64_t> starts;
    for (std::int64_t row = 0; row <= rows; ++row) starts.push_back(row * entries);
    offsets = kermes::detail::to_device(exec, "offsets", starts);
    indices = read<std::int32_t, Exec>(task.folder / (prefix + "indices"), 1);
    x = kermes::sparse_matrix(offsets.data(), indices.data(), values.data(), rows, task.features);
  }

  Rows<float, Exec> values, y;
  Rows<std::int32_t, Exec> indices;
  kermes::detail::Array<std::int64_t, Exec> offsets;
  kermes::Matrix x;
};

template <class Exec>
kermes::Model time_training(Exec const& exec, Task const& task, Part<Exec> const& rows, Part<Exec> const& test) {
  kermes::Dataset data(exec, rows.x, rows.y);
  if (fs::exists(task.folder / "qid")) data.set_groups(read<std::int32_t, Exec>(task.folder / "qid", 1));
  std::vector<kermes::Feature> features(task.features);
  for (int j = 0; j < task.count("+categorical"); ++j) features[j].categorical = true;
  if (features[0].categorical) data.set_features(features);
  kermes::TrainOptions<Exec> options;
  if (task.count("+validates")) options.validation = {{"test", kermes::Dataset(exec, test.x, test.y)}};
  if (task.count("+validates")) options.after_round = [](auto&, auto const& scores) { return !scores.empty(); };

  kermes::Parameters brief = task.parameters;
  brief.num_round = 2;
  kermes::Model model;
  auto const train_briefly = [&] { kermes::train(exec, data, brief, options); };
  auto const train = [&] { model = kermes::train(exec, data, task.parameters, options); };
  std::size_t const peak_bytes =
      kermes::detail::on_host<Exec> ? peak_host_bytes(train_briefly) : peak_view_bytes(train_briefly);
  double const two_rounds = median_seconds(task.repeats, train_briefly), seconds = median_seconds(task.repeats, train);
  if (std::getenv("KERMES_PROFILE")) print_profile(train);
  std::printf("{\"train_s\": %.5f, \"round_s\": %.7f, \"peak_bytes\": %zu, \"hash\": \"%016llx\"}\n", seconds,
              (seconds - two_rounds) / (task.parameters.num_round - 2), peak_bytes,
              static_cast<unsigned long long>(kermes::content_hash(model)));
  return model;
}

template <class Run>
double warm_seconds(Task const& task, Run const& run) {
  median_seconds(1, run);
  return median_seconds(std::max(task.repeats, 3), run);
}

template <class Exec>
void time_margins(Exec const& exec, Task const& task, kermes::Model const& model, Rows<float, Exec> const& x) {
  kermes::Forest const forest(exec, model);
  Rows<float, Exec> const out("out", x.extent(0), model.margins());
  double const in_batch = warm_seconds(task, [&] { kermes::predict(exec, forest, x, out, kermes::Kind::margin); });
  double const in_kernel = warm_seconds(task, [&] {
    Kokkos::parallel_for("caller", Kokkos::RangePolicy<Exec>(exec, 0, x.extent(0)),
                         CallersKernel<Exec>{forest.predictor(), x, out});
  });
  std::printf("{\"predict_s\": %.7f, \"in_kernel_s\": %.7f}\n", in_batch, in_kernel);
}

template <class Exec>
void time_explanation(Exec const& exec, Task const& task, kermes::Model const& model, Rows<float, Exec> const& x) {
  kermes::Kind const kind = task.extras.at("+kind") == "shap" ? kermes::Kind::shap : kermes::Kind::interactions;
  kermes::Forest const forest(exec, model);
  Rows<float, Exec> const out("out", x.extent(0), forest.columns(kind));
  auto const explain = [&] { kermes::predict(exec, forest, x, out, kind); };
  double const first = median_seconds(1, explain);
  std::printf("{\"predict_s\": %.7f, \"first_s\": %.7f}\n", median_seconds(task.repeats, explain), first);
}

template <class Exec>
void write_test_margins(Exec const& exec, fs::path const& folder, kermes::Model const& model, kermes::Matrix const& x) {
  Rows<float, Exec> const out("out", x.rows, model.margins());
  kermes::Forest const forest(exec, model);
  kermes::predict(exec, forest, x, out, kermes::Kind::margin);
  auto const margins = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out);
  std::ofstream(folder / "test_margins", std::ios::binary)
      .write(reinterpret_cast<char const*>(margins.data()), std::streamsize(margins.size() * sizeof(float)));
}

template <class Exec>
void measure(Task const& task) {
  Exec const exec;
  Part<Exec> const rows(exec, task, ""), test(exec, task, "test_");
  bool const trains = task.extras.count("+model") == 0;
  kermes::Model const model = trains ? time_training(exec, task, rows, test) : kermes::load(task.extras.at("+model"));
  if (!trains && task.extras.at("+kind") == "margin")
    time_margins(exec, task, model, rows.values);
  else if (!trains)
    time_explanation(exec, task, model, test.values);
  write_test_margins(exec, task.folder, model, test.x);
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc < 6) throw kermes::Error("usage: time_kermes FOLDER FEATURES cuda|cpu REPEATS key=value...");
  bool const on_device = argv[3] == std::string("cuda");
  if (on_device && kermes::detail::on_host<Kokkos::DefaultExecutionSpace>)
    throw kermes::Error("this build has no device");
  auto* run = measure<Kokkos::DefaultHostExecutionSpace>;
  if (on_device) run = measure<Kokkos::DefaultExecutionSpace>;
  Task task{argv[1], std::stoi(argv[2]), std::stoi(argv[4]), {}, {}};
  for (std::string const& word : std::vector<std::string>(argv + 5, argv + argc)) {
    std::string const key = word.substr(0, word.find('=')), value = word.substr(word.find('=') + 1);
    if (key[0] == '+')
      task.extras[key] = value;
    else
      task.parameters.set(key, value);
  }
  run(task);
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
