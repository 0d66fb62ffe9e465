#include <gmock/gmock.h>

#include <cmath>
#include "losses/recorded.hpp"

namespace kermes::test {
namespace {

MATCHER(Agrees, "") {
  return std::abs(std::get<0>(arg) - std::get<1>(arg)) <= 1e-6 + 3e-5 * std::abs(std::get<1>(arg));
}

TEST(XGBoost, HasTheSameInterceptsAndGradients) {
  for (auto const& recorded : recorded_cases()) {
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
    for (auto const& [name, expected] : recorded.metrics)
      EXPECT_NEAR(recorded.rows.metric(name, recorded.parameters, link), expected, 2e-6 * std::abs(expected)) << name;
  }
}

}  // namespace
}  // namespace kermes::test
