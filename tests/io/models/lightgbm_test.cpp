#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

Model stump_with(std::string const& from, std::string const& to) { return load_bytes(lightgbm_stump({{from, to}})); }

TEST(Lightgbm, RefusesBrokenTrees) {
  EXPECT_ERROR(stump_with("left_child=-1", "left_child=-9"), "in tree 0, a child index points outside the tree");
  EXPECT_ERROR(stump_with("left_child=-1", "left_child=1"), "outside the tree");
  EXPECT_ERROR(stump_with("left_child=-1", "left_child=0"), "points to an ancestor");
  EXPECT_ERROR(stump_with("num_leaves=2", "num_leaves=100000000"), "leaf_value has 2 values, but needs 100000000");
  EXPECT_ERROR(stump_with("split_feature=0", "split_feature=-3"), "splits feature -3");
  EXPECT_ERROR(stump_with("decision_type=2", "decision_type=1"), "category set 1 of 0");
  EXPECT_ERROR(stump_with("threshold=1", "threshold=one"), "threshold holds \"one\"");
  EXPECT_ERROR(stump_with("leaf_value=-1", "leaf_value=1e300"), "does not fit in float32");
  EXPECT_ERROR(stump_with("end of trees", ""), "cut short");
  EXPECT_ERROR(stump_with("=regression", "=future"), "future is unknown");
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
