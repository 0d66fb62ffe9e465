#include <cmath>

#include "algorithms/objectives/rows.hpp"
#include "support/errors.hpp"

namespace kermes::test {
namespace {

TEST(Metrics, RefuseBadNamesAndOptions) {
  Rows const rows{{0, 1}, {0, 0}};
  EXPECT_ERROR(rows.metric("rsme"), "did you mean 'rmse'");
  EXPECT_ERROR(rows.metric("rmse@2"), "rmse takes nothing after '@'");
  EXPECT_ERROR(rows.metric("auc-"), "auc takes no '-'");
  for (char const* name : {"ndcg@0", "ndcg@2.5", "map@", "pre@1e20"}) EXPECT_ERROR(rows.metric(name), "a whole number");
  EXPECT_ERROR(rows.metric("tweedie-nloglik@2"), "from 1 to below 2");
  EXPECT_ERROR(rows.metric("mlogloss"), "a margin for each class");
  EXPECT_ERROR(rows.metric("aft-nloglik"), "needs 2 label columns");
  EXPECT_ERROR(rows.metric("quantile", {{"quantile_alpha", "0.1,0.9"}}), "an alpha for each");
  EXPECT_ERROR((Rows{{0, 2}, {0, 0}}.metric("auc")), "row 1 is 2, but the metric auc needs labels from 0 to 1");
}

TEST(Metrics, KeepPhysicalScales) {
  for (float const a : {0x1p-100F, 0x1p100F}) EXPECT_EQ((Rows{{a, -a}, {4 * a, 2 * a}}.metric("rmse")), 3.0 * a);
}

TEST(Metrics, AreNaNWhereUndefined) {
  for (char const* name : {"rmse", "auc", "ndcg", "cox-nloglik"}) EXPECT_TRUE(std::isnan(Rows{}.metric(name))) << name;
  EXPECT_TRUE(std::isnan(Rows{{1, 1}, {0, 1}}.metric("auc")));
}

TEST(Metrics, AucOfClassesPassesOverOneThatTheRowsLack) {
  Rows rows{{0, 1}, {1, 0, 0, 1, 0, 0}};
  rows.margin_columns = 3;
  EXPECT_EQ(rows.metric("auc", {}, Link::softmax), 1);
}

TEST(Metrics, RankingAucCountsOnlyPairsWithDifferentLabels) {
  EXPECT_EQ((Rows{{1, 0, 0}, {3, 1, 2}, {}, {0, 3}}.metric("auc")), 1);
  EXPECT_DOUBLE_EQ((Rows{{2, 1, 1, 0}, {3, 4, 2, 2}, {}, {0, 4}}.metric("auc")), 3.5 / 5);
}

TEST(Metrics, NdcgWeighsAQueryWithNothingRelevant) {
  Rows const rows{{0, 0, 1}, {0, 0, 1}, {3, 3, 1}, {0, 2, 3}};
  EXPECT_DOUBLE_EQ(rows.metric("ndcg"), 1);
  EXPECT_DOUBLE_EQ(rows.metric("ndcg-"), 0.25);
}

TEST(Metrics, NdcgRefusesAGainThatIsTooLarge) {
  Rows const rows{{40, 0}, {0, 1}};
  EXPECT_ERROR(rows.metric("ndcg"), "row 0 is 40");
  EXPECT_NEAR(rows.metric("ndcg", {{"ndcg_exp_gain", "false"}}), 1 / std::log2(3.0), 1e-12);
}

TEST(Metrics, RawLogisticMarginsAreScoredAsChances) {
  EXPECT_DOUBLE_EQ((Rows{{1}, {0}}.metric("logloss", objective("binary:logitraw"))), std::log(2.0));
}

TEST(Survival, AftChecksBoundsAndPullsBackFromFarAway) {
  Rows rows{{1, 0, 2, 1, 3, INFINITY}, {900, 900, -900}};
  rows.label_columns = 2;
  EXPECT_THAT(rows.gradients(objective("survival:aft")), testing::ElementsAre(15, 1, 15, 1, -15, 1));
  rows.labels[5] = 1;
  EXPECT_ERROR(rows.objective(objective("survival:aft")), "labels of row 2 are 2 and 1");
}

TEST(Survival, CoxHasBreslowsLikelihoodWithWeightsAndTies) {
  Rows rows{{2, 1, 2, -2, 3, 2, -4}, {0.5, -1, 0.25, 0, 1, -0.5, 0.75}, {1, 2, 0.5, 3, 1, 0, 2}};
  auto const loss = [&](std::size_t moved, double by) {
    auto const margin = [&](std::size_t i) { return rows.margins[i] + (i == moved ? by : 0); };
    double sum = 0;
    for (std::size_t i = 0; i < rows.labels.size(); ++i) {
      double risk = 0;
      for (std::size_t j = 0; j < rows.labels.size(); ++j)
        if (std::abs(rows.labels[j]) >= rows.labels[i]) risk += rows.weights[j] * std::exp(margin(j));
      if (rows.labels[i] > 0) sum += rows.weights[i] * (std::log(risk) - margin(i));
    }
    return sum;
  };
  EXPECT_NEAR(rows.metric("cox-nloglik"), loss(0, 0) / 4.5, 1e-12);
  std::vector<float> const found = rows.gradients(objective("survival:cox"));
  for (std::size_t i = 0; i < rows.labels.size(); ++i) {
    EXPECT_NEAR(found[2 * i], (loss(i, 1e-3) - loss(i, -1e-3)) / 2e-3, 1e-5);
    EXPECT_NEAR(found[2 * i + 1], (loss(i, 1e-3) - 2 * loss(i, 0) + loss(i, -1e-3)) / 1e-6, 1e-5);
  }
}

TEST(Survival, CoxSumsRiskSetsAcrossBlocks) {
  constexpr int count = 70000;
  Rows rows{std::vector<float>(count), std::vector<float>(count)};
  for (int i = 0; i < count; ++i) rows.labels[i] = float(count - i);
  EXPECT_NEAR(rows.metric("cox-nloglik"), std::lgamma(count + 1.0) / count, 1e-10);
  EXPECT_NEAR(rows.gradients(objective("survival:cox"))[0], std::log(count) + 0.5772157 - 1, 1e-4);
}

}  // namespace
}  // namespace kermes::test
