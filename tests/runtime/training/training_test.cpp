#include <set>

#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

using testing::Each;

std::set<int> features_of(Tree const& tree) {
  std::set<int> used;
  for (Node const& node : tree.nodes)
    if (!node.is_leaf()) used.insert(node.feature);
  return used;
}

TEST(Scale, TargetsOfAnySizeAreLearnt) {
  for (double const a : {1e-30, 1e-4, 1e20}) {
    Problem const problem{1, {0, 0, 1, 1}, {0, 0, a, a}};
    EXPECT_EQ(predicted(trained(problem, {{"lambda", "0"}, {"eta", "1"}, {"num_round", "1"}}), problem),
              (Numbers{0, 0, float(a), float(a)}));
  }
}

TEST(Scale, APowerOfTwoOnTheTargetsScalesThePredictions) {
  Numbers const unscaled = predicted(trained(plain(), {}), plain());
  for (int const exponent : {-80, -20, 67}) {
    Numbers scaled = predicted(
        trained(changed(plain(), [&](Problem& p, auto row) { p.y[row] = std::ldexp(p.y[row], exponent); }), {}),
        plain());
    for (double& value : scaled) value = std::ldexp(value, -exponent);
    EXPECT_EQ(scaled, unscaled);
  }
}

TEST(Scale, OneHugeRowDoesNotBlindTheTrees) {
  Parameters const parameters{{"num_round", "60"}, {"lambda", "0"}};
  auto const error_of_the_rest = [&](Problem const& problem) {
    Numbers values = predicted(trained(problem, parameters), problem);
    values[7] = problem.y[7];
    return rmse(values, problem.y);
  };
  Problem huge_target = plain();
  huge_target.y[7] = 1e6;
  huge_target.at(7, 0) = -5;  // so that it has a bin to itself
  huge_target.x = changed(huge_target, [](Problem& p, auto row) { p.at(row, 2) = row == 7 ? 9 : p.at(row, 2); }).x;
  double const usual = error_of_the_rest(plain());
  EXPECT_LT(error_of_the_rest(huge_target), 1.6 * usual);
  EXPECT_LT(error_of_the_rest(weighted()), 1.6 * usual);
}

TEST(Scale, ATinyHessianStaysPositive) {
  Placed placed(Problem{1, {0, 1}, {0, 0}});
  Booster booster(Device(), placed.data, {{"objective", "custom"}, {"min_child_weight", "0"}});
  booster.step(placed.place(Numbers{1, -1}, 2, 1), placed.place(Numbers{1024, 1e-16}, 2, 1));
  ASSERT_EQ(booster.model().trees[0].nodes.size(), 3);
  EXPECT_GT(booster.model().trees[0].nodes[2].cover, 0);
}

TEST(Training, MarginsEqualPredictionInEveryScenario) {
  for (Scenario const& scenario : scenarios()) {
    Problem const problem = scenario.problem();
    if (!problem.base_margins.empty() || scenario.parameters.booster != "gbtree") continue;
    Placed const placed(problem);
    Booster booster(Device(), placed.data, scenario.parameters);
    booster.step();
    booster.step();
    Numbers const expected = predicted(booster.model(), problem, Kind::margin);
    auto const margins = detail::to_host(Device(), booster.margins());
    std::size_t const rows = problem.rows(), count = margins.size() / rows;
    for (std::size_t i = 0; i < margins.size(); ++i)
      ASSERT_EQ(margins[i], expected[i % rows * count + i / rows]) << scenario.name;
    EXPECT_GT(booster.model().trees[0].nodes.size(), 1) << scenario.name;
  }
}

TEST(Training, LearnsWhereMissingValuesGo) {
  for (double const label : {0, 1}) {
    Problem const problem{1, {0, 0, 1, 1, NAN, NAN}, {0, 0, 1, 1, label, label}};
    EXPECT_LT(rmse(predicted(trained(problem, {{"lambda", "0"}, {"eta", "1"}, {"max_depth", "1"}, {"num_round", "1"}}),
                             problem),
                   problem.y),
              1e-6);
  }
}

TEST(Training, EveryOneOf256ValuesGetsABin) {
  Problem problem;
  for (int value = 0; value < 256; ++value) problem.x.push_back(value);
  problem.y = problem.x;
  EXPECT_EQ(
      predicted(trained(problem, {{"lambda", "0"}, {"eta", "1"}, {"max_depth", "8"}, {"num_round", "1"}}), problem),
      problem.y);
}

TEST(Training, ARareValueThatTheSampleMissesStillSplits) {
  Problem problem{1, Numbers(400'000), Numbers(400'000)};
  problem.x[1] = problem.y[1] = 1;
  EXPECT_EQ(trained(problem, {{"num_round", "1"}}).trees[0].nodes.size(), 3);
}

TEST(Training, FindsASetAmongThousandsOfCategories) {
  Problem problem;
  problem.features.emplace_back().categorical = true;
  for (int row = 0; row < 10'000; ++row) {
    problem.x.push_back(row % 5000);
    problem.y.push_back(row % 100 == 17);
  }
  Model const model = trained(problem, {{"lambda", "0"}, {"eta", "1"}, {"max_depth", "1"}, {"num_round", "1"}});
  EXPECT_LT(rmse(predicted(model, problem), problem.y), 1e-6);
  EXPECT_LT(rmse(predicted(model, Problem{1, {6017, -1, 3e9}, {0, 0, 0}}), {0, 0, 0}), 1e-6)
      << "unseen codes go with the rest";
}

TEST(Training, FewCategoriesAreTriedOneAgainstTheRest) {
  Problem problem = with_categories(plain(), 3, 8);
  std::replace_if(
      problem.x.begin(), problem.x.end(), [](double x) { return std::isnan(x); }, 0);  // else sides may swap
  std::size_t sets = 0;
  for (Tree const& tree : trained(problem, {{"max_cat_to_onehot", "9"}}).trees) {
    for (auto const& set : tree.category_sets) EXPECT_EQ(__builtin_popcount(set.at(0)), 1);
    sets += tree.category_sets.size();
  }
  EXPECT_GT(sets, 10);
}

TEST(Training, ExactPrunesAfterGrowing) {
  Problem const crossed{2, {0, 0, 0, 1, 1, 0, 1, 1}, {0, 8, 8, 1}};
  auto const nodes = [&](char const* method, char const* gamma) {
    return trained(crossed, {{"tree_method", method}, {"gamma", gamma}, {"lambda", "0"}, {"num_round", "1"}})
        .trees[0]
        .nodes.size();
  };
  EXPECT_EQ(nodes("hist", "2"), 1);
  EXPECT_EQ(nodes("exact", "2"), 7);
  EXPECT_EQ(nodes("exact", "30"), 5);
  EXPECT_EQ(nodes("exact", "40"), 1);
}

TEST(Training, KeepsMonotoneConstraints) {
  for (char const* method : {"hist", "exact"}) {
    Model const model =
        trained(plain(), {{"monotone_constraints", "(1,0,-1)"}, {"tree_method", method}, {"num_round", "30"}});
    Numbers const before = predicted(model, plain());
    Numbers const raised = predicted(model, changed(plain(), [](Problem& p, auto row) { p.at(row, 0) += 0.1; }));
    Numbers const lowered = predicted(model, changed(plain(), [](Problem& p, auto row) { p.at(row, 2) += 1; }));
    for (std::size_t i = 0; i < before.size(); ++i) ASSERT_TRUE(raised[i] >= before[i] && lowered[i] <= before[i]);
    EXPECT_NE(raised, before);
  }
}

TEST(Training, KeepsInteractionConstraints) {
  std::set<std::set<int>> paths;
  std::function<void(Tree const&, int, std::set<int>)> descend = [&](Tree const& tree, int n, std::set<int> path) {
    if (tree.nodes[n].is_leaf()) return void(paths.insert(path));
    path.insert(tree.nodes[n].feature);
    for (int side = 0; side < 2; ++side) descend(tree, tree.nodes[n].left + side, path);
  };
  for (Tree const& tree : trained(plain(), {{"interaction_constraints", "[[0,1],[1,5]]"}, {"num_round", "30"}}).trees)
    descend(tree, 0, {});
  EXPECT_TRUE(paths.count({1, 5}));
  for (auto const& path : paths) EXPECT_TRUE(path.size() == 1 || path == (std::set{0, 1}) || path == (std::set{1, 5}));
}

TEST(Training, SamplesColumnsForEachTree) {
  std::set<int> all;
  for (Tree const& tree : trained(regression(500, 10), {{"colsample_bytree", "0.3"}, {"num_round", "40"}}).trees) {
    EXPECT_LE(features_of(tree).size(), 3);
    all.merge(features_of(tree));
  }
  EXPECT_EQ(all.size(), 10);
}

TEST(Training, SamplesRows) {
  auto const cover = [](char const* method) {
    return trained(regression(20'000), {{"subsample", "0.25"}, {"sampling_method", method}, {"num_round", "1"}})
        .trees[0]
        .nodes[0]
        .cover;
  };
  EXPECT_NEAR(cover("uniform"), 5000, 250);
  EXPECT_NEAR(cover("gradient_based"), 20'000, 1000) << "the weights make up for the rows left out";
}

TEST(Training, LimitsLeaves) {
  for (char const* policy : {"depthwise", "lossguide"})
    for (Tree const& tree : trained(plain(), {{"grow_policy", policy}, {"max_leaves", "13"}}).trees)
      EXPECT_EQ(tree.leaf_values.size(), 13);
}

TEST(Training, BaseMarginsReplaceTheIntercept) {
  Problem problem = plain();
  problem.base_margins = problem.y;
  EXPECT_THAT(trained(problem, {{"num_round", "1"}}).trees[0].leaf_values, Each(0));
}

struct SquaredError {
  float const* labels;
  KOKKOS_FUNCTION Gradient operator()(std::int64_t row, int, float margin) const { return {margin - labels[row], 1}; }
};

TEST(Training, TakesTheCallersObjective) {
  Problem const problem = plain();
  Placed placed(problem);
  SquaredError const loss{placed.keep(std::vector<float>(problem.y.begin(), problem.y.end()))};
  Booster booster(Device(), placed.data, {{"objective", "custom"}});
  for (int round = 0; round < 10; ++round) booster.step(loss);
  EXPECT_EQ(predicted(booster.model(), problem), predicted(trained(problem, {{"base_score", "0"}}), problem));
}

TEST(Training, TakesTheCallersStepAndWatchesTheirScore) {
  Problem const problem = regression(200);
  Placed placed(problem);
  SquaredError const loss{placed.keep(std::vector<float>(problem.y.begin(), problem.y.end()))};
  TrainOptions<Device> options;
  options.validation = {{"training", placed.data}};
  options.step = [&](Booster<Device>& booster) { booster.step(loss); };
  options.more_scores = [](Booster<Device>& booster) {
    return std::vector<Score>{{"training", "own", -std::abs(booster.rounds() - 4.0), true}};
  };
  Model const model = train(Device(), placed.data, {{"objective", "custom"}, {"early_stopping_rounds", "2"}}, options);
  EXPECT_EQ(predicted(model, problem), predicted(trained(problem, {{"base_score", "0"}, {"num_round", "4"}}), problem));
}

TEST(Training, StopsEarlyAtTheBestRound) {
  Placed const training(regression(200)), held_out(regression(1000, 6, 1, 1));
  Numbers errors;
  TrainOptions<Device> options;
  options.validation = {{"held out", held_out.data}};
  options.after_round = [&](auto&, std::vector<Score> const& scores) {
    errors.push_back(scores.at(0).value);
    return true;
  };
  Model const model = train(Device(), training.data, {{"num_round", "500"}, {"early_stopping_rounds", "5"}}, options);
  EXPECT_EQ(model.best_round, std::min_element(errors.begin(), errors.end()) - errors.begin());
  EXPECT_EQ(model.rounds(), model.best_round + 1);
  EXPECT_EQ(errors.size(), model.rounds() + 5);
  EXPECT_EQ(evaluate(Device(), model, held_out.data).at(0).value, errors[model.best_round]);

  options.after_round = [](Booster<Device>& booster, auto const&) { return booster.rounds() < 3; };
  EXPECT_EQ(train(Device(), training.data, {}, options).rounds(), 3);
}

}  // namespace
}  // namespace kermes::test
