#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

Model lightgbm_stump_with(std::string const& from, std::string const& to) {
  return load_bytes(lightgbm_stump({{from, to}}));
}

TEST(Lightgbm, RefusesBrokenTrees) {
  EXPECT_ERROR(lightgbm_stump_with("left_child=-1", "left_child=-9"),
               "in tree 0, a child index points outside the tree");
  EXPECT_ERROR(lightgbm_stump_with("left_child=-1", "left_child=1"), "outside the tree");
  EXPECT_ERROR(lightgbm_stump_with("left_child=-1", "left_child=0"), "points to an ancestor");
  EXPECT_ERROR(lightgbm_stump_with("num_leaves=2", "num_leaves=100000000"),
               "leaf_value has 2 values, but needs 100000000");
  EXPECT_ERROR(lightgbm_stump_with("split_feature=0", "split_feature=-3"), "splits feature -3");
  EXPECT_ERROR(lightgbm_stump_with("decision_type=2", "decision_type=1"), "category set 1 of 0");
  EXPECT_ERROR(lightgbm_stump_with("threshold=1", "threshold=one"), "threshold holds \"one\"");
  EXPECT_ERROR(lightgbm_stump_with("leaf_value=-1", "leaf_value=1e300"), "does not fit in float32");
  EXPECT_ERROR(load_bytes(lightgbm_stump().substr(0, lightgbm_stump().find("end of"))), "cut short");
  EXPECT_ERROR(lightgbm_stump_with("\n\nTree", "\ntree_sizes=99 99\nTree"), "it has 1 of 2 trees");
  EXPECT_ERROR(lightgbm_stump_with("num_cat=0", "leaf_parent=0 0"), "LightGBM itself no longer loads");
  EXPECT_ERROR(lightgbm_stump_with("=regression", "=future"), "future is unknown");
}

TEST(Lightgbm, ReadsWhatOlderVersionsWrote) {
  std::string const today = to_bytes(load_bytes(lightgbm_stump()));
  EXPECT_EQ(to_bytes(lightgbm_stump_with("end of trees", "feature importances:\nColumn_0=1")), today);
  EXPECT_EQ(to_bytes(lightgbm_stump_with("num_tree_per_iteration", "boost_from_average\nnum_class")), today);
  EXPECT_EQ(to_bytes(lightgbm_stump_with("=regression", "=regression_l2")), today);
  EXPECT_EQ(to_bytes(lightgbm_stump_with("decision_type=2\n", "")), today);
  EXPECT_EQ(lightgbm_stump_with("=regression", "=xentlambda").link, Link::softplus);
}

TEST(Lightgbm, KeepsTheParametersThatShapeLeaves) {
  using testing::Pair;
  auto const parameters = [](std::string const& objective, std::string const& lines) {
    return load_bytes(lightgbm_stump({{"regression", objective}, {"pandas", "parameters:\n" + lines + "\npandas"}}))
        .parameters;
  };
  EXPECT_THAT(
      parameters("tweedie", "[learning_rate: 0.05]\n[lambda_l2: 0]\n[alpha: 0.9]\n[tweedie_variance_power: 1.2]"),
      testing::ElementsAre(Pair("eta", "0.05"), Pair("lambda", "0"), Pair("objective", "reg:tweedie"),
                           Pair("tweedie_variance_power", "1.2")));
  EXPECT_THAT(parameters("quantile", "[alpha: 0.9]"),
              testing::Contains(Pair("quantile_alpha", testing::HasSubstr("0.9"))));
  EXPECT_THAT(parameters("huber", "[learning_rate: 0.3]"), testing::ElementsAre(Pair("eta", "0.3")));
  EXPECT_THAT(parameters("regression", "[monotone_constraints: ]"), testing::IsEmpty());
  EXPECT_EQ(load("tests/io/models/reference/lightgbm-2.0.12-l2.txt").parameters.at("eta"), "0.1");
}

TEST(Lightgbm, ReadsWindowsLineEnds) {
  std::string const text = lightgbm_stump();
  std::string windows;
  for (char const next : text) windows += next == '\n' ? "\r\n" : std::string(1, next);
  EXPECT_EQ(to_bytes(load_bytes(windows)), to_bytes(load_bytes(text)));
}

TEST(Lightgbm, ReadsNamesButNotPlaceholders) {
  EXPECT_EQ(load_bytes(lightgbm_stump()).features[0].name, "");
  Model const model =
      load_bytes(lightgbm_stump({{"Column_0", "phase"}, {"[0:2]", "-1:0:1"}, {"null", R"([["ice", 7]])"}}));
  EXPECT_EQ(model.features[0].name, "phase");
  EXPECT_THAT(model.features[0].categories, testing::ElementsAre("ice", "7"));
}

}  // namespace
}  // namespace kermes::model_tests
