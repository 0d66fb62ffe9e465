#pragma once

#include <kermes/kermes.hpp>

#include "backend/launch.hpp"
#include "io/models/support.hpp"

namespace kermes::conventions {

using Exec = Kokkos::DefaultExecutionSpace;

struct FillRow {
  Kokkos::View<float**> x;
  Kokkos::View<float*> y;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    x(i, 0) = i % 11 == 0 ? detail::not_a_number() : float(i % 701) / 8;
    x(i, 1) = float(i % 9);
    x(i, 2) = float(i % 53);
    y(i) = float((i % 701 > 300) != (i % 9 == 4));
  }
};

/// Rows with missing values and a category, whose filling is queued on the instance and not waited for.
struct Problem {
  static constexpr int rows = 3000;

  explicit Problem(Exec const& instance = {}) : exec(instance) {
    Kokkos::fence();
    Kokkos::parallel_for("host::fill", Kokkos::RangePolicy<Exec>(exec, 0, rows), FillRow{x, y});
  }

  Model trained(Parameters parameters = {{"objective", "binary:logistic"}}) const {
    std::vector<Feature> features(3);
    features[1].categorical = true;
    Dataset data(exec, x, y);
    data.set_features(features);
    parameters.num_round = 3;
    TrainOptions<Exec> options;
    options.validation = {{"same", data}};
    return train(exec, data, parameters, options);
  }

  std::vector<float> predicted(Forest<Exec> const& forest, Kokkos::View<float*> const& out) const {
    predict(exec, forest, x, out);
    return detail::to_host(exec, out);
  }

  Exec exec;
  Kokkos::View<float**> x{"host::x", rows, 3};
  Kokkos::View<float*> y{"host::y", rows}, out{"host::out", rows};
};

/// Between them they take most paths of training.
inline std::vector<Parameters> varied_parameters() {
  return {
      {{"objective", "binary:logistic"}, {"eval_metric", "auc"}, {"subsample", "0.7"}, {"colsample_bynode", "0.7"}},
      {{"objective", "multi:softprob"}, {"num_class", "3"}, {"multi_strategy", "multi_output_tree"}},
      {{"objective", "count:poisson"}, {"grow_policy", "lossguide"}, {"max_leaves", "9"}},
      {{"objective", "reg:absoluteerror"}, {"monotone_constraints", "(1,0,0)"}},
  };
}

}  // namespace kermes::conventions
