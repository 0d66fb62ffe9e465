#include <gtest/gtest.h>

#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

using Reshape = std::function<void(Problem&, std::size_t)>;

/// A function from -1 to 4 of three features, which `reshape` may tie together first.
Problem waves(
    int rows, std::uint64_t seed, Reshape const& reshape = [](Problem&, std::size_t) {}) {
  detail::Random const random(seed, 0, detail::Purpose::rows);
  Problem problem{3, Numbers(3 * std::size_t(rows)), Numbers(rows)};
  for (std::size_t i = 0; i < problem.x.size(); ++i) problem.x[i] = 2 * random.uniform(i) - 1;
  return changed(changed(problem, reshape), [](Problem& p, std::size_t row) {
    p.y[row] = std::sin(3 * p.at(row, 0)) + 2 * p.at(row, 1) * p.at(row, 1) + std::abs(p.at(row, 2));
  });
}

double worst_error(Model const& model, Problem const& problem) {
  Numbers const values = predicted(model, problem);
  double worst = 0;
  for (std::size_t row = 0; row < values.size(); ++row) worst = std::max(worst, std::abs(values[row] - problem.y[row]));
  return worst;
}

Parameters linear(int rounds) { return {{"linear_tree", "true"}, {"num_round", std::to_string(rounds)}}; }

TEST(BoundedLeaves, StayNearASmoothFunction) {
  for (std::uint64_t const seed : {1, 2})
    EXPECT_LT(worst_error(trained(waves(20'000, seed), linear(100)), waves(40'000, seed + 10)), 0.4);
}

TEST(BoundedLeaves, StayNearTheLabelsAwayFromFewCollinearOrNearlyConstantRows) {
  Reshape const collinear = [](Problem& p, std::size_t row) { p.at(row, 1) = p.at(row, 0) + 1e-5 * p.at(row, 1); };
  Reshape const clustered = [](Problem& p, std::size_t row) {
    for (int column = 0; column < 3; ++column)
      p.at(row, column) = std::round(2 * p.at(row, column)) / 2 + 1e-6 * draw(column, row);
  };
  for (Problem const& exact : {waves(60, 1), waves(3000, 1, collinear), waves(3000, 1, clustered)}) {
    Problem const noisy = changed(exact, [](Problem& p, std::size_t row) { p.y[row] += draw(8, row) / 16; });
    for (Problem const& problem : {exact, noisy}) {
      Numbers const values = predicted(trained(problem, linear(50)), waves(5000, 2));
      EXPECT_GT(*std::min_element(values.begin(), values.end()), -3);
      EXPECT_LT(*std::max_element(values.begin(), values.end()), 6);
    }
  }
}

TEST(BoundedLeaves, ReadDoublesThatMergeAsFloats) {
  for (auto const& [offset, scale] : {std::pair(1.7e9, 1.0), std::pair(0.0, 1e-60), std::pair(0.0, 1e60)}) {
    Problem problem;
    for (int i = 0; i <= 240; ++i) {
      problem.x.push_back(offset + scale * i / 4);
      problem.y.push_back(3 * i - 7);
    }
    Parameters parameters = linear(1);
    parameters.eta = parameters.max_depth = 1;
    EXPECT_LT(worst_error(trained(problem, parameters), problem), 1e-3) << offset << " " << scale;
  }
}

TEST(BoundedLeaves, KeepToMaxDeltaStep) {
  Parameters parameters = linear(1);
  parameters.base_score = {1};
  parameters.max_delta_step = 0.125;
  Problem const problem = waves(2000, 1);
  for (double const value : predicted(trained(problem, parameters), problem)) ASSERT_NEAR(value, 1, 0.3 * 0.2501);
}

}  // namespace
}  // namespace kermes::test
