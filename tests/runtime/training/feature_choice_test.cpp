#include <set>

#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

Problem named() {
  Problem problem = plain();
  for (char const* name : {"density", "mass flux", "a,b", "7", "e", "f"}) problem.features.emplace_back().name = name;
  return problem;
}

TEST(ByName, GivesTheModelOfTheNumbers) {
  auto const hash = [](char const* name, char const* value) {
    return content_hash(trained(named(), {{name, value}, {"colsample_bynode", "0.5"}, {"num_round", "2"}}));
  };
  for (char const* value :
       {"{density:1, mass flux: -1}", "{'mass flux': -1, \"density\": 1}", "density:1,mass flux:-1"})
    EXPECT_EQ(hash("monotone_constraints", value), hash("monotone_constraints", "(1,-1,0,0,0,0)")) << value;
  EXPECT_EQ(hash("interaction_constraints", "[[density, 'a,b'], ['7', 5]]"),
            hash("interaction_constraints", "[[0,2],[3,5]]"));
  EXPECT_EQ(hash("feature_weights", "{e:0,f:2.5}"), hash("feature_weights", "[1,1,1,1,0,2.5]"));
}

TEST(ByName, NamesWhatIsWrong) {
  EXPECT_ERROR(trained(named(), {{"monotone_constraints", "{densty:1}"}}), "did you mean 'density'?");
  EXPECT_ERROR(trained(plain(), {{"interaction_constraints", "[[a,b]]"}}), "have no names");
  EXPECT_ERROR(trained(named(), {{"monotone_constraints", "{e:1,e:0}"}}), "twice");
  EXPECT_ERROR(trained(named(), {{"monotone_constraints", "{e:2}"}}), "must be -1 to 1");
  EXPECT_ERROR(Parameters().set("monotone_constraints", "{e}"), "takes pairs");
  EXPECT_ERROR(trained(named(), {{"feature_weights", "[1,2]"}}), "2 entries, but there are 6");
  EXPECT_ERROR(trained(named(), {{"feature_weights", "[0,0,0,0,0,0]"}}), "all 0");
}

TEST(FeatureWeights, SetEachFeaturesChance) {
  for (char const* stage : {"colsample_bytree", "colsample_bylevel", "colsample_bynode"}) {
    Model const model = trained(regression(200), {{stage, "0.2"},
                                                  {"feature_weights", "[6,3,0,1,0,0]"},
                                                  {"max_depth", "1"},
                                                  {"eta", "0.001"},
                                                  {"num_round", "1000"}});
    Numbers shares(6);
    for (Tree const& tree : model.trees) shares.at(tree.nodes[0].feature) += 0.001;
    EXPECT_THAT(shares, testing::Pointwise(testing::DoubleNear(0.05), Numbers{0.6, 0.3, 0, 0.1, 0, 0})) << stage;
    EXPECT_EQ(shares[2] + shares[4] + shares[5], 0);
  }
}

// A budget keeps the sampled columns from being copied.
TEST(SampledColumns, GiveOneModelWhetherCopiedOrNot) {
  for (char const* bins : {"256", "400"}) {
    Parameters parameters{{"colsample_bytree", "0.3"}, {"max_bin", bins}, {"num_round", "4"}};
    Model const copied = trained(regression(1500, 60), parameters);
    parameters.max_memory_mib = 1000;
    EXPECT_EQ(content_hash(trained(regression(1500, 60), parameters)), content_hash(copied));
  }
}

TEST(Approx, PutsItsBinsWhereTheHessiansAre) {
  Problem problem{1, {}, {}};
  for (int row = 0; row < 4000; ++row) {
    problem.x.push_back(row);
    problem.y.push_back(draw(1, row) > 0);
    problem.base_margins.push_back(row < 400 ? 0 : 9);
  }
  auto const fine_thresholds = [&](char const* method) {
    std::set<double> found;
    for (Tree const& tree :
         trained(
             problem,
             {{"tree_method", method}, {"objective", "binary:logistic"}, {"max_bin", "16"}, {"min_child_weight", "0"}})
             .trees)
      for (Node const& node : tree.nodes)
        if (!node.is_leaf() && node.threshold < 400) found.insert(node.threshold);
    return found.size();
  };
  EXPECT_LE(fine_thresholds("hist"), 1);
  EXPECT_GE(fine_thresholds("approx"), 6);
}

}  // namespace
}  // namespace kermes::test
