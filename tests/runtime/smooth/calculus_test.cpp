#include <algorithm>
#include <cfenv>

#include "runtime/smooth/closure.hpp"

namespace kermes::test {
namespace {

/// Differences of the values must give the Jacobian, and differences of that the Hessians.
void expect_exact_derivatives(Closure const& closure, std::vector<Point> const& points) {
  constexpr double step = 1e-6;
  for (Point const& x : points) {
    auto const at = closure.derivatives(x);
    ASSERT_EQ(at.values, closure(x));
    for (std::size_t n = x.size(), j = 0; j < n; ++j) {
      Point up = x, down = x;
      up[j] += step;
      down[j] -= step;
      auto const above = closure.derivatives(up), below = closure.derivatives(down);
      for (std::size_t k = 0; k < at.values.size(); ++k) {
        double const slope = at.jacobian[k * n + j], size = 1 + std::abs(at.values[k]);
        ASSERT_NEAR((above.values[k] - below.values[k]) / (2 * step), slope, 1e-6 * (size + std::abs(slope)));
        for (std::size_t i = 0; i < n; ++i) {
          double const curvature = at.hessians[(k * n + i) * n + j];
          ASSERT_NEAR((above.jacobian[k * n + i] - below.jacobian[k * n + i]) / (2 * step), curvature,
                      1e-3 * (size + std::abs(curvature)));
        }
      }
    }
  }
}

std::vector<Point> stretched(std::vector<Point> points, double factor, double shift = 0) {
  for (Point& point : points)
    for (double& x : point) x = x * factor + shift;
  return points;
}

TEST(SmoothCalculus, DerivativesAreExactInBandsAndOutsideTheRows) {
  auto const rough = [](Point const& x) { return Point{kink(x)[0] * x.back(), wave(x)[0]}; };
  for (int const inputs : {2, 4}) {
    Closure const closure({random_points(2000, inputs), rough},
                          {{"max_leaves", "12"}, {"leaf_degree", "3"}, {"num_round", "2"}});
    expect_exact_derivatives(closure, stretched(random_points(300, inputs, 1), 1.8));
  }
}

TEST(SmoothCalculus, DerivativesPassThroughTheScalings) {
  Samples samples(stretched(random_points(2000, 2), 1, 3), [](Point const& x) {
    return Point{std::pow(x[0], 4) * (1 + std::abs(x[1] - 3)), 9 * (x[0] - x[1]) * x[0]};
  });
  samples.features.resize(2);
  samples.features[0].scaling = {Transform::log, 0.1, 2};
  samples.features[1].scaling = {Transform::asinh, 1, 3};
  samples.outputs = {{"", "", "", {Transform::log, 0, 5}}, {"", "", "", {Transform::asinh, 1, 20}}};
  expect_exact_derivatives(Closure(samples, {{"max_leaves", "8"}, {"leaf_degree", "3"}}),
                           stretched(random_points(400, 2, 1), 12, 12.5));
}

TEST(SmoothCalculus, TheSecondDerivativeIsContinuousAtTheEdgesOfBands) {
  Closure const closure({random_points(3000, 2), kink}, {{"max_leaves", "20"}});
  for (SmoothNode const& node : closure.tree().nodes)
    for (Point x : random_points(node.is_leaf() ? 0 : 20, 2, 1))
      for (double const side : {-1, 1}) {
        ASSERT_GT(node.half_width, 0);
        x[node.input] = node.threshold + side * node.half_width * (1 + 1e-11);
        Point const outside = closure.derivatives(x).hessians;
        x[node.input] = node.threshold + side * node.half_width * (1 - 1e-11);
        ASSERT_THAT(closure.derivatives(x).hessians, testing::Pointwise(testing::DoubleNear(1e-4), outside));
      }
}

TEST(SmoothCalculus, FarValuesGrowAtMostLinearlyAndRaiseNoException) {
  Samples samples(random_points(3000, 2), [](Point const& x) { return Point{wave(x)[0], std::exp(3 * x[0] + x[1])}; });
  samples.outputs = {{}, {"", "", "", {Transform::log}}};
  Closure const closure(samples);
  std::vector<Point> const directions = random_points(30, 2, 1);
  std::feclearexcept(FE_ALL_EXCEPT);
  for (double const distance : {1e1, 1e4, 1e12, 1e300})
    for (Point const& x : stretched(directions, distance)) {
      auto const at = closure.derivatives(x);
      for (double const value : at.values) ASSERT_LT(std::abs(value) / distance, 1e5);
      for (double const curvature : at.hessians) ASSERT_TRUE(std::isfinite(curvature));
      ASSERT_TRUE(distance < 1e4 || std::isinf(closure.bounds(x)[0]));
    }
  EXPECT_TRUE(std::isfinite(closure({HUGE_VAL, -HUGE_VAL})[1]));
  EXPECT_TRUE(std::isnan(closure({NAN, 0})[0]));
  EXPECT_TRUE(std::isinf(closure.bounds({0, NAN})[1]));
  EXPECT_FALSE(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
}

TEST(SmoothCalculus, TheInverseFindsTheInputFromAnyGuess) {
  Closure const closure(
      {random_points(4000, 2), [](Point const& x) { return Point{std::tanh(6 * x[0]) + 0.1 * x[0] + x[1]}; }});
  for (Point const& x : random_points(300, 2, 1))
    for (double const guess : {-0.99, 0.3, 50.0, double(NAN)})
      ASSERT_NEAR(closure.invert({guess, x[1]}, 0, closure(x)[0], -1, 1), x[0], 1e-13);
  EXPECT_NEAR(closure.invert({0, 1e200}, 1, closure({0, 0.5})[0], -1e300, 1e300), 0.5, 1e-13);
  EXPECT_TRUE(std::isnan(closure.invert({0, 0}, 0, 5, -1, 1)));
}

TEST(SmoothBound, CoversUnseenRowsWithoutMuchSlack) {
  std::vector<Point> const unseen = random_points(3000, 2, 1);
  for (Function const& truth : {Function(wave), Function(kink)}) {
    Closure const closure({random_points(6000, 2), truth});
    EXPECT_GE(closure.share_covered(unseen, truth), 0.99);
    double tight = 0;
    for (Point const& x : unseen) tight += closure.bounds(x)[0] < 100 * std::abs(closure(x)[0] - truth(x)[0]) + 1e-14;
    EXPECT_GT(tight, 0.6 * double(unseen.size()));
  }
}

TEST(SmoothBound, HoldsOutsideTheRows) {
  std::vector<Point> half;
  for (Point const& x : random_points(8000, 2))
    if (x[0] + x[1] < 0) half.push_back(x);
  EXPECT_GE(Closure({half, wave}).share_covered(stretched(random_points(3000, 2, 1), 1.3), wave), 0.99);
}

TEST(SmoothBound, IsLostBesideAThinManifold) {
  auto const circle = [](int count, double radius, int seed) {
    std::vector<Point> points = random_points(count, 2, seed);
    for (Point& x : points) x = {radius * std::cos(3.15 * x[0]), radius * std::sin(3.15 * x[0])};
    return points;
  };
  for (Function const& truth : {Function(wave), Function([](Point const& x) { return Point{x[0] - x[1]}; })}) {
    Closure const closure({circle(3000, 1, 0), truth});
    double bounded = 0;
    for (Point const& x : circle(500, 1, 1)) bounded += closure.bounds(x)[0] < 1e-6;
    EXPECT_GT(bounded, 490);
    for (Point const& x : circle(500, 0.99, 1)) ASSERT_TRUE(std::isinf(closure.bounds(x)[0]));
  }
}

TEST(SmoothModel, ADamagedOneIsRefused) {
  Model const whole = Closure({random_points(2000, 2), wave}).model;
  std::function<void(SmoothTree&)> const damages[] = {[](SmoothTree& tree) { tree.nodes[0].left = 0; },
                                                      [](SmoothTree& tree) { tree.nodes[0].input = 2; },
                                                      [](SmoothTree& tree) { tree.nodes[0].half_width = 5; },
                                                      [](SmoothTree& tree) { tree.nodes.back().left = 1 << 20; },
                                                      [](SmoothTree& tree) { tree.terms[4].parent = 9; },
                                                      [](SmoothTree& tree) { tree.leaves[0].coefficients.resize(200); },
                                                      [](SmoothTree& tree) { tree.leaves[0].radii[1] = 0; },
                                                      [](SmoothTree& tree) { tree.leaves[0].guards = {Point(200)}; },
                                                      [](SmoothTree& tree) { tree.leaves[0].errors[0] = NAN; }};
  for (auto const& damage : damages) {
    Model model = whole;
    damage(model.smooth.trees[0]);
    EXPECT_THROW(validate(model), Error);
  }
}

}  // namespace
}  // namespace kermes::test
