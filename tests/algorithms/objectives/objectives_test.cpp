#include <cmath>

#include "algorithms/objectives/rows.hpp"
#include "support/errors.hpp"

namespace kermes::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatEq;
using testing::FloatNear;

TEST(Intercepts, ScaleExactlyWithTheLabels) {
  float const plain = Rows{{0.1F, 7, -3, 1e-4F}}.intercepts({})[0];
  EXPECT_FLOAT_EQ(plain, 1.025025F);
  for (float const a : {0x1p-100F, 0x1p66F})
    EXPECT_THAT((Rows{{0.1F * a, 7 * a, -3 * a, 1e-4F * a}}.intercepts({})), ElementsAre(plain * a));
}

TEST(Intercepts, StayFiniteWhenAllLabelsAreAtAnEnd) {
  EXPECT_THAT((Rows{{1, 1}}.intercepts(objective("binary:logistic"))), ElementsAre(FloatNear(13.8155F, 1e-3F)));
  EXPECT_THAT((Rows{{0, 0}}.intercepts(objective("count:poisson"))), ElementsAre(FloatNear(-13.8155F, 1e-3F)));
  EXPECT_THAT((Rows{{3000, 3000}}.intercepts(objective("count:poisson"))), ElementsAre(FloatEq(8.006368F)));
}

TEST(Intercepts, ComeFromBaseScoreThroughTheLink) {
  Rows const rows{{0, 1, 2}};
  EXPECT_THAT((Rows{{0, 1}}.intercepts({{"objective", "binary:logistic"}, {"base_score", "0.2"}})),
              ElementsAre(FloatEq(-1.3862944F)));
  EXPECT_THAT(rows.intercepts({{"objective", "multi:softprob"}, {"base_score", "0.5"}}), ElementsAre(0.5, 0.5, 0.5));
  EXPECT_ERROR(rows.intercepts({{"base_score", "1,2"}}), "base_score has 2 values, but the model has 1");
  EXPECT_ERROR(rows.intercepts({{"objective", "reg:tweedie"}, {"base_score", "0"}}), "needs one above 0");
}

TEST(Objectives, SoftmaxCanTakeTheGradientsSizeAsItsHessian) {
  Rows rows{{0}, {0, 0, 0, 0}};
  rows.margin_columns = 4;
  Parameters parameters{{"objective", "multi:softprob"}, {"num_class", "4"}, {"softmax_hessian", "absolute"}};
  EXPECT_THAT(rows.gradients(parameters), ElementsAre(-0.75, 0.75, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25));
}

TEST(Objectives, NameTheFirstRowWithABadLabel) {
  EXPECT_ERROR((Rows{{0, NAN, INFINITY}}.objective({})), "label of row 1 is nan, but reg:squarederror needs finite");
  EXPECT_ERROR((Rows{{0, 1, 2}}.objective(objective("binary:logistic"))), "row 2 is 2");
  EXPECT_ERROR((Rows{{1, 0}}.objective(objective("reg:gamma"))), "row 1 is 0");
  EXPECT_ERROR((Rows{{-1}}.objective(objective("reg:squaredlogerror"))), "above -1");
  EXPECT_ERROR((Rows{{0, 0.5}}.objective(objective("multi:softprob"))), "row 1 is 0.5");
  EXPECT_ERROR((Rows{{0, 3}}.objective({{"objective", "multi:softprob"}, {"num_class", "3"}})), "from 0 to 2");
  Rows two_columns{{0, 0, NAN, 0, -INFINITY, 0}};
  two_columns.label_columns = 2;
  EXPECT_ERROR(two_columns.objective({}), "row 1, column 1, is -inf");
  EXPECT_ERROR(two_columns.objective(objective("multi:softprob")), "needs 1 label column, but the data has 2");
}

TEST(Objectives, RefuseWhatTheyCannotDo) {
  Rows const rows{{0, 1}, {0, 0}};
  EXPECT_ERROR(rows.objective(objective("reg:squareerror")), "did you mean 'reg:squarederror'");
  EXPECT_ERROR(rows.objective(objective("reg:quantileerror")), "needs quantile_alpha");
  EXPECT_ERROR(rows.objective({{"objective", "count:poisson"}, {"scale_pos_weight", "2"}}), "scale_pos_weight");
  EXPECT_THAT(rows.intercepts({{"objective", "custom"}, {"num_class", "3"}}), ElementsAre(0, 0, 0));
  EXPECT_ERROR(rows.gradients(objective("custom")), "Booster::step");
}

TEST(Objectives, SoftmaxSurvivesVeryNegativeMargins) {
  Rows rows{{1}, {-1e30F, -1e30F}};
  rows.margin_columns = 2;
  EXPECT_THAT(rows.gradients(objective("multi:softprob")), ElementsAre(0.5, 0.5, -0.5, 0.5));
  EXPECT_DOUBLE_EQ(rows.metric("mlogloss", {}, Link::argmax), std::log(2.0));
}

TEST(Objectives, ARowOfWeightZeroCountsForNothing) {
  Rows const rows{{1, 0}, {0, 50}, {2, 0}};
  EXPECT_THAT(rows.gradients(objective("binary:logistic")), ElementsAre(-1, 0.5, 0, 0));
  EXPECT_THAT(rows.intercepts({{"objective", "reg:quantileerror"}, {"quantile_alpha", "0,0.5,1"}}), Each(1));
  EXPECT_EQ(rows.metric("rmse"), 1);
}

}  // namespace
}  // namespace kermes::test
