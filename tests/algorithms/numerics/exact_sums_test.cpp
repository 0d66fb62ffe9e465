#include "numerics/exact_sums.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <kermes/detail/numerics/random.hpp>

#include "numerics/special.hpp"

namespace kermes::detail {
namespace {

double sum_of(std::vector<double> const& values, double factor = 1) {
  using Exec = Kokkos::DefaultExecutionSpace;
  auto const terms = to_device(Exec(), "kermes::terms", values);
  return ExactSums<Exec>(Exec(), {}, 2)(
      Exec(), "kermes::test_sum", std::int64_t(values.size()),
      KOKKOS_LAMBDA(int sum, std::int64_t i) { return sum == 1 ? factor * terms(i) : 1; })[1];
}

TEST(ExactSums, LoseNothingToCancellation) {
  EXPECT_EQ(sum_of({}), 0);
  EXPECT_EQ(sum_of({1e300, 1e-300, -1e300}), 1e-300);
  EXPECT_EQ(sum_of({DBL_MAX, DBL_MAX, -DBL_MAX}), DBL_MAX);
  EXPECT_EQ(sum_of({-DBL_TRUE_MIN, -DBL_TRUE_MIN}), -2 * DBL_TRUE_MIN);
  EXPECT_EQ(sum_of(std::vector<double>(1 << 17, -0.1)), -0.1 * (1 << 17));
}

TEST(ExactSums, PassOnWhatIsNotFinite) {
  EXPECT_EQ(sum_of({1, -infinity()}), -infinity());
  EXPECT_TRUE(is_nan(sum_of({infinity(), -infinity()})));
  EXPECT_TRUE(is_nan(sum_of({1, not_a_number()})));
}

TEST(ExactSums, IgnoreOrderAndScaleWithPowersOfTwo) {
  Random const random(3, 0, Purpose::rows);
  std::vector<double> values(50000);
  long double expected = 0;
  for (int i = 0; i < int(values.size()); ++i) expected += values[i] = std::ldexp(random.uniform(i) - 0.4, i % 90 - 45);
  double const sum = sum_of(values);
  EXPECT_DOUBLE_EQ(sum, double(expected));
  std::sort(values.begin(), values.end());
  for (int const exponent : {0, 1, -13, 31, 700, -700})
    EXPECT_EQ(sum_of(values, power_of_two(exponent)), std::ldexp(sum, exponent));
}

TEST(SpecialFunctions, AgreeWithThePlatform) {
  for (int i = 1; i < 3000; ++i) {
    double const x = i / 50.0;
    ASSERT_NEAR(log_gamma(x), std::lgamma(x), 1e-12);
    ASSERT_NEAR(normal_tail(x - 30) / std::erfc((x - 30) / std::sqrt(2.0)), 0.5, 1e-12) << x;
  }
}

}  // namespace
}  // namespace kermes::detail
