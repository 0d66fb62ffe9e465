#include "support/errors.hpp"
#include "support/expected_hashes.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

Problem drifted() {
  return changed(regression(3000, 6, 1, 1), [](Problem& p, std::size_t row) { p.y[row] = 2 * p.y[row] + 1; });
}

TEST(Refit, OnTheTrainingRowsChangesNothing) {
  Problem const problem = classification(2000, 3);
  Model const model = trained(problem, {{"objective", "multi:softprob"}, {"eta", "0.5"}});
  EXPECT_EQ(content_hash(refit(Device(), model, Placed(problem).data, 0)), content_hash(model));
}

TEST(Refit, FollowsDriftAsFastAsTheDecayAllows) {
  Model const model = trained(plain(), {{"num_round", "30"}});
  auto const refitted = [&](double decay) { return refit(Device(), model, Placed(drifted()).data, decay); };
  auto const error = [](Model const& found) { return rmse(predicted(found, drifted()), drifted().y); };
  EXPECT_EQ(content_hash(refitted(1)), content_hash(model));
  EXPECT_LT(error(refitted(0.9)), 0.6 * error(model));
  EXPECT_LT(error(refitted(0)), 0.25 * error(model));
  EXPECT_EQ(predicted(refitted(0), plain(), Kind::leaf), predicted(model, plain(), Kind::leaf));
  expect_hash("refit", refitted(0.5));
}

TEST(Refit, KeepsLeavesThatNoRowReaches) {
  Parameters const parameters{{"lambda", "0"}, {"eta", "1"}, {"num_round", "1"}};
  Problem const problem{1, {0, 1}, {0, 4}};
  EXPECT_EQ(predicted(refit(Device(), trained(problem, parameters), Placed(Problem{1, {1}, {8}}).data, 0.25), problem),
            (Numbers{0, 7}));
}

TEST(Refit, RefusesWhatItWouldBreak) {
  Placed const placed(plain());
  EXPECT_ERROR(refit(Device(), trained(plain(), {}), placed.data, 2), "decay is 2");
  EXPECT_ERROR(refit(Device(), trained(plain(), {{"monotone_constraints", "(1)"}}), placed.data),
               "monotone_constraints");
}

}  // namespace
}  // namespace kermes::test
