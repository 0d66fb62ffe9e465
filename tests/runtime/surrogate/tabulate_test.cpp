#include <kermes/forest.hpp>
#include <kermes/tabulate.hpp>

#include "runtime/surrogate/guarded_loop.hpp"
#include "support/errors.hpp"
#include "support/expected_hashes.hpp"

namespace kermes::test {
namespace {

Box const square{{0, 0}, {1, 1}};

bool lies_in(std::vector<Box> const& boxes, double const* x) {
  return std::any_of(boxes.begin(), boxes.end(), [&](Box const& box) {
    return x[0] >= box.low[0] && x[0] <= box.high[0] && x[1] >= box.low[1] && x[1] <= box.high[1];
  });
}

/// Of 20,000 points in the square, those outside the unmet boxes that have no value or miss a tolerance.
template <class Function>
int misses(Tabulation const& made, Function const& function, std::vector<Tolerance> const& wanted) {
  Forest const forest(Kokkos::DefaultHostExecutionSpace(), made.model);
  int count = 0;
  for (int id = 0; id < 20000; ++id) {
    double x[2], values[2], truth[2];
    States{}(id, x);
    function(x, truth);
    forest.predictor()(x, values);
    bool holds = true;
    for (std::size_t k = 0; k < wanted.size(); ++k) holds &= std::abs(values[k] - truth[k]) <= wanted[k].at(truth[k]);
    count += !holds && !lies_in(made.unmet, x);
  }
  return count;
}

TEST(Tabulate, MeetsTheTolerancesAndCallsOnlyInsideTheBox) {
  std::int64_t calls = 0;
  auto const counted = [&](double const* x, double* y) {
    calls += lies_in({square}, x);
    Physics()(x, y);
  };
  Tabulation const made = tabulate(Place(), counted, square, tolerances);
  EXPECT_EQ(made.calls, calls);
  EXPECT_LT(made.calls, 20000);
  EXPECT_TRUE(made.unmet.empty());
  EXPECT_EQ(misses(made, Physics(), tolerances), 0);
  expect_hash("tabulate", made.model);
}

TEST(Tabulate, SpendsItsCallsAtAKinkAndSaysThatItFallsShortThere) {
  int near = 0;
  auto const kink = [&](double const* x, double* y) {
    near += std::abs(x[0] + 0.6 * x[1] - 0.8) < 0.02;
    y[0] = std::abs(x[0] + 0.6 * x[1] - 0.8) + std::exp(x[1]);
  };
  TabulateOptions options;
  options.max_calls = 20000;
  Tabulation const made = tabulate(Place(), kink, square, {{1e-4, 0}}, options);
  EXPECT_EQ(made.calls, options.max_calls);
  EXPECT_GT(near, 4000);  // even points would put 800 there
  EXPECT_TRUE(made.unmet_share > 0 && made.unmet_share < 0.5) << made.unmet_share;
  double const on_the_kink[] = {0.5, 0.5};
  EXPECT_TRUE(lies_in(made.unmet, on_the_kink));
  EXPECT_LE(misses(made, kink, {{1e-4, 0}}), 20);
}

TEST(Tabulate, NamesWhereTheFunctionHasNoValues) {
  auto const partial = [](double const* x, double* y) { y[0] = x[0] + x[1] > 1.7 ? NAN : std::exp(x[0] * x[1]); };
  Tabulation const made = tabulate(Place(), partial, square, {{0, 1e-7}});
  EXPECT_LT(made.calls, 50000);
  EXPECT_TRUE(made.unmet_share > 0.045 && made.unmet_share < 0.2) << made.unmet_share;
  EXPECT_LE(misses(made, partial, {{0, 1e-7}}), 20);
}

TEST(Tabulate, FreshPointsFindWhatTheBoundsMiss) {
  int calls = 0;
  auto const spike_that_comes_late = [&](double const* x, double* y) {
    double const from = (x[0] - 0.3) / 0.01;
    y[0] = x[0] + (++calls > 128 ? std::exp(-from * from) : 0);
  };
  TabulateOptions options;
  options.max_calls = 3000;
  Tabulation const made = tabulate(Place(), spike_that_comes_late, {{0}, {1}}, {{1e-3, 0}}, options);
  double const peak = 0.3;
  EXPECT_GT(Forest(Kokkos::DefaultHostExecutionSpace(), made.model).predictor()(&peak), 1);
}

TEST(Tabulate, SpreadsItsPointsAfterTheScalings) {
  TabulateOptions options;
  options.features = {{"density", "kg/m^3", "", {Transform::log}}};
  options.outputs = {{"rate", "1/s", "", {Transform::log}}};
  BatchFunction const rate = [](std::int64_t rows, double const* x, double* y) {
    for (std::int64_t row = 0; row < rows; ++row) y[row] = x[row] * x[row] / (1 + x[row]);
  };
  Tabulation const made = tabulate(Place(), rate, {{1e-12}, {1e9}}, {{0, 1e-8}}, options);
  EXPECT_TRUE(made.unmet.empty());
  EXPECT_EQ(made.model.features[0].unit, "kg/m^3");
  Forest const forest(Kokkos::DefaultHostExecutionSpace(), made.model);
  for (double const x : {1e-12, 3e-7, 0.8, 5e4, 1e9}) EXPECT_NEAR(forest.predictor()(&x) * (1 + x) / x / x, 1, 1e-8);
}

TEST(Tabulate, BadTasksAreClearErrors) {
  auto const of = [](double value) { return [value](double const*, double* y) { *y = value; }; };
  std::vector<Tolerance> const one{{1e-3, 0}};
  TabulateOptions logs;
  logs.features = logs.outputs = {{"a", "", "", {Transform::log}}};
  EXPECT_ERROR(tabulate(Place(), of(1), Box{{0, 1}, {1, 1}}, one), "feature 1 from 1 to 1");
  EXPECT_ERROR(tabulate(Place(), of(1), Box{{0, 0}, {1}}, one), "2 low values");
  EXPECT_ERROR(tabulate(Place(), of(1), Box{{0}, {HUGE_VAL}}, one), "must be finite");
  EXPECT_ERROR(tabulate(Place(), of(1), Box{{0}, {1}}, one, logs), "needs positive values");
  EXPECT_ERROR(tabulate(Place(), of(-1), Box{{1}, {2}}, one, logs), "gave -1 for output 0");
  EXPECT_ERROR(tabulate(Place(), of(NAN), square, one), "no finite values");
}

}  // namespace
}  // namespace kermes::test
