#include <kermes/kermes.h>
#include <unistd.h>

#include <filesystem>
#include <kermes/importance.hpp>
#include <kermes/io.hpp>

#include "runtime/smooth/closure.hpp"
#include "support/errors.hpp"
#include "support/in_kernel.hpp"

namespace kermes::test {
namespace {

Samples gas(int rows, int seed = 0) {
  Samples samples(random_points(rows, 2, seed), [](Point const& x) { return Point{std::exp(kink(x)[0]), wave(x)[0]}; });
  samples.features.resize(2);
  samples.features[0].name = "density";
  samples.features[1].name = "energy";
  samples.outputs = {{"pressure", "Pa", "", {Transform::log}}, {"heat", "", "", {}}};
  return samples;
}

/// Writes the values, the Jacobian, the bounds, and the energy that gives the row's heat.
struct AskEverything {
  static constexpr int width = 9;
  Predictor predictor;
  double const* x;
  double* out;

  KOKKOS_FUNCTION void operator()(int at) const {
    double const* const row = x + 2 * at;
    double *const mine = out + width * at, values[2];
    predictor.with_jacobian(row, mine, mine + 2);
    predictor.with_error(row, values, mine + 6);
    double const guess[] = {row[0], 0};
    mine[8] = predictor.invert(guess, 1, values[1], -1, 1, 1);
  }
};

TEST(SmoothKind, KernelsBatchesAndTheHostHaveTheSameBits) {
  Closure const closure(gas(3000));
  Samples const unseen = gas(500, 1);
  Problem const problem = unseen.problem();
  Forest const forest(Device(), closure.model);
  Numbers const values = predicted(closure.model, problem), bounds = predicted(closure.model, problem, Kind::error);
  Numbers const jacobians = predicted(closure.model, problem, Kind::jacobian);
  EXPECT_EQ(in_kernel(forest.predictor(), problem), values);
  auto const x = detail::to_device(Device(), "x", problem.x);
  auto const out = detail::make_array<double>(Device(), "out", problem.rows() * AskEverything::width);
  Kokkos::parallel_for("caller", problem.rows(), AskEverything{forest.predictor(), x.data(), out.data()});
  Numbers const found = detail::to_host(Device(), out);
  auto const part = [](Numbers const& all, std::size_t first, int count) {
    return Point(&all[first], &all[first] + count);
  };
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    Point const& state = unseen.x[row];
    std::size_t const first = row * AskEverything::width;
    ASSERT_EQ(part(values, 2 * row, 2), closure(state));
    ASSERT_EQ(part(found, first, 2), closure(state));
    ASSERT_EQ(part(jacobians, 4 * row, 4), closure.derivatives(state).jacobian);
    ASSERT_EQ(part(found, first + 2, 4), closure.derivatives(state).jacobian);
    ASSERT_EQ(part(bounds, 2 * row, 2), closure.bounds(state));
    ASSERT_EQ(part(found, first + 6, 2), closure.bounds(state));
    ASSERT_NEAR(std::abs(state[0]) > 0.1 ? found[first + 8] : state[1], state[1], 1e-10);
  }
}

TEST(SmoothKind, AFileKeepsItWholeAndCReadsIt) {
  Closure const closure(gas(2000), {{"num_round", "2"}, {"max_leaves", "6"}, {"leaf_degree", "1"}});
  std::string const path = testing::TempDir() + "kermes_smooth_" + std::to_string(getpid()) + ".h5";
  save(closure.model, path);
  save(closure.model, path);  // replacing it must know every name
  EXPECT_EQ(to_bytes(load(path)), to_bytes(closure.model));
  EXPECT_EQ(content_hash(from_bytes(to_bytes(closure.model))), content_hash(closure.model));
  EXPECT_NE(content_hash(first_rounds(closure.model, 1)), content_hash(closure.model));
  kermes_model* model = nullptr;
  ASSERT_EQ(kermes_load(path.c_str(), nullptr, &model), KERMES_OK);
  std::filesystem::remove(path);
  Point const state = {0.3, -0.2};
  Point values(2), jacobian(4);
  kermes_predict_row_jacobian(model, state.data(), 1, values.data(), jacobian.data());
  EXPECT_EQ(values, closure(state));
  EXPECT_EQ(jacobian, closure.derivatives(state).jacobian);
  EXPECT_EQ(kermes_columns(model, KERMES_JACOBIAN), 4);
  kermes_free(model);
}

TEST(SmoothKind, FieldsBindByNameAndMarkersCountAsMissing) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  Closure const closure(gas(2000), {{"missing", "-999"}});
  Forest const forest(Host(), closure.model);
  double const swapped[] = {-0.2, 0.3};
  Point values(2), jacobian(4);
  forest.predictor(Host(), {{"energy"}, {"density"}}).with_jacobian(swapped, values.data(), jacobian.data());
  EXPECT_EQ(values, closure({0.3, -0.2}));
  EXPECT_EQ(jacobian[1], closure.derivatives({0.3, -0.2}).jacobian[0]);
  EXPECT_TRUE(std::isnan(closure({-999, 0})[0]));
}

TEST(SmoothKind, ScoresComeForEachOutputAndForAll) {
  Closure const closure(gas(2000));
  Samples const unseen = gas(300, 1);
  double worst[2] = {}, squares[2] = {};
  for (std::size_t row = 0; row < unseen.x.size(); ++row)
    for (int k = 0; k < 2; ++k) {
      double const error = std::abs(closure(unseen.x[row])[k] - unseen.y[row][k]);
      worst[k] = std::max(worst[k], error);
      squares[k] += error * error / 300;
    }
  auto const scores = evaluate(Device(), closure.model, Placed(unseen.problem()).data, {"max_error", "rmse:1"});
  ASSERT_EQ(scores.size(), 4U);
  EXPECT_EQ(scores[1].metric, "max_error:heat");
  for (int k = 0; k < 3; ++k) EXPECT_EQ(scores[k].value, k < 2 ? worst[k] : std::max(worst[0], worst[1]));
  EXPECT_NEAR(scores[3].value / std::sqrt(squares[1]), 1, 1e-12);
  EXPECT_ERROR(evaluate(Device(), closure.model, Placed(unseen.problem()).data, {"auc"}), "is scored by");
  EXPECT_ERROR(evaluate(Device(), closure.model, Placed(unseen.problem()).data, {"mae:mass"}), "no output 'mass'");
}

TEST(SmoothKind, BoostedTreesHaveTheNewMetricsAndJacobiansToo) {
  Problem const problem = gas(1000).problem();
  Model const model = trained(problem, {});
  Numbers const values = predicted(model, problem);
  double worst = 0;
  for (std::size_t at = 0; at < values.size(); at += 2) worst = std::max(worst, std::abs(values[at] - problem.y[at]));
  EXPECT_EQ(evaluate(Device(), model, Placed(problem).data, {"max_error:pressure"})[0].value, worst);
  EXPECT_EQ(predicted(model, problem, Kind::jacobian), Numbers(4000));
  EXPECT_ERROR(predicted(model, problem, Kind::error), "booster=smooth");
}

TEST(SmoothKind, WhatItDoesNotTakeIsAClearError) {
  Problem const clean = gas(100).problem();
  auto const with = [&](std::function<void(Problem&)> const& change, Parameters const& parameters = {}) {
    Problem problem = clean;
    change(problem);
    return trained(problem, smooth(parameters));
  };
  auto const nothing = [](Problem&) {};
  EXPECT_ERROR(with([](Problem& p) { p.at(7, 1) = NAN; }), "feature 'energy' in row 7 is missing");
  EXPECT_ERROR(with([](Problem& p) { p.y[9] = INFINITY; }), "label 'heat' in row 4 is missing or infinite");
  EXPECT_ERROR(with([](Problem& p) { p.y[8] = -1; }), "label 'pressure' in row 4 is not positive");
  EXPECT_ERROR(with([](Problem& p) { p.features[0].categorical = true; }), "no category code");
  EXPECT_ERROR(with([](Problem& p) { p.weights.resize(100); }), "are zero");
  EXPECT_ERROR(with([](Problem& p) { p.base_margins.resize(200); }), "base margins");
  EXPECT_ERROR(with(nothing, {{"objective", "reg:gamma"}}), "objective=reg:gamma does not go with booster=smooth");
  EXPECT_ERROR(with(nothing, {{"tolerance", "1,2,3"}}), "tolerance has 3 values");
  EXPECT_ERROR(trained(clean, {{"tolerance", "1"}}), "needs booster=smooth");
  EXPECT_ERROR(trained(Samples(random_points(9, 65), wave).problem(), smooth()), "65 features");
  EXPECT_ERROR(Closure(gas(100), {}, trained(clean, {})), "cannot go on from");

  Model const model = with(nothing);
  EXPECT_ERROR(predicted(model, clean, Kind::shap), "no SHAP");
  EXPECT_ERROR(importances(model, Importance::gain), "no importances");
  EXPECT_ERROR(refit(Device(), model, Placed(clean).data, 0.5), "smooth");
  EXPECT_ERROR(require_savable(model, "model.json"), "smooth");
  Placed const placed(clean);
  EXPECT_ERROR(Booster(Device(), placed.data, smooth()).margins(), "booster=smooth");
}

}  // namespace
}  // namespace kermes::test
