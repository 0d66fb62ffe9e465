#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "algorithms/objectives/recorded.hpp"

namespace kermes::test {
namespace {

MATCHER(Agrees, "") {
  return std::abs(std::get<0>(arg) - std::get<1>(arg)) <= 1e-6 + 3e-5 * std::abs(std::get<1>(arg));
}

/// These take safer steps than XGBoost, from other intercepts, towards the same optimum.
bool has_own_steps(Recorded const& recorded) {
  std::set<std::string> const names{"reg:squaredlogerror", "reg:pseudohubererror", "reg:gamma", "reg:tweedie",
                                    "survival:aft"};
  return names.count(recorded.parameters.objective) > 0;
}

/// XGBoost's risk sets ignore weights, and depend on the order of tied rows. metrics_test.cpp tests Kermes's.
bool is_cox(Recorded const& recorded) { return recorded.parameters.objective == "survival:cox"; }

TEST(XGBoost, HasGradientsInProportionWhereTheStepsDiffer) {
  for (auto const& recorded : recorded_cases()) {
    if (!has_own_steps(recorded)) continue;
    SCOPED_TRACE(recorded.title);
    std::vector<float> const found = recorded.rows.gradients(recorded.parameters), expected = recorded.gradients.at(0);
    double const factor = found[0] / expected[0];
    EXPECT_GT(factor, 0);
    for (std::size_t at = 0; at < found.size(); at += 2)
      EXPECT_THAT(std::make_tuple(found[at] / factor, expected[at]), Agrees());
  }
}

TEST(XGBoost, HasTheSameInterceptsAndGradients) {
  for (auto const& recorded : recorded_cases()) {
    if (has_own_steps(recorded) || is_cox(recorded)) continue;
    SCOPED_TRACE(recorded.title);
    auto const objective = recorded.rows.objective(recorded.parameters);
    EXPECT_THAT(objective->intercepts(Exec()), testing::Pointwise(Agrees(), recorded.intercepts));
    for (auto const& expected : recorded.gradients)
      EXPECT_THAT(recorded.rows.gradients(*objective), testing::Pointwise(Agrees(), expected));
  }
}

TEST(XGBoost, HasTheSameMetrics) {
  for (auto const& recorded : recorded_cases()) {
    SCOPED_TRACE(recorded.title);
    Link const link = recorded.rows.objective(recorded.parameters)->link();
    EXPECT_EQ(detail::default_metric(recorded.parameters), recorded.default_metric);
    if (is_cox(recorded)) continue;
    for (auto const& [name, expected] : recorded.metrics) {
      double const share = name == "gamma-deviance" ? 1e-5 : 2e-6;  // XGBoost adds 1e-6 to labels and values
      EXPECT_NEAR(recorded.rows.metric(name, recorded.parameters, link), expected, share * std::abs(expected)) << name;
    }
  }
}

}  // namespace
}  // namespace kermes::test
