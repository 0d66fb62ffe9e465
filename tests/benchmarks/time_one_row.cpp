// usage: time_one_row LIBXGBOOST MODEL ROWS. ROWS holds float32, row by row. one_row.py runs it.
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

/// XGBoost's C API, loaded at run time so that the build does not need it.
class Xgboost {
 public:
  Xgboost(char const* library, char const* model) : library_(dlopen(library, RTLD_NOW)) {
    if (!library_) fail(dlerror());
    call("XGBoosterCreate", static_cast<void*>(nullptr), std::uint64_t(0), &booster_);
    call("XGBoosterLoadModel", booster_, model);
    call("XGBoosterSetParam", booster_, "nthread", "1");
    predict_ = reinterpret_cast<Predict>(dlsym(library_, "XGBoosterPredictFromDense"));
  }

  float operator()(std::string const& array) const {
    char const* const settings =
        R"({"type":0,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":false,"missing":NaN})";
    std::uint64_t const* shape = nullptr;
    std::uint64_t rank = 0;
    float const* value = nullptr;
    if (predict_(booster_, array.c_str(), settings, nullptr, &shape, &rank, &value) != 0)
      fail("XGBoost did not predict");
    return *value;
  }

 private:
  using Predict = int (*)(void*, char const*, char const*, void*, std::uint64_t const**, std::uint64_t*, float const**);

  template <class... Arguments>
  void call(char const* name, Arguments... arguments) const {
    if (reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name))(arguments...) != 0) fail(name, " failed");
  }

  void* library_;
  void* booster_ = nullptr;
  Predict predict_ = nullptr;
};

/// The best of five passes over the rows.
template <class Predict>
double microseconds_a_row(std::vector<float>& values, Predict const& predict) {
  double best = HUGE_VAL;
  for (int pass = 0; pass < 5; ++pass) {
    auto const start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = predict(i);
    best = std::min(best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  return best / double(values.size());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) fail("usage: time_one_row LIBXGBOOST MODEL ROWS");
  kermes_model* model = nullptr;
  if (kermes_load(argv[2], nullptr, &model) != KERMES_OK) fail(kermes_last_error());
  Xgboost const xgboost(argv[1], argv[2]);

  std::string const bytes = kermes::detail::read_file(argv[3]);
  std::vector<float> x(bytes.size() / sizeof(float));
  std::memcpy(x.data(), bytes.data(), x.size() * sizeof(float));
  std::size_t const features = kermes_features(model), rows = x.size() / features;
  // XGBoost takes each row as JSON text, which is made before the clock starts.
  std::vector<std::string> arrays(rows);
  for (std::size_t i = 0; i < rows; ++i)
    arrays[i] = text(R"({"data":[)", reinterpret_cast<std::uintptr_t>(&x[i * features]), R"(,true],"shape":[1,)",
                     features, R"(],"typestr":"<f4","version":3})");

  std::vector<float> ours(rows), theirs(rows);
  double const their_time = microseconds_a_row(theirs, [&](std::size_t i) { return xgboost(arrays[i]); });
  double const our_time = microseconds_a_row(ours, [&](std::size_t i) {
    float value = 0;
    kermes_predict_row_float(model, &x[i * features], 1, &value);
    return value;
  });
  float difference = 0;
  for (std::size_t i = 0; i < rows; ++i) difference = std::max(difference, std::abs(ours[i] - theirs[i]));
  std::printf(
      "XGBoosterPredictFromDense %.2f us, kermes_predict_row_float %.3f us: ratio %.1f; largest difference %g\n",
      their_time, our_time, their_time / our_time, double(difference));
  kermes_free(model);
}
