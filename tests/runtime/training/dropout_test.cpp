#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

std::vector<float> times(std::vector<float> values, double factor) {
  for (float& value : values) value = float(value * factor);
  return values;
}

// With every tree dropped, each round grows the first tree again.
TEST(Dropout, WeighsTreesAsXGBoostDoes) {
  std::vector<float> const first = trained(plain(), {{"num_round", "1"}, {"eta", "0.5"}}).trees[0].leaf_values;
  std::pair<char const*, Numbers> const cases[] = {{"tree", {1 / 1.5 * 2 / 2.5, 1 / 1.5 * 2 / 2.5, 1 / 2.5}},
                                                   {"forest", {1 / 1.5 / 1.5, 1 / 1.5 / 1.5, 1 / 1.5}}};
  for (auto const& [type, weights] : cases) {
    Model const model = trained(
        plain(),
        {{"num_round", "3"}, {"eta", "0.5"}, {"booster", "dart"}, {"rate_drop", "1"}, {"normalize_type", type}});
    for (int tree = 0; tree < 3; ++tree)
      EXPECT_THAT(model.trees[tree].leaf_values, Pointwise(FloatNear(1e-6F), times(first, weights[tree]))) << type;
  }
}

TEST(Dropout, WithoutDropsIsPlainBoosting) {
  Numbers const expected = predicted(trained(plain(), {}), plain());
  EXPECT_EQ(predicted(trained(plain(), {{"booster", "dart"}}), plain()), expected);
  EXPECT_LT(rmse(predicted(trained(plain(), {{"booster", "dart"}, {"rate_drop", "1"}, {"skip_drop", "1"}}), plain()),
                 expected),
            1e-4);
}

TEST(Dropout, ScoresAreThoseOfTheWholeModel) {
  Placed const rows(plain()), others(regression(500, 6, 1, 1));
  Booster booster(Device(), rows.data, {{"booster", "dart"}, {"rate_drop", "0.5"}});
  booster.add_validation("others", others.data);
  for (int round = 0; round < 5; ++round) {
    booster.step();
    EXPECT_EQ(booster.scores()[0].value, evaluate(Device(), booster.model(), others.data)[0].value);
    EXPECT_EQ(booster.training_scores()[0].value, evaluate(Device(), booster.model(), rows.data)[0].value);
  }
}

TEST(Dropout, EarlyStoppingGivesTheModelAsItWasAtItsBest) {
  Parameters parameters{
      {"booster", "dart"}, {"rate_drop", "0.2"}, {"eta", "1"}, {"num_round", "200"}, {"early_stopping_rounds", "8"}};
  Placed const rows(regression(300)), others(regression(500, 6, 1, 1));
  TrainOptions<Device> options;
  options.validation = {{"others", others.data}};
  Model const stopped = train(Device(), rows.data, parameters, options);
  ASSERT_LT(stopped.rounds(), 190);

  options.after_round = [&](auto& booster, auto const&) { return booster.rounds() < stopped.rounds() + 4; };
  options.from = train(Device(), rows.data, parameters, options);
  options.after_round = nullptr;
  EXPECT_EQ(content_hash(train(Device(), rows.data, parameters, options)), content_hash(stopped));

  parameters.early_stopping_rounds = 0;
  parameters.num_round = stopped.rounds();
  EXPECT_EQ(predicted(stopped, plain()), predicted(train(Device(), rows.data, parameters), plain()));
}

TEST(Dropout, RefusesWhatItCannotDo) {
  EXPECT_ERROR(trained(plain(), {{"rate_drop", "0.1"}}), "rate_drop=0.1 needs booster=dart");
  EXPECT_ERROR(trained(plain(), {{"booster", "dart"}, {"linear_tree", "true"}}), "linear_tree");
  Model const model = trained(plain(), {{"booster", "dart"}, {"one_drop", "1"}});
  EXPECT_ERROR(refit(Device(), model, Placed(plain()).data), "booster=dart");
}

}  // namespace
}  // namespace kermes::test
