#include <algorithm>

#include "runtime/smooth/closure.hpp"

namespace kermes::test {
namespace {

std::vector<Point> const plane = random_points(6000, 2), unseen = random_points(1000, 2, 1);

void add_noise(Samples& samples, int output, double size) {
  auto const noise = random_points(int(samples.y.size()), 1, 2);
  for (std::size_t row = 0; row < noise.size(); ++row) samples.y[row][output] += size * noise[row][0];
}

TEST(SmoothFit, ExactDataGivesManyDigits) { EXPECT_LT(Closure({plane, wave}).rms_error(unseen, wave), 1e-9); }

TEST(SmoothFit, APolynomialTakesOneLeafAndIsRightToRounding) {
  auto const cubic = [](Point const& x) { return Point{x[0] * x[0] * x[1] - 2 * x[2] * x[3] + 5}; };
  Closure const closure({random_points(2000, 4), cubic});
  EXPECT_EQ(closure.leaves(), 1U);
  EXPECT_LT(closure.rms_error(random_points(200, 4, 1), cubic), 1e-14);
}

TEST(SmoothFit, NoisyDataGivesASmallTreeThatAveragesTheNoise) {
  Samples samples(plane, wave);
  add_noise(samples, 0, 0.1);
  Closure const closure(samples);
  EXPECT_LE(closure.leaves(), 4U);
  EXPECT_LT(closure.rms_error(unseen, wave), 0.008);
}

TEST(SmoothFit, RepeatedRowsDoNotHideTheNoise) {
  Samples samples(random_points(1000, 2), wave);
  add_noise(samples, 0, 0.1);
  for (int row = 0; row < 7000; ++row)
    samples.x.push_back(Point(samples.x[row])), samples.y.push_back(Point(samples.y[row]));
  Closure const closure(samples);
  EXPECT_LE(closure.leaves(), 4U);
  EXPECT_GT(closure.tree().rms_errors[0], 0.05);
}

TEST(SmoothFit, ToleranceLeavesAndDegreeBoundTheModel) {
  Samples const samples(plane, wave);
  Closure const full(samples), within(samples, {{"tolerance", "1e-5"}}), few(samples, {{"max_leaves", "3"}}),
      quadratic(samples, {{"leaf_degree", "2"}});
  EXPECT_LT(3 * within.leaves(), full.leaves());
  EXPECT_THAT(within.rms_error(unseen, wave), testing::AllOf(testing::Gt(1e-8), testing::Lt(1e-5)));
  EXPECT_EQ(few.leaves(), 3U);
  for (SmoothLeaf const& leaf : quadratic.tree().leaves) EXPECT_LE(leaf.coefficients.size(), 6U);
  EXPECT_LT(quadratic.rms_error(unseen, wave), 1e-3);
}

TEST(SmoothFit, OutputsKeepTheirOwnScalesAndLinearInvariants) {
  auto const fractions = [](Point const& x) {
    double const a = 0.1 * wave(x)[0] + 0.3, b = 1e-9 * std::cos(4 * x[1]);
    return Point{a, b, 1 - a - b, 1e6 * x[0]};
  };
  Samples samples(plane, fractions);
  add_noise(samples, 3, 1e5);
  Closure const closure(samples);
  EXPECT_LT(closure.rms_error(unseen, fractions, 0), 1e-9);
  EXPECT_LT(closure.rms_error(unseen, fractions, 1), 1e-17);
  for (Point const& x : unseen) {
    Point const y = closure(x);
    ASSERT_NEAR(y[0] + y[1] + y[2], 1, 1e-13);
  }
}

TEST(SmoothFit, InvariantsHoldWhereTheInputsAreNearlyDependent) {
  std::vector<Point> thin;
  for (Point const& p : random_points(6000, 8)) {
    Point& x = thin.emplace_back();
    for (int j = 0; j < 8; ++j) x.push_back(std::exp(0.1 * j * p[0]) + 0.01 * j * j * p[1] + (j > 1 ? 1e-5 * p[j] : 0));
  }
  auto const shares = [](Point const& x) {
    double const a = std::abs(x[1] - 1) / 3, b = 0.3 * std::sin(9 * x[7]);
    return Point{a, b, 1 - a - b};
  };
  Closure const closure({thin, shares}, {{"max_leaves", "16"}});
  double worst = 0;
  for (Point const& x : thin) worst = std::max(worst, std::abs(closure(x)[0] + closure(x)[1] + closure(x)[2] - 1));
  EXPECT_LT(worst, 2e-10);
}

TEST(SmoothFit, APowerOfTwoOnTheLabelsOnlyScalesTheValues) {
  Closure const plain({plane, kink});
  for (double const factor : {0x1p-300, 0x1p300}) {
    Closure const scaled({plane, [&](Point const& x) { return Point{factor * kink(x)[0]}; }});
    for (Point const& x : unseen) ASSERT_EQ(scaled(x)[0], factor * plain(x)[0]);
  }
}

TEST(SmoothFit, TheOrderOfTheRowsDoesNotMatter) {
  auto const truth = [](Point const& x) { return Point{kink(x)[0] * std::cos(x[2] + x[3])}; };
  std::vector<Point> points = random_points(6000, 4);
  Closure const forward({points, truth});
  std::reverse(points.begin(), points.end());
  Closure const backward({points, truth});
  for (Point const& x : random_points(300, 4, 1)) {
    ASSERT_EQ(forward(x), backward(x));
    ASSERT_EQ(forward.bounds(x), backward.bounds(x));
  }
}

TEST(SmoothFit, WeightsDecideBetweenRowsThatDisagree) {
  Samples samples(random_points(500, 2), wave);
  for (int row = 0; row < 1000; ++row) {
    samples.x.push_back(Point(samples.x[row % 500]));
    samples.y.push_back({samples.y[row % 500][0] + (row < 500 ? 1 : 1e9)});
  }
  for (double const weight : {3, 1, 0}) samples.weights.insert(samples.weights.end(), 500, weight);
  EXPECT_LT(Closure(samples).rms_error(unseen, [](Point const& x) { return Point{wave(x)[0] + 0.25}; }), 0.08);
}

TEST(SmoothFit, OneWildRowDoesNotBlindTheTreeToTheRest) {
  std::vector<Point> elsewhere;
  std::copy_if(unseen.begin(), unseen.end(), std::back_inserter(elsewhere), [](Point const& x) { return x[0] < 0; });
  for (int kind = 0; kind < 3; ++kind) {
    Samples samples(plane, wave);
    samples.weights.assign(plane.size(), 1);
    samples.x[0] = {kind == 0 ? 1e9 : 0.9, 0.5};
    samples.y[0] = {kind == 1 ? 1e6 : wave({0.9, 0.5})[0]};
    samples.weights[0] = kind == 2 ? 1e6 : 1;
    EXPECT_LT(Closure(samples).rms_error(elsewhere, wave), 1e-7) << kind;
  }
}

TEST(SmoothFit, AGridIsInterpolatedBetweenItsLines) {
  std::vector<Point> grid;
  for (int i = 0; i < 300; ++i)
    for (int j = 0; j < 20; ++j) grid.push_back({i / 149.5 - 1, j / 9.5 - 1});
  Closure const closure({grid, wave});
  EXPECT_LT(closure.rms_error(unseen, wave), 1e-8);
  EXPECT_GE(closure.share_covered(unseen, wave), 0.99);
}

TEST(SmoothFit, CategoriesGetTheirOwnFunctionsUnblended) {
  auto const truth = [](Point const& x) { return Point{std::sin(x[0] * (1 + int(x[1]) % 3)) + int(x[1]) % 2}; };
  auto const with_codes = [](std::vector<Point> points) {
    for (Point& x : points) x[1] = std::floor(3 * (x[1] + 1)) + 3 * (x[1] > 0);
    return points;
  };
  Samples samples(with_codes(plane), truth);
  samples.features.resize(2);
  samples.features[1].categorical = true;
  Closure const closure(samples);
  EXPECT_LT(closure.rms_error(with_codes(unseen), truth), 1e-11);
  for (double const unknown : {-1.0, 4.0, 3e9}) {
    EXPECT_TRUE(std::isnan(closure({0, unknown})[0]));
    EXPECT_TRUE(std::isinf(closure.bounds({0, unknown})[0]));
  }
}

TEST(SmoothFit, FindsTheFewOfManyInputsThatMatter) {
  auto const truth = [](Point const& x) { return Point{std::sin(x[3] * x[17] + x[11]) + x[5]}; };
  EXPECT_LT(Closure({random_points(3000, 20), truth}).rms_error(random_points(300, 20, 1), truth), 5e-3);
}

TEST(SmoothFit, FurtherRoundsLowerTheErrorAndRestartWithTheSameBits) {
  Samples const samples(plane, wave);
  auto const small = [](char const* rounds) {
    return Parameters{{"max_leaves", "6"}, {"leaf_degree", "2"}, {"num_round", rounds}};
  };
  Closure const one(samples, small("1")), three(samples, small("3")), resumed(samples, {{"num_round", "2"}}, one.model);
  ASSERT_EQ(three.model.rounds(), 3);
  EXPECT_LT(three.rms_error(unseen, wave), 0.7 * one.rms_error(unseen, wave));
  EXPECT_GE(three.share_covered(unseen, wave), 0.99);
  for (Point const& x : unseen) ASSERT_EQ(resumed(x), three(x));
}

TEST(SmoothFit, RoundsStopWhenOnlyNoiseIsLeft) {
  Samples samples(plane, wave);
  add_noise(samples, 0, 0.1);
  EXPECT_EQ(Closure(samples, {{"num_round", "5"}}).model.rounds(), 1);
}

TEST(SmoothFit, TakesAHandfulOfRowsAndConstantColumns) {
  for (int const rows : {1, 2, 7, 40}) {
    std::vector<Point> points = random_points(rows, 2);
    for (Point& x : points) x[1] = 3;
    Closure const closure({points, [](Point const& x) { return Point{2 * x[0], 7}; }});
    EXPECT_EQ(closure({0.1, 3})[1], 7);
    EXPECT_NEAR(closure({0.1, 3})[0], 0.2, rows < 7 ? 2.2 : 1e-14);
    EXPECT_TRUE(std::isinf(closure.bounds({0.1, 3.1})[0]));
  }
}

}  // namespace
}  // namespace kermes::test
