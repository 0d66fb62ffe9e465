#include <filesystem>
#include <kermes/io.hpp>

#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

Model resumed(Model const& from, Problem const& problem, Parameters const& parameters) {
  TrainOptions<Device> options;
  options.from = from;
  return train(Device(), Placed(problem).data, parameters, options);
}

TEST(Resume, TakesTheModelsParametersAsDefaults) {
  Parameters parameters{{"objective", "reg:absoluteerror"}, {"eta", "0.05"}, {"max_depth", "3"}};
  Model const from = trained(plain(), parameters);
  parameters.num_round = 20;
  Model const whole = trained(plain(), parameters);
  EXPECT_EQ(content_hash(resumed(from, plain(), {})), content_hash(whole));
  Placed const placed(plain());
  Booster booster(Device(), placed.data, {}, from);
  while (booster.rounds() < 20) booster.step();
  EXPECT_EQ(content_hash(booster.model()), content_hash(whole));
}

TEST(Resume, LetsTheCallersParametersWin) {
  Model const from = trained(plain(), {{"objective", "reg:absoluteerror"}, {"eta", "0.05"}, {"max_depth", "3"}});
  Parameters given{{"objective", "reg:squarederror"}, {"learning_rate", "0.3"}};
  given.lambda = 4;
  Parameters const used = parameters_of(resumed(from, plain(), given));
  EXPECT_EQ(std::tie(used.objective, used.eta, used.lambda, used.max_depth),
            std::make_tuple("reg:squarederror", 0.3, 4.0, 3));
  given = parameters_of(from);
  given.max_depth = 6;
  EXPECT_EQ(parameters_of(resumed(from, plain(), given)).max_depth, 6);
}

TEST(Resume, DropsSettingsOfTheOldObjective) {
  Model const from = trained(queries(), {{"objective", "rank:ndcg"}, {"lambdarank_pair_method", "mean"}});
  EXPECT_EQ(parameters_of(resumed(from, queries(), {{"objective", "rank:pairwise"}})).lambdarank_pair_method, "mean");
  EXPECT_TRUE(resumed(from, queries(), {{"objective", "reg:squarederror"}}).parameters.empty());
}

TEST(Resume, KeepsWhatTheModelRemembers) {
  Model from = trained(plain(), {});
  from.missing_values = {-999};
  from.data_options = {{"weight", "w"}};
  from.note = "first run";
  Model const model = resumed(from, plain(), {});
  EXPECT_EQ(std::tie(model.missing_values, model.data_options, model.note),
            std::tie(from.missing_values, from.data_options, from.note));
}

class EarlyStopping : public testing::Test {
 protected:
  EarlyStopping() { options.validation = {{"held out", held_out.data}}; }

  Model run(int rounds = 200) {
    parameters.num_round = rounds;
    return train(Device(), training.data, parameters, options);
  }

  Placed<> training{regression(200)}, held_out{regression(1000, 6, 1, 1)};
  Parameters parameters{{"early_stopping_rounds", "5"}};
  TrainOptions<Device> options;
};

TEST_F(EarlyStopping, GoesOnExactlyFromEveryCheckpoint) {
  std::vector<Model> checkpoints;
  options.after_round = [&](Booster<Device>& booster, auto const&) {
    checkpoints.push_back(booster.model());
    return true;
  };
  Model const whole = run();
  ASSERT_EQ(checkpoints.size(), whole.rounds() + 5);
  EXPECT_EQ(whole.best_score, evaluate(Device(), whole, held_out.data).at(0).value);
  for (Model const& checkpoint : checkpoints) {
    options.from.reset();
    options.after_round = [&](Booster<Device>& booster, auto const&) { return booster.rounds() < checkpoint.rounds(); };
    EXPECT_EQ(to_bytes(run()), to_bytes(checkpoint));
    options.from = checkpoint;
    options.after_round = {};
    EXPECT_EQ(to_bytes(run()), to_bytes(whole)) << checkpoint.rounds();
  }
  EXPECT_EQ(to_bytes(run(0)), to_bytes(whole));
}

TEST_F(EarlyStopping, ForgetsTheScoreOfOtherRowsOrAnotherMetric) {
  options.from = run();
  Placed const harder(changed(regression(1000, 6, 1, 2), [](Problem& p, std::size_t row) { p.y[row] += 3; }));
  options.validation = {{"held out", harder.data}};
  Model model = run();
  EXPECT_GT(model.rounds(), options.from->rounds());
  EXPECT_EQ(model.best_score, evaluate(Device(), model, harder.data).at(0).value);

  options.validation = {{"held out", held_out.data}};
  parameters.eval_metric = {"mape"};
  model = run();
  EXPECT_EQ(model.best_score, evaluate(Device(), model, held_out.data, {"mape"}).at(0).value);

  parameters.early_stopping_rounds = 0;
  EXPECT_FALSE(run(1).best_score);
}

TEST_F(EarlyStopping, RefusesAMetricThatIsNotFinite) {
  Placed const zeros(changed(regression(100), [](Problem& p, std::size_t row) { p.y[row] = 0; }));
  options.validation = {{"zeros", zeros.data}};
  parameters.eval_metric = {"mape"};
  EXPECT_ERROR(run(), "mape on 'zeros', but it is infinite");
  parameters.eval_metric = {"auc"};
  EXPECT_ERROR(run(), "auc on 'zeros', but it is NaN");
}

double moved_by_refit(Model const& model) {
  return rmse(predicted(refit(Device(), model, Placed(plain()).data, 0), plain()), predicted(model, plain()));
}

TEST(RefitEta, IsAskedForWhereTheModelWasImported) {
  auto const path = std::filesystem::path(testing::TempDir()) / "refit_eta.json";
  save(trained(plain(), {{"eta", "0.05"}, {"num_parallel_tree", "2"}}), path);
  Model imported = load(path);
  std::filesystem::remove(path);
  EXPECT_ERROR(moved_by_refit(imported), "model.parameters[\"eta\"]");
  EXPECT_ERROR(moved_by_refit(resumed(imported, plain(), {{"eta", "0.1"}})), "model.parameters[\"earlier_eta\"]");
  for (Tree& tree : imported.trees) tree.leaf_ids.clear();  // as format 1 holds it
  EXPECT_ERROR(moved_by_refit(imported), "model.parameters[\"eta\"]");
  imported.parameters["eta"] = "0.05";
  EXPECT_LT(moved_by_refit(imported), 1e-6);
}

TEST(RefitEta, FollowsEachRunOfTraining) {
  Model model = resumed(trained(plain(), {{"eta", "0.05"}}), plain(), {{"eta", "0.3"}, {"num_parallel_tree", "2"}});
  model = resumed(resumed(model, plain(), {}), plain(), {{"eta", "0.1"}});
  EXPECT_EQ(model.parameters.at("earlier_eta"), "[10,0.05,30,0.3]");
  EXPECT_EQ(moved_by_refit(model), 0);
  EXPECT_EQ(moved_by_refit(resumed(first_rounds(model, 5), plain(), {})), 0);
}

TEST(TooManyTrees, AreRefusedAtOnce) {
  EXPECT_ERROR(trained(plain(), {{"num_parallel_tree", "2000000000"}}), "num_parallel_tree=2000000000");
  EXPECT_ERROR(trained(plain(), {{"num_round", "2000000000"}}), "num_round=2000000000");
  EXPECT_ERROR(validate(Parameters{{"num_round", "2000000000"}}), "num_round=2000000000");
  EXPECT_ERROR(trained(regression(100, 6, 100), {{"num_round", "10000"}, {"num_parallel_tree", "1000"}}),
               "times 100 outputs");
  EXPECT_ERROR(trained(queries(), {{"objective", "rank:ndcg"},
                                   {"lambdarank_pair_method", "mean"},
                                   {"lambdarank_num_pair_per_sample", "2000000000"}}),
               "draws at most");
}

TEST_F(EarlyStopping, TakesAnyNumberOfRoundsAsABound) { EXPECT_EQ(to_bytes(run(2'000'000'000)), to_bytes(run())); }

}  // namespace
}  // namespace kermes::test
