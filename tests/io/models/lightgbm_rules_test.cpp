#include <cmath>

#include "io/models/predicted.hpp"
#include "parameters/number_text.hpp"

namespace kermes::model_tests {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

/// One tree for each list of edits.
std::string stumps(std::vector<Edits> const& trees, std::string const& header = "") {
  std::string const one = lightgbm_stump();
  std::size_t const begin = one.find("Tree="), end = one.find("end of");
  std::string text = one.substr(0, begin) + header;
  for (Edits const& edits : trees) text += edited(one.substr(begin, end - begin), edits);
  return text + one.substr(end);
}

TEST(LightgbmRules, EveryDoubleReachesItsLeaf) {
  for (double const limit : {0.1, -0.1, 1e40, -1e40, 1700000030.5, 1e-30, -1e-30, 1e300, -1.7e308}) {
    Model const model = load_bytes(lightgbm_stump({{"threshold=1", "threshold=" + detail::shortest_text(limit)}}));
    Numbers const rows = {-HUGE_VAL, std::nextafter(limit, -HUGE_VAL), limit, std::nextafter(limit, HUGE_VAL),
                          HUGE_VAL};
    EXPECT_THAT(predicted(through("model.h5", model), rows), ElementsAre(-1, -1, -1, 1, 1)) << limit;
  }
  EXPECT_THAT(predicted(lightgbm_stump({{"threshold=1", "threshold=-inf"}}), {-HUGE_VAL, -1.7e308}),
              ElementsAre(-1, 1));
}

TEST(LightgbmRules, ZeroEndsAtTheSameDouble) {
  double const edge = 1e-35F, past = std::nextafter(edge, 1.0);
  EXPECT_THAT(predicted(lightgbm_stump({{"threshold=1", "threshold=0"}}), {edge, past}), ElementsAre(-1, 1));
  EXPECT_THAT(predicted(lightgbm_stump({{"type=2", "type=4"}}), {-past, -edge, edge, past}), ElementsAre(-1, 1, 1, -1));
}

TEST(LightgbmRules, CategoryCodesMayBeLarge) {
  std::string set = "num_cat=1\ncat_boundaries=0 3126\ncat_threshold=";
  for (int word = 0; word < 3125; ++word) set += "0 ";
  Edits const edits = {{"threshold=1", "threshold=0"}, {"type=2", "type=1"}, {"num_cat=0", set + "1"}};
  EXPECT_THAT(predicted(lightgbm_stump(edits), {99'999, 100'000, 100'001}), ElementsAre(1, -1, 1));
}

TEST(LightgbmRules, ShapValuesWeighByRowCounts) {
  Edits const counted = {
      {"leaf_value", "leaf_weight=3 1\nleaf_count=1 3\ninternal_weight=0\ninternal_count=4\nleaf_value"}};
  EXPECT_THAT(predicted(lightgbm_stump(counted), {0}, Kind::shap), Pointwise(DoubleNear(1e-9), Numbers{-1.5, 0.5}));
}

TEST(LightgbmRules, PartOfARandomForestIsTheMeanOfThatPart) {
  Model const forest = load_bytes(stumps({{}, {{"-1 1", "-1 5"}}, {{"-1 1", "-1 6"}}, {}}, "average_output\n"));
  EXPECT_THAT(predicted(forest, {2}), ElementsAre(3.25));
  EXPECT_THAT(predicted(first_rounds(through("model.h5", forest), 2), {2}), ElementsAre(3));
}

TEST(LightgbmRules, LeavesKeepTheirNumbers) {
  Model const model =
      load_bytes(stumps({{}, {{"left_child=-1", "left_child=-2"}, {"right_child=-2", "right_child=-1"}}}));
  EXPECT_THAT(predicted(through("model.h5", model), {0, 2}, Kind::leaf), ElementsAre(0, 1, 1, 0));
}

TEST(LightgbmRules, ZeroMayBeMissingInOnlySomeTrees) {
  Edits::value_type const counts = {"leaf_value", "leaf_count=1 3\ninternal_count=4\nleaf_value"};
  Model const model = load_bytes(stumps({{{"type=2", "type=4"}, counts},
                                         {{"type=2", "type=6"}, {"threshold=1", "threshold=-1"}, counts},
                                         {{"type=2", "type=8"}, counts}}));
  EXPECT_THAT(predicted(model, {-2, -0.5, 0, 0.5, 2, NAN}, Kind::leaf),
              ElementsAre(0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1, 1, 0, 1));
  EXPECT_THAT(predicted(model, {0}, Kind::shap), Pointwise(DoubleNear(1e-9), Numbers{-2.5, 1.5}));
}

TEST(LightgbmRules, ALinearLeafTakesAMissingZeroAsANumber) {
  Edits const linear = {
      {"type=2", "type=4"},
      {"leaf_value", "is_linear=1\nleaf_const=10 20\nnum_features=1 1\nleaf_features=0 0\nleaf_coeff=2 3\nleaf_value"}};
  EXPECT_THAT(predicted(lightgbm_stump(linear), {0, 0.5, 2, NAN}), ElementsAre(20, 11, 26, 1));
}

TEST(LightgbmRules, OrderedCategoriesSplitByCodeInXgboostToo) {
  Model const model = load_bytes(lightgbm_stump({{"threshold=1", "threshold=1.5"}, {"null", "[[1, 2, 26]]"}}));
  for (Model const& each : {model, through("model.ubj", model)}) {
    EXPECT_THAT(each.features[0].categories, ElementsAre("1", "2", "26"));
    EXPECT_THAT(predicted(each, {0, 1, 2}), ElementsAre(-1, -1, 1));
  }
}

}  // namespace
}  // namespace kermes::model_tests
