// This program is compiled as a caller may be: optimised, with every product and sum fused that can be.
#include <set>

#include "support/expected_hashes.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

struct EveryCall {
  Predictor predictor;
  double const* x;
  double *values, *jacobians, *hessians, *bounds, *roots;

  KOKKOS_FUNCTION void operator()(int row) const {
    int const features = predictor.features(), at = row * predictor.values();
    double const* const mine = x + std::size_t(row) * features;
    predictor.with_error(mine, values + at, bounds + at);
    roots[row] = predictor.invert(mine, 0, values[at] + 0.0625, -1, 1);
    predictor.with_hessian(mine, values + at, jacobians + at * features, hessians + at * features * features);
  }
};

/// Processors differ in the sign of a NaN.
std::uint64_t hash_of(Numbers const& numbers) {
  std::uint64_t hash = 0;
  for (double const number : numbers)
    hash = detail::mix(hash + (std::isnan(number) ? 1 : detail::bits_as<std::uint64_t>(number)));
  return hash;
}

std::vector<Scenario> with_links_slopes_or_scalings() {
  std::set<std::string> const names{"logistic", "softprob",       "poisson",      "expectiles",   "scaled",
                                    "linear",   "linear_vectors", "smooth_plane", "smooth_rounds"};
  std::vector<Scenario> chosen;
  for (Scenario const& scenario : scenarios())
    if (names.count(scenario.name)) chosen.push_back(scenario);
  return chosen;
}

class FusedCaller : public testing::TestWithParam<Scenario> {};

TEST_P(FusedCaller, GetsTheBitsOfTheBatchAndOfEveryOtherMachine) {
  Problem const problem = GetParam().problem();
  Model const model = trained(problem, GetParam().parameters);
  // The linker may give the library this program's copy of an inline function.
  expect_hash(GetParam().name, model);

  Forest const forest(Device(), model);
  std::size_t const count = problem.rows() * forest.predictor().values(), features = problem.columns;
  auto const array = [](std::size_t size) { return detail::make_array<double>(Device(), "results", size); };
  auto const x = detail::to_device(Device(), "x", problem.x);
  auto const values = array(count), jacobians = array(count * features), bounds = array(count);
  auto const hessians = array(count * features * features), roots = array(problem.rows());
  Kokkos::parallel_for("caller", problem.rows(),
                       EveryCall{forest.predictor(), x.data(), values.data(), jacobians.data(), hessians.data(),
                                 bounds.data(), roots.data()});

  auto const hashed = [](auto const& results) { return hash_of(detail::to_host(Device(), results)); };
  EXPECT_EQ(hashed(values), hash_of(predicted(model, problem)));
  EXPECT_EQ(hashed(jacobians), hash_of(predicted(model, problem, Kind::jacobian)));
  if (model.is_smooth()) {
    EXPECT_EQ(hashed(bounds), hash_of(predicted(model, problem, Kind::error)));
  }
  expect_hash(GetParam().name + "_calls",
              hashed(values) + hashed(jacobians) + hashed(hessians) + hashed(bounds) + hashed(roots));
}

INSTANTIATE_TEST_SUITE_P(, FusedCaller, testing::ValuesIn(with_links_slopes_or_scalings()),
                         [](auto const& info) { return info.param.name; });

}  // namespace
}  // namespace kermes::test
