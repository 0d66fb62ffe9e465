#include <gmock/gmock.h>

#include <array>
#include <cfenv>
#include <cfloat>
#include <kermes/detail/inference/walk.hpp>
#include <kermes/detail/numerics/random.hpp>

namespace kermes::detail {
namespace {

double const inf = infinity();
double const nan = not_a_number();

struct Function {
  char const* name;
  double (*ours)(double);
  long double (*exact)(long double);
  double lowest;
  double highest;
};

Function const functions[] = {{"exp", exp, ::expl, -708, 709.78},
                              {"expm1", expm1, ::expm1l, -1e9, 709.78},
                              {"log", log, ::logl, 0, DBL_MAX},
                              {"log1p", log1p, ::log1pl, -1, DBL_MAX},
                              {"tanh", tanh, ::tanhl, -1e9, 1e9},
                              {"sinh", sinh, ::sinhl, -710.4, 710.4},
                              {"cosh", cosh, ::coshl, -710.4, 710.4},
                              {"asinh", asinh, ::asinhl, -DBL_MAX, DBL_MAX},
                              {"softplus", softplus, [](long double x) { return ::log1pl(::expl(x)); }, -708, 9000}};

TEST(Elementary, DoublesAreWithinAFewUnitsInTheLastPlace) {
  Random const random(1, 0, Purpose::rows);
  for (auto const& function : functions) {
    for (int i = 0; i < 40000; ++i) {
      double const x = std::ldexp(random.uniform(i) - 0.5, i % 2 != 0 ? i % 25 - 12 : i % 2090 - 1066);
      if (x <= function.lowest || x >= function.highest) continue;
      long double const exact = function.exact(x);
      ASSERT_LE(std::abs(function.ours(x) - exact), 3 * DBL_EPSILON * std::abs(exact) + 2 * DBL_TRUE_MIN)
          << function.name << " of " << x;
    }
  }
}

TEST(Elementary, FloatsAreWithinAFewUnitsInTheLastPlace) {
  for (int i = -87000; i <= 88722; ++i) {
    float const x = float(i) / 1000;
    ASSERT_NEAR(exp(x) / std::exp(double(x)), 1, FLT_EPSILON) << x;
    ASSERT_NEAR(sigmoid(x) * (1 + std::exp(-double(x))), 1, 2 * FLT_EPSILON) << x;
  }
}

TEST(Elementary, Limits) {
  EXPECT_EQ(exp(0.0), 1);
  EXPECT_EQ(exp(710.0), inf);
  EXPECT_EQ(exp(-inf), 0);
  EXPECT_EQ(exp(89.F), inf);
  EXPECT_EQ(sigmoid(0.F), 0.5);
  EXPECT_EQ(sigmoid(-1e30F), 0);
  EXPECT_EQ(log(1.0), 0);
  EXPECT_EQ(log(0.0), -inf);
  EXPECT_EQ(log(inf), inf);
  EXPECT_EQ(log1p(-1.0), -inf);
  EXPECT_TRUE(is_nan(log(-1.0)));
  for (auto const& function : functions) EXPECT_TRUE(is_nan(function.ours(nan))) << function.name;
}

std::array<float, 3> values_of(Link link, std::array<float, 3> margins) {
  apply_link(link, Strided<float>{margins.data(), 1}, 3);
  return margins;
}

TEST(Link, TurnsMarginsIntoValues) {
  auto const are = [](std::array<float, 3> values) { return testing::Pointwise(testing::FloatNear(3e-7F), values); };
  float const ln3 = std::log(3.F);
  EXPECT_THAT(values_of(Link::sigmoid, {0, ln3, -ln3}), are({0.5, 0.75, 0.25}));
  EXPECT_THAT(values_of(Link::softmax, {0, ln3, 0}), are({0.2F, 0.6F, 0.2F}));
  EXPECT_THAT(values_of(Link::softmax, {-3e38F, -3e38F, -infinity()}), are({0.5, 0.5, 0}));
  EXPECT_THAT(values_of(Link::step, {-1, 0, 1e-30F}), are({0, 0, 1}));
  EXPECT_THAT(values_of(Link::sorted, {2, 3, -1}), are({-1, 2, 3}));
  EXPECT_THAT(values_of(Link::expectiles, {-1, -99, ln3}), are({-1, -0.999999F, 0.3862964F}));
  EXPECT_THAT(values_of(Link::signed_square, {-2, 0, 3}), are({-4, 0, 9}));
}

TEST(Scaling, DecodeUndoesEncodeAndSlopesMatchDifferences) {
  for (auto const transform : {Transform::none, Transform::log, Transform::asinh}) {
    Scaling const scaling{transform, 1e-50, 3e-49};
    for (double const raw : {2e-50, 1e-49, 7e-30}) {
      double const coded = encode(scaling, raw);
      double const difference = (encode(scaling, raw * (1 + 1e-6)) - encode(scaling, raw * (1 - 1e-6))) / (2e-6 * raw);
      EXPECT_NEAR(decode(scaling, coded) / raw, 1, 1e-13);
      EXPECT_NEAR(encode_slope(scaling, raw) / difference, 1, 1e-7);
      EXPECT_NEAR(encode_slope(scaling, raw) * decode_slope(scaling, coded), 1, 1e-13);
    }
    EXPECT_TRUE(is_nan(encode(scaling, nan)));
  }
  EXPECT_DOUBLE_EQ(encode({Transform::log}, -1), std::log(DBL_MIN));
  EXPECT_EQ(encode_slope({Transform::log}, 0), 0);
}

TEST(Elementary, NoArgumentRaisesWhatAHostTraps) {
  [[maybe_unused]] double volatile sink = 0;
  for (double const size : {0.0, 5e-324, 1e-300, 1.0, 88.8, 709.9, 710.47, 711.0, 3e38, 1e200, DBL_MAX, inf, nan}) {
    for (double const volatile x : {size, -size}) {
      std::feclearexcept(FE_ALL_EXCEPT);
      for (auto const& function : functions) sink = function.ours(x);
      for (int link = 0; link <= int(Link::signed_square); ++link)
        sink = values_of(Link(link), {narrow(x), narrow(-x), narrow(x)})[2];
      for (auto const transform : {Transform::none, Transform::log, Transform::asinh})
        for (double const scale : {1e-60, 1.0, -1e60})
          for (auto* function : {encode, decode, encode_slope, decode_slope}) sink = function({transform, 0, scale}, x);
      EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0) << x;
    }
  }
}

}  // namespace
}  // namespace kermes::detail
