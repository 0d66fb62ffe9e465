#include <gtest/gtest.h>

#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

Problem smooth(int rows, std::uint64_t seed) {
  detail::Random const random(seed, 0, detail::Purpose::rows);
  Problem problem{4, Numbers(4 * std::size_t(rows)), Numbers(rows)};
  for (std::size_t i = 0; i < problem.x.size(); ++i) problem.x[i] = 2 * random.uniform(i) - 1;
  return changed(problem, [](Problem& p, std::size_t row) {
    p.y[row] = std::exp(p.at(row, 0) + p.at(row, 1) / 2) * (2 + p.at(row, 2)) / (2 + p.at(row, 3));
  });
}

Parameters one_linear_tree() {
  return {{"linear_tree", "true"}, {"eta", "1"}, {"lambda", "0"}, {"num_round", "1"}, {"max_depth", "1"}};
}

TEST(LinearLeaves, FitASmoothFunctionTwiceAsWellAsConstants) {
  Problem const training = smooth(50'000, 0), held_out = smooth(20'000, 1);
  Parameters parameters{{"eta", "0.2"}, {"num_round", "60"}};
  double const constant = rmse(predicted(trained(training, parameters), held_out), held_out.y);
  parameters.linear_tree = true;
  double const linear = rmse(predicted(trained(training, parameters), held_out), held_out.y);
  RecordProperty("constant", std::to_string(constant));
  RecordProperty("linear", std::to_string(linear));
  EXPECT_LE(linear, 0.034);
  EXPECT_LT(linear, constant / 2);
}

TEST(LinearLeaves, RecoverALineAtAnyScale) {
  for (double const scale : {1e-20, 1.0, 1e20}) {
    Problem problem;
    for (int i = 0; i < 100; ++i) {
      problem.x.push_back((1000 + i) * scale);
      problem.y.push_back(3 * i - 7);
    }
    EXPECT_LT(rmse(predicted(trained(problem, one_linear_tree()), problem), problem.y), 1e-3);
  }
}

TEST(LinearLeaves, FallBackToTheConstant) {
  Problem const problem{1, {0, 1, 2, 10, 11, 12}, {0, 1, 2, 20, 21, 22}};
  Numbers const values = predicted(trained(problem, one_linear_tree()), Problem{1, {13, NAN, INFINITY}, {0, 0, 0}});
  EXPECT_NEAR(values[0], 23, 1e-5);
  EXPECT_EQ(values[1], 21);
  EXPECT_EQ(values[2], 21);

  // Two rows cannot fix two slopes and a constant.
  Problem const pairs{2, {0, 0, 1, 1, 0, 5, 1, 6, 9, 0, 9, 6}, {0, 1, 10, 11, 100, 100}};
  Parameters parameters = one_linear_tree();
  parameters.max_depth = 2;
  EXPECT_LT(rmse(predicted(trained(pairs, parameters), pairs), {0.5, 0.5, 10.5, 10.5, 100, 100}), 1e-5);
}

TEST(LinearLeaves, RidgeShrinksTheSlopes) {
  Parameters parameters = one_linear_tree();
  parameters.linear_lambda = 2;  // as large as the sum of squares in each leaf
  Model const model = trained({1, {0, 1, 2, 10, 11, 12}, {0, 1, 2, 20, 21, 22}}, parameters);
  ASSERT_EQ(model.trees[0].linear_leaves.size(), 2);
  for (LinearLeaf const& leaf : model.trees[0].linear_leaves) EXPECT_NEAR(leaf.coefficients.at(1), 0.5, 1e-9);
}

TEST(LinearLeaves, AreRefittedWithTheirSlopes) {
  Problem problem{1, {0, 1, 2, 10, 11, 12}, {0, 1, 2, 20, 21, 22}};
  Model const model = trained(problem, one_linear_tree());
  problem.y = {0, 3, 6, 22, 21, 20};
  EXPECT_LT(rmse(predicted(refit(Device(), model, Placed(problem).data, 0.5), problem), {0, 2, 4, 21, 21, 21}), 1e-5);
}

struct Differentiate {
  Predictor predictor;
  double const* x;
  double *values, *jacobians;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    std::size_t const features = predictor.features(), count = predictor.values();
    predictor.with_jacobian(x + row * features, values + row * count, jacobians + row * count * features);
  }
};

void expect_finite_differences(Problem const& problem, Parameters parameters) {
  parameters.linear_tree = true;
  parameters.num_round = 4;
  parameters.max_depth = 3;
  Model const model = trained(problem, parameters);
  Forest const forest(Device(), model);
  std::size_t const rows = problem.rows(), count = model.values(), features = problem.columns,
                    trees = model.trees.size();
  auto const x = detail::to_device(Device(), "x", problem.x);
  Kokkos::View<double*> const values("values", rows * count), slopes("slopes", rows * count * features);
  Kokkos::parallel_for("caller", rows, Differentiate{forest.predictor(), x.data(), values.data(), slopes.data()});
  Numbers const here = detail::to_host(Device(), values), jacobians = detail::to_host(Device(), slopes);
  EXPECT_EQ(here, predicted(forest, problem));

  std::size_t steep = 0;
  for (int j = 0; j < problem.columns; ++j) {
    auto const moved = [&](double factor) {
      return changed(problem, [&](Problem& p, auto row) { p.at(row, j) *= factor; });
    };
    double const shift = 1e-3;
    Numbers const above = predicted(model, moved(1 + shift)), below = predicted(model, moved(1 - shift));
    Numbers const leaves_above = predicted(model, moved(1 + shift), Kind::leaf),
                  leaves_below = predicted(model, moved(1 - shift), Kind::leaf);
    for (std::size_t at = 0; at < rows * count; ++at) {
      std::size_t const row = at / count;
      if (!std::equal(&leaves_above[row * trees], &leaves_above[row * trees] + trees, &leaves_below[row * trees]) ||
          std::isnan(problem.at(row, j)))
        continue;
      double const change = jacobians[at * features + j] * 2 * shift * problem.at(row, j);
      double const size = model.outputs[0].scaling.is_identity() ? std::max(1.0, std::abs(here[at])) : here[at];
      ASSERT_NEAR(above[at] - below[at], change, 0.01 * std::abs(change) + (size > 1e6 ? 4e-5 : 1e-6) * size)
          << "row " << row << ", feature " << j;
      steep += std::abs(change) > 2e-4 * size;
    }
  }
  EXPECT_GT(steep, rows / 4);
}

TEST(Jacobians, MatchFiniteDifferencesInsideLeaves) {
  expect_finite_differences(plain(), {});
  expect_finite_differences(scaled(), {});
  expect_finite_differences(regression(1000, 6, 10), {{"multi_strategy", "multi_output_tree"}});
  expect_finite_differences(classification(2000, 2), {{"objective", "binary:logistic"}});
  expect_finite_differences(classification(2000, 3), {{"objective", "multi:softprob"}});
  expect_finite_differences(positive(), {{"objective", "reg:gamma"}});
  expect_finite_differences(plain(), {{"objective", "reg:expectileerror"}, {"expectile_alpha", "[0.2,0.8]"}});
}

}  // namespace
}  // namespace kermes::test
