#include "io/models/predicted.hpp"

#include "backend/launch.hpp"

namespace kermes::model_tests {

struct PredictRow {
  Predictor predictor;
  double const* x;
  double* out;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    predictor(x + i * predictor.features(), out + i * predictor.values());
  }
};

Numbers predicted(Model const& model, Numbers const& rows, Kind kind) {
  Exec const exec;
  Forest const forest(exec, model);
  int const features = forest.features(), values = int(forest.columns(kind)), count = int(rows.size()) / features;
  auto const x = detail::to_device(exec, "x", rows);
  auto const batch = detail::make_array<double>(exec, "batch", count * values);
  auto const single = detail::make_array<double>(exec, "single", count * values);
  predict(exec, forest, strided_matrix(x.data(), count, features, features, 1),
          Output(batch.data(), count, values, values, 1), kind);
  if (kind != Kind::value) return detail::to_host(exec, batch);
  detail::for_each(exec, "rows", count, PredictRow{forest.predictor(), x.data(), single.data()});
  EXPECT_EQ(detail::to_host(exec, single), detail::to_host(exec, batch));
  return detail::to_host(exec, batch);
}

}  // namespace kermes::model_tests
