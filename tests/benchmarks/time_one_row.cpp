// Times one row at a time through the C interfaces of Kermes and a peer, and prints JSON. compare.py runs it.
// usage: time_one_row xgboost|tl2cgen|lleaves LIBRARY MODEL ROWS. ROWS holds float32, row by row.
#include <dlfcn.h>
#include <kermes/kermes.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <kermes/error.hpp>
#include <vector>

#include "files/files.hpp"

namespace {

using kermes::detail::fail;
using kermes::detail::text;

constexpr std::size_t max_rows = 20000;

struct Rows {
  std::vector<float> x;
  std::size_t features;

  std::size_t count() const { return std::min(x.size() / features, max_rows); }
  float const* operator[](std::size_t row) const { return &x[row * features]; }
};

struct Timing {
  double microseconds = HUGE_VAL;
  std::vector<float> values;
};

/// The best of five passes over the rows.
template <class Predict>
Timing time_rows(Rows const& rows, Predict const& predict) {
  Timing timing{HUGE_VAL, std::vector<float>(rows.count())};
  for (int pass = 0; pass < 5; ++pass) {
    auto const start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < timing.values.size(); ++i) timing.values[i] = predict(i);
    std::chrono::duration<double, std::micro> const taken = std::chrono::steady_clock::now() - start;
    timing.microseconds = std::min(timing.microseconds, taken.count() / double(rows.count()));
  }
  return timing;
}

template <class... Arguments>
auto function(void* library, char const* name) {
  void* const found = dlsym(library, name);
  if (!found) fail("the peer's library has no ", name);
  return reinterpret_cast<int (*)(Arguments...)>(found);
}

Timing time_xgboost(void* library, char const* model, Rows const& rows) {
  using Text = char const*;
  void* booster = nullptr;
  if (function<void*, std::uint64_t, void**>(library, "XGBoosterCreate")(nullptr, 0, &booster) ||
      function<void*, Text>(library, "XGBoosterLoadModel")(booster, model) ||
      function<void*, Text, Text>(library, "XGBoosterSetParam")(booster, "nthread", "1"))
    fail("XGBoost did not load ", model);
  auto const predict = function<void*, Text, Text, void*, std::uint64_t const**, std::uint64_t*, float const**>(
      library, "XGBoosterPredictFromDense");
  // It takes each row as JSON text, which is made before the clock starts.
  std::vector<std::string> arrays(rows.count());
  for (std::size_t i = 0; i < arrays.size(); ++i)
    arrays[i] = text(R"({"data":[)", reinterpret_cast<std::uintptr_t>(rows[i]), R"(,true],"shape":[1,)", rows.features,
                     R"(],"typestr":"<f4","version":3})");
  Text const settings =
      R"({"type":0,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":false,"missing":NaN})";
  return time_rows(rows, [&](std::size_t i) {
    std::uint64_t const* shape = nullptr;
    std::uint64_t rank = 0;
    float const* value = nullptr;
    if (predict(booster, arrays[i].c_str(), settings, nullptr, &shape, &rank, &value)) fail("XGBoost did not predict");
    return *value;
  });
}

Timing time_tl2cgen(void* library, Rows const& rows) {
  auto const predict = function<float const*, int, float*>(library, "predict");
  return time_rows(rows, [&](std::size_t i) {
    float value = 0;
    predict(rows[i], 0, &value);
    return value;
  });
}

Timing time_lleaves(void* library, Rows const& rows) {
  auto const predict = function<double const*, double*, int, int>(library, "forest_root");
  std::vector<double> const x(rows.x.begin(), rows.x.end());
  return time_rows(rows, [&](std::size_t i) {
    double value = 0;
    predict(&x[i * rows.features], &value, 0, 1);
    return float(value);
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) fail("usage: time_one_row xgboost|tl2cgen|lleaves LIBRARY MODEL ROWS");
  std::string const peer = argv[1], bytes = kermes::detail::read_file(argv[4]);
  void* const library = dlopen(argv[2], RTLD_NOW);
  if (!library) fail(dlerror());
  kermes_model* model = nullptr;
  if (kermes_load(argv[3], nullptr, &model) != KERMES_OK) fail(kermes_last_error());
  Rows rows{std::vector<float>(bytes.size() / sizeof(float)), std::size_t(kermes_features(model))};
  std::memcpy(rows.x.data(), bytes.data(), rows.x.size() * sizeof(float));

  Timing const theirs = peer == "xgboost"   ? time_xgboost(library, argv[3], rows)
                        : peer == "tl2cgen" ? time_tl2cgen(library, rows)
                                            : time_lleaves(library, rows);
  Timing const ours = time_rows(rows, [&](std::size_t i) {
    float value = 0;
    kermes_predict_row_float(model, rows[i], 1, &value);
    return value;
  });
  kermes_free(model);
  for (std::size_t i = 0; i < rows.count(); ++i)
    if (std::abs(ours.values[i] - theirs.values[i]) > 1e-4) fail(peer, " and Kermes disagree on row ", i);
  std::printf("{\"row_us\": %.4f, \"kermes_row_us\": %.4f}\n", theirs.microseconds, ours.microseconds);
}
