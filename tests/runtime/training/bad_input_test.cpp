#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

Problem with_x(Numbers x) { return {1, std::move(x), {0, 1, 2, 3}}; }

Problem with_weights(Numbers weights) { return {1, {0, 1, 2, 3}, {0, 1, 2, 3}, std::move(weights)}; }

TEST(BadInput, Features) {
  EXPECT_ERROR(trained(with_x({0, 1, INFINITY, NAN}), {}), "row 2, column 0");
  Problem logged = with_x({1, 0, -2, 3});
  logged.features.push_back({{"charge", "", "", {Transform::log}}, false, {}});
  EXPECT_ERROR(trained(logged, {}), "row 2, column 0 ('charge'), so it has no log; use the asinh transform (--asinh)");
}

TEST(BadInput, Labels) {
  EXPECT_ERROR(trained({1, {0, 1}, {0, NAN}}, {}), "row 1");
  EXPECT_ERROR(trained({1, {0, 1}, {INFINITY, 0}}, {}), "row 0");
  EXPECT_ERROR(trained({1, {0, 1}, {0, 1e60}}, {}), "row 1, column 0 is beyond the range of a float");
  EXPECT_ERROR(trained({1, {0, 1}, {1e-49, 2e-49}}, {}), "too small for a float");
  Problem logged{1, {0, 1}, {1, 0}};
  logged.outputs.emplace_back().scaling.transform = Transform::log;
  EXPECT_ERROR(trained(logged, {}), "row 1, column 0 is not positive");
}

TEST(BadInput, Weights) {
  EXPECT_ERROR(trained(with_weights({1, -1, 1, -1}), {}), "weight of row 1");
  EXPECT_ERROR(trained(with_weights({1, 1, NAN, 1}), {}), "weight of row 2");
  EXPECT_ERROR(trained(with_weights({0, 0, 0, 0}), {}), "all rows, 0 to 3, are zero");
  EXPECT_ERROR(trained(with_weights({1, 1}), {}), "weights has 2 rows, but x has 4");
}

TEST(BadInput, NoRowsOrColumns) {
  EXPECT_ERROR(trained({3, {}, {}}, {}), "x has no rows");
  EXPECT_ERROR(trained({0, {}, {1, 2}}, {}), "x has no columns");
}

TEST(BadInput, Groups) {
  Problem problem = with_weights({1, 2, 1, 1});
  EXPECT_ERROR(trained(problem, {{"objective", "rank:ndcg"}}), "needs the query of each row");
  problem.groups = {5, 5, 6, 6};
  EXPECT_ERROR(trained(problem, {{"objective", "rank:ndcg"}}), "row 1 has another weight");
  problem.weights.clear();
  problem.groups = {5, 6, 6, 5};
  EXPECT_ERROR(trained(problem, {{"objective", "rank:ndcg"}}), "query group 5 is split");
}

TEST(BadInput, CategoryCodes) {
  Problem problem = with_x({0, 1, -2, 3});
  problem.features.emplace_back().categorical = true;
  EXPECT_ERROR(trained(problem, {}), "is categorical, but holds -2");
  problem.x[2] = 1e6;
  EXPECT_ERROR(trained(problem, {}), "codes run from 0 to 65534");
}

TEST(BadInput, SparseStructure) {
  Placed placed(Problem{1, {0, 1}, {0, 1}});
  auto const train_on = [&](Integers const& offsets, Integers const& columns) {
    Matrix const x = sparse_matrix(placed.keep(offsets), placed.keep(columns), placed.keep(Numbers{1, 2, 3}), 2, 4);
    train(Device(), Dataset(Device(), x, placed.place(Numbers{0, 1}, 2, 1)), {});
  };
  EXPECT_ERROR(train_on({0, 1, 3}, {0, 1, 4}), "row 1 of sparse x has falling offsets, or a column outside 0 to 3");
  EXPECT_ERROR(train_on({0, 3, 2}, {0, 1, 2}), "row 0 of sparse x");
  EXPECT_ERROR(train_on({0, 1, 3}, {0, 1, 1}), "row 1 of sparse x has two entries");
}

TEST(BadInput, GradientsThatAreNotFinite) {
  Placed placed(Problem{1, {0, 1}, {0, 1}});
  Booster booster(Device(), placed.data, {{"objective", "custom"}});
  EXPECT_ERROR(booster.step(placed.place(Numbers{1}, 1, 1), placed.place(Numbers{1}, 1, 1)), "gradients are 1 by 1");
  booster.step(placed.place(Numbers{1, NAN}, 2, 1), placed.place(Numbers{1, 1}, 2, 1));
  EXPECT_ERROR(booster.model(), "not finite");
}

TEST(BadInput, UnsupportedCombinationsAreNamed) {
  Problem const categories = with_categories(regression(50, 6, 2), 0, 5);
  EXPECT_ERROR(trained(categories, {{"tree_method", "exact"}}), "exact does not support categorical");
  EXPECT_ERROR(trained(categories, {{"tree_method", "exact"}, {"multi_strategy", "multi_output_tree"}}),
               "multi_output_tree");
  EXPECT_ERROR(trained(categories, {{"monotone_constraints", "(1)"}}), "feature 0, which is categorical");
  EXPECT_ERROR(trained(categories, {{"interaction_constraints", "[[0,6]]"}}), "names feature 6");
  EXPECT_ERROR(trained(categories, {{"early_stopping_rounds", "3"}}), "needs a validation set");
}

TEST(BadInput, AModelThatDoesNotFitTheRows) {
  Model const model = trained(classification(100, 2), {});
  EXPECT_ERROR(Booster(Device(), Placed(regression(100, 7)).data, {}, model), "7 columns, but the model has 6");
  EXPECT_ERROR(Booster(Device(), Placed(classification(100, 2)).data, {{"objective", "binary:logistic"}}, model),
               "does not fit the model");
  EXPECT_ERROR(predicted(model, regression(100, 7)), "x has 7 columns, but the model has 6");
  EXPECT_ERROR(Forest(Device(), model, {3, 11}), "rounds 3 to 11");
  EXPECT_ERROR(Forest<Device>().predictor(), "forest is empty");
}

TEST(BadInput, RunningOutOfMemorySaysHowMuch) {
  EXPECT_ERROR(detail::make_array<double>(Device(), "kermes::huge", std::size_t(1) << 47),
               "kermes::huge needs 1073741825 MiB");
}

}  // namespace
}  // namespace kermes::test
