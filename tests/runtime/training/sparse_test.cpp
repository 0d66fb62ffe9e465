#include <gtest/gtest.h>

#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

/// Columns grow rarer, and the label depends on some that are rare.
Problem words(double density, int labels = 1) {
  return changed(regression(3000, 300, labels), [=](Problem& p, std::size_t row) {
    for (int column = 1; column < p.columns; ++column)
      if (std::abs(draw(column + 500, row)) > density * 10 / (10 + column))
        p.at(row, column) = NAN;
      else if (!std::isnan(p.at(row, column)))
        p.y[row * labels] += 2 * p.at(row, column);
  });
}

void expect_one_model(Problem problem, Parameters parameters) {
  parameters.num_round = 2;
  problem.sparse = true;
  Model const model = trained(problem, parameters);
  Numbers const from_sparse = predicted(model, problem);
  problem.sparse = false;
  EXPECT_EQ(content_hash(model), content_hash(trained(problem, parameters)));
  EXPECT_EQ(from_sparse, predicted(model, problem));
}

TEST(SparseAsDense, AtAnyDensity) {
  for (double const density : {0.03, 0.2, 0.9, 100.0}) expect_one_model(words(density), {{"max_depth", "7"}});
}

TEST(SparseAsDense, WithFewHistogramsOrManyBins) {
  expect_one_model(words(0.6), {{"max_histogram_mib", "4"}});
  expect_one_model(words(0.6), {{"max_bin", "700"}, {"subsample", "0.7"}, {"colsample_bytree", "0.5"}});
}

TEST(SparseAsDense, WithCategories) {
  Problem problem = with_categories(with_categories(words(0.6), 3, 3), 4, 400);
  problem = changed(problem, [](Problem& p, std::size_t row) { p.at(row, 3 + int(row % 2)) = NAN; });
  expect_one_model(problem, {});
}

TEST(SparseAsDense, WithWeightsOfAnySize) {
  auto const weigh = [](Problem& p, std::size_t row) { p.weights.push_back(row % 1000 == 7 ? 1e6 : double(row % 3)); };
  expect_one_model(changed(words(0.6), weigh), {{"min_child_weight", "0"}});
}

TEST(SparseAsDense, WithSeveralOutputs) {
  expect_one_model(words(0.6, 3), {{"max_depth", "4"}});
  expect_one_model(words(0.6, 3), {{"max_depth", "4"}, {"multi_strategy", "multi_output_tree"}});
}

}  // namespace
}  // namespace kermes::test
