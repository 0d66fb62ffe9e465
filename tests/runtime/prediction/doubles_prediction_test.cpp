#include "support/errors.hpp"
#include "support/in_kernel.hpp"

namespace kermes::test {
namespace {

/// One stump for each threshold, with leaves 0 and 1: the margin counts the thresholds that a value reaches.
Model stumps(Numbers const& thresholds) {
  Model model;
  model.features.emplace_back().is_double = true;
  model.outputs.resize(1);
  model.intercepts = {0};
  for (double const threshold : thresholds) {
    Tree& tree = model.trees.emplace_back();
    tree.nodes = {{0, 1, -1, threshold, false, 1, 2}, {-1, 0, -1, 0, false, 0, 1}, {-1, 1, -1, 0, false, 0, 1}};
    tree.leaf_values = {0, 1};
    model.round_ends.push_back(int(model.trees.size()));
  }
  return model;
}

void expect_everywhere(Model const& model, Numbers const& x, Numbers const& expected) {
  Problem problem{1, x, x};
  Forest const forest(Device(), model);
  EXPECT_EQ(predicted(forest, problem), expected);
  EXPECT_EQ(in_kernel(forest.predictor(), problem), expected);
  problem.sparse = true;
  EXPECT_EQ(predicted(forest, problem), expected);
}

TEST(DoubleThresholds, SendEveryDoubleAndEveryFloatTheRightWay) {
  double const inf = INFINITY;
  for (Numbers const& thresholds : {Numbers{-1e40, -0.1, 0, 0.1, 0.7, 20180131.5, 1e40},
                                    Numbers{-inf, -1e300, -1e-60, 1e-60, 1e-59, 1.7e9, 1.7e9 + 1, 1e40, 1e41, inf}}) {
    Numbers x, floats;
    for (double const t : thresholds) {
      x.insert(x.end(), {std::nextafter(t, -inf), t, std::nextafter(t, inf)});
      float const near = detail::narrow(t);
      floats.insert(floats.end(), {std::nextafter(near, -INFINITY), near, std::nextafter(near, INFINITY)});
    }
    auto const reached = [&](Numbers values) {
      for (double& value : values)
        value = double(std::upper_bound(thresholds.begin(), thresholds.end(), value) - thresholds.begin());
      return values;
    };
    Model const model = stumps(thresholds);
    expect_everywhere(model, x, reached(x));

    Numbers const shap = predicted(model, {1, x, x}, Kind::shap);
    for (std::size_t row = 0; row < x.size(); ++row)
      EXPECT_NEAR(shap[2 * row] + shap[2 * row + 1], reached(x)[row], 1e-9);

    auto const narrow = detail::to_device(Device(), "x", std::vector<float>(floats.begin(), floats.end()));
    auto const out = detail::make_array<double>(Device(), "out", floats.size());
    predict(Device(), Forest(Device(), model), narrow, out);
    EXPECT_EQ(detail::to_host(Device(), out), reached(floats));
  }
}

TEST(DoubleThresholds, LinearLeavesReadTheDouble) {
  Model model = stumps({1.7e9 + 30});
  model.trees[0].linear_leaves = {{{0}, {-1.7e9, 1}}, {{0}, {-3.4e9, 2}}};
  expect_everywhere(model, {1.7e9 + 29, 1.7e9 + 30.5, NAN}, {29, 61, 1});
}

TEST(MissingMarkers, CountAsMissingInPrediction) {
  Model model = stumps({0});
  model.missing_values = {-999.9, -5};
  for (bool const is_double : {false, true}) {
    model.features[0].is_double = is_double;
    expect_everywhere(model, {-999.9, double(-999.9F), -5, NAN, -999, -5.0000000001}, {1, 1, 1, 1, 0, 0});
  }
}

TEST(RandomForests, AverageTheRoundsThatAreUsed) {
  Model model = stumps({0, 0, 0, 0});
  model.averages_rounds = true;
  for (int t = 0; t < 4; ++t) model.trees[t].leaf_values[1] = float(t + 1) / 4;
  Problem const row{1, {1}, {0}};
  EXPECT_EQ(predicted(model, row), Numbers{2.5});
  EXPECT_EQ(predicted(first_rounds(model, 2), row), Numbers{1.5});
  EXPECT_EQ(predicted(Forest(Device(), model, {2, 4}), row), Numbers{3.5});
}

}  // namespace
}  // namespace kermes::test
