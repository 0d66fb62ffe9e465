#include <cmath>
#include <fstream>
#include <kermes/parameters.hpp>

#include "parameters/nearest_name.hpp"
#include "parameters/parameter_table.hpp"
#include "support/errors.hpp"

namespace kermes {
namespace {

using Recorded = std::map<std::string, std::string>;

TEST(Parameters, ReadsAliasesAndEveryType) {
  Parameters const p{{"learning_rate", "0.05"},
                     {"n_estimators", "7"},
                     {"random_state", "-9000000000"},
                     {"linear_tree", "True"},
                     {"max_delta_step", "+2"},
                     {"base_score", "[1E-1, 2E-1]"},
                     {"monotone_constraints", "(1,0,-1,)"},
                     {"interaction_constraints", "[[0, 1], [2]]"},
                     {"eval_metric", "auc,ndcg@10-"},
                     {"eval_metric", "['auc', 'error@0.7']"}};
  EXPECT_EQ(p.eta, 0.05);
  EXPECT_EQ(p.num_round, 7);
  EXPECT_EQ(p.seed, -9000000000);
  EXPECT_TRUE(p.linear_tree);
  EXPECT_EQ(p.max_delta_step, 2);
  EXPECT_EQ(p.base_score, (std::vector{0.1, 0.2}));
  EXPECT_EQ(p.monotone_constraints, (std::vector{1, 0, -1}));
  EXPECT_EQ(p.interaction_constraints, (std::vector<std::vector<int>>{{0, 1}, {2}}));
  EXPECT_EQ(p.eval_metric, (std::vector<std::string>{"auc", "ndcg@10-", "error@0.7"}));
}

TEST(Parameters, ABadValueIsNamedAndChangesNothing) {
  Parameters p;
  EXPECT_ERROR(p.set("subsample", "0"), "subsample is 0, but must be above 0, up to 1");
  EXPECT_ERROR(p.set("max_bin", "65536"), "2 to 65535");
  EXPECT_ERROR(p.set("max_depth", "6.5"), "whole number");
  EXPECT_ERROR(p.set("max_depth", "99999999999"), "whole number");
  EXPECT_ERROR(p.set("eta", "0,3"), "eta is '0,3'");
  EXPECT_ERROR(p.set("eta", ""), "a number");
  EXPECT_ERROR(p.set("eta", "nan"), "eta is nan");
  EXPECT_ERROR(p.set("base_score", "inf"), "finite");
  EXPECT_ERROR(p.set("linear_tree", "maybe"), "true or false");
  EXPECT_ERROR(p.set("monotone_constraints", "(1,2)"), "-1 to 1");
  EXPECT_ERROR(p.set("interaction_constraints", "[0,1]"), "such as [[0,1],[2,3]]");
  EXPECT_ERROR(p.set("tree_method", "fast"), "fast, but must be one of auto, hist, approx, exact");
  EXPECT_EQ(recorded(p), Recorded{});
}

TEST(Parameters, SuggestsTheNearestName) {
  EXPECT_ERROR(Parameters().set("max_dpeth", "3"), "did you mean 'max_depth'?");
  EXPECT_ERROR(Parameters().set("num_rounds", "3"), "did you mean 'num_round'?");
  EXPECT_ERROR(Parameters().set("ETA", "3"), "did you mean 'eta'?");
  EXPECT_ERROR(Parameters().set("colour", "3"), "--help");
  EXPECT_EQ(detail::nearest_name("rsme", {"mae", "rmse"}), "rmse");
}

TEST(Parameters, OtherSettingsOfXgboostAreHarmlessOrRefused) {
  Parameters p{{"nthread", "4"}, {"device", "cuda"}, {"verbosity", "0"}, {"booster", "gbtree"}};
  EXPECT_EQ(recorded(p), Recorded{});
  EXPECT_ERROR(p.set("booster", "gblinear"), "booster=gblinear is not supported");
  EXPECT_ERROR(p.set("top_k", "1"), "gblinear");
  EXPECT_ERROR(p.set("missing", "none"), "missing");
}

TEST(Parameters, ValidateChecksAssignedMembersAndCombinations) {
  Parameters p;
  p.lambda = -1;
  EXPECT_ERROR(validate(p), "lambda is -1, but must be 0 or more");
  EXPECT_ERROR(validate(Parameters{{"num_class", "3"}}), "multi:softprob");
  EXPECT_ERROR(validate(Parameters{{"lambdarank_unbiased", "1"}}), "rank: objective");
  EXPECT_ERROR(validate(Parameters{{"quantile_alpha", "0.9,0.1"}}), "ascending");
  EXPECT_ERROR(validate(Parameters{{"linear_tree", "1"}, {"monotone_constraints", "1"}}), "linear_tree");
}

TEST(Parameters, RecordsOnlyWhatShapesTheTreesAndReadsItBack) {
  Parameters p{{"num_round", "30"},     {"early_stopping_rounds", "3"}, {"eval_metric", "mae"},
               {"tree_method", "hist"}, {"max_histogram_mib", "2"},     {"max_depth", "6"}};
  EXPECT_EQ(recorded(p), Recorded{});
  p.eta = std::nextafter(0.1, 1);
  p.max_delta_step = 0;
  p.interaction_constraints = {{0, 1}, {2}};
  EXPECT_EQ(
      recorded(p),
      (Recorded{{"eta", "0.10000000000000002"}, {"interaction_constraints", "[[0,1],[2]]"}, {"max_delta_step", "0"}}));
  Parameters again;
  for (auto const& [name, value] : recorded(p)) again.set(name, value);
  EXPECT_EQ(recorded(again), recorded(p));
}

TEST(Parameters, TheManualPageEqualsTheTable) {
  std::stringstream page;
  page << std::ifstream("docs/parameters.md").rdbuf();
  EXPECT_EQ(page.str(), detail::parameters_page()) << "run: kermes train --help-markdown > docs/parameters.md";
}

}  // namespace
}  // namespace kermes
