#include <gtest/gtest.h>

#include "support/problem.hpp"

namespace kermes::test {
namespace {

struct Mixture {
  double heavy_share, weight, target;
};

/// The error on the light rows, where feature 0 tells them from the heavy ones.
double light_error(Mixture mixture, Parameters const& parameters) {
  constexpr int rows = 6000;
  Problem problem{3, Numbers(3 * rows), {}}, light{3, {}, {}};
  for (int row = 0; row < rows; ++row) {
    bool const heavy = draw(1, row) < 2 * mixture.heavy_share - 1;
    double const a = draw(2, row), b = draw(3, row), y = heavy ? mixture.target * (3 + a) : 4 * std::sin(3 * b) + a * b;
    problem.at(row, 0) = heavy;
    problem.at(row, 1) = a;
    problem.at(row, 2) = b;
    problem.y.push_back(y);
    problem.weights.push_back(heavy ? mixture.weight : 1);
    if (heavy) continue;
    light.x.insert(light.x.end(), {0, a, b});
    light.y.push_back(y);
  }
  return rmse(predicted(trained(problem, parameters), light), light.y);
}

TEST(Scales, HeavyRowsDoNotBlindTheTreesToLightOnes) {
  for (Mixture const mixture : {Mixture{0.5, 1e6, 3}, {0.95, 1e6, 3}, {0.5, 1e4, 3}, {0.05, 1e8, 3}}) {
    Parameters parameters{{"num_round", "60"}, {"max_depth", "4"}};
    double const binned = light_error(mixture, parameters);
    parameters.tree_method = "exact";
    EXPECT_LT(binned, 1.2 * light_error(mixture, parameters))
        << mixture.heavy_share << " of the rows weigh " << mixture.weight;
  }
}

TEST(Scales, LargeTargetsDoNotBlindATreeToSmallOnes) {
  Parameters parameters{{"num_round", "1"}, {"eta", "1"}, {"base_score", "0"}};
  double const binned = light_error({0.5, 1, 1e6}, parameters);
  parameters.tree_method = "exact";
  EXPECT_LT(binned, 1.2 * light_error({0.5, 1, 1e6}, parameters));
  EXPECT_LT(binned, 0.7);
}

}  // namespace
}  // namespace kermes::test
