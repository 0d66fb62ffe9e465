#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

Problem weighing(Problem problem, double total) {
  problem.weights.assign(problem.rows(), total / double(problem.rows()));
  return problem;
}

Parameters logistic() { return {{"objective", "binary:logistic"}}; }

TEST(IdleTrees, NameTheParameterThatHoldsThemBack) {
  for (int const rows : {20, 1000})
    EXPECT_ERROR(trained(weighing(classification(rows, 2), 1), logistic()), "with min_child_weight=1:");
  EXPECT_ERROR(trained(plain(), {{"gamma", "1e6"}}), "with gamma=1e+06:");
  EXPECT_ERROR(trained(plain(), {{"gamma", "1e6"}, {"tree_method", "exact"}}), "with gamma=1e+06:");
  EXPECT_ERROR(trained(plain(), {{"alpha", "1e6"}}), "with alpha=1e+06:");
  EXPECT_ERROR(trained(weighing(plain(), 1e-9), {{"min_child_weight", "0"}}), "with lambda=1:");
  EXPECT_ERROR(trained(plain(), {{"min_child_weight", "1000"}, {"subsample", "0.5"}}), "min_child_weight=1000");

  Placed const light(weighing(classification(1000, 2), 1));
  Booster booster(Device(), light.data, logistic());
  booster.step();
  EXPECT_ERROR(booster.model(), "min_child_weight");
}

TEST(IdleTrees, AreRightWhereThereIsNothingToSplit) {
  auto const nodes = [](Problem const& problem, Parameters const& parameters) {
    return trained(problem, parameters).trees.back().nodes.size();
  };
  Problem constant = changed(weighted(), [](Problem& p, std::size_t row) { p.y[row] = 1; });
  EXPECT_EQ(nodes(constant, {}), 1);
  EXPECT_EQ(nodes(constant, logistic()), 1);
  EXPECT_NO_THROW(trained(constant, {{"base_score", "0"}}));
  Problem featureless = weighing(plain(), 1);
  std::fill(featureless.x.begin(), featureless.x.end(), 3);
  EXPECT_EQ(nodes(featureless, {}), 1);
  Problem const noise = changed(plain(), [](Problem& p, std::size_t row) { p.y[row] = draw(31, row); });
  EXPECT_EQ(nodes(noise, {{"gamma", "20"}}), 1);
  EXPECT_EQ(nodes(classification(6, 2), logistic()), 1);
  EXPECT_EQ(nodes(plain(), {{"base_score", "9"}, {"max_delta_step", "0.1"}}), 1);
  EXPECT_EQ(nodes(plain(), {{"max_leaves", "1"}}), 1);
  EXPECT_EQ(nodes(plain(), {{"gamma", "5"}, {"num_round", "60"}}), 1);

  TrainOptions<Device> options;
  options.from = trained(plain(), {{"gamma", "5"}, {"num_round", "60"}});
  EXPECT_EQ(train(Device(), Placed(plain()).data, {}, options).trees.back().nodes.size(), 1);
}

}  // namespace
}  // namespace kermes::test
