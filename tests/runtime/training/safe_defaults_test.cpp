#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

/// Labels that are a function of two of the three features.
Problem labelled(std::function<double(double, std::size_t)> const& label) {
  Problem problem{3, {}, {}};
  for (std::size_t row = 0; row < 2000; ++row) {
    problem.x.insert(problem.x.end(), {draw(1, row), draw(2, row), draw(3, row)});
    problem.y.push_back(label(0.75 * problem.at(row, 0) + 0.25 * problem.at(row, 1), row));
  }
  return problem;
}

double median(Numbers values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The gap between predictions and labels that nine rows in ten stay within.
double usual_gap(Numbers values, Numbers const& labels, bool of_logs = false) {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::abs(of_logs ? std::log(values[i] / labels[i]) : values[i] - labels[i]);
  if (std::any_of(values.begin(), values.end(), [](double gap) { return !std::isfinite(gap); })) return INFINITY;
  std::sort(values.begin(), values.end());
  return values[values.size() * 9 / 10];
}

TEST(SafeSteps, PseudoHuberBeatsTheMedianOnAnyScale) {
  for (double const scale : {1e-12, 1e-2, 1.0, 1e3, 1e9, 1e25}) {
    Problem const clean = labelled([=](double t, std::size_t) { return (20 + 10 * t) * scale; });
    double const constant = usual_gap(Numbers(clean.rows(), median(clean.y)), clean.y);
    Parameters parameters{{"objective", "reg:pseudohubererror"}};
    EXPECT_LT(usual_gap(predicted(trained(clean, parameters), clean), clean.y), constant / 5) << scale;
    if (scale < 1) continue;  // the loss is then a square
    Problem const spoilt = changed(clean, [](Problem& p, std::size_t row) { p.y[row] *= row % 50 ? 1 : 1e6; });
    parameters.num_round = 30;
    EXPECT_LT(usual_gap(predicted(trained(spoilt, parameters), clean), clean.y), constant / 5) << scale;
  }
}

TEST(SafeSteps, PseudoHuberFitsLabelsThatAreMostlyZero) {
  Problem const problem = labelled([](double t, std::size_t) { return t > 0.5 ? 1e8 * t : 0; });
  Model const model = trained(problem, {{"objective", "reg:pseudohubererror"}, {"num_round", "30"}});
  EXPECT_LT(usual_gap(predicted(model, problem), problem.y), 5e6);
}

TEST(SafeSteps, MediansIgnoreAFewWildLabels) {
  Problem const clean = labelled([](double t, std::size_t) { return 20 + 10 * t; });
  Problem const spoilt = changed(clean, [](Problem& p, std::size_t row) { p.y[row] = row % 16 ? p.y[row] : 1e20; });
  for (char const* objective : {"reg:absoluteerror", "reg:quantileerror"}) {
    Model const model = trained(spoilt, {{"objective", objective}, {"quantile_alpha", "0.5"}, {"num_round", "40"}});
    EXPECT_LT(usual_gap(predicted(model, clean), clean.y), 1) << objective;
  }
}

TEST(SafeSteps, FitLabelsThatSpanDecades) {
  for (Parameters parameters :
       {Parameters{{"objective", "reg:squaredlogerror"}}, Parameters{{"objective", "reg:gamma"}},
        Parameters{{"objective", "reg:tweedie"}, {"tweedie_variance_power", "1.99"}},
        Parameters{{"objective", "reg:tweedie"}, {"tweedie_variance_power", "1"}},
        Parameters{{"objective", "reg:gamma"}, {"scale_pos_weight", "2"}}})
    for (double const middle : {1e4, 1e12}) {
      Problem const problem = labelled([=](double t, std::size_t) { return middle * std::exp(8 * t); });
      parameters.num_round = 60;
      EXPECT_LT(usual_gap(predicted(trained(problem, parameters), problem), problem.y, true), 0.5)
          << parameters.objective << " " << parameters.tweedie_variance_power << " " << middle;
    }
}

TEST(SafeSteps, AftFitsTimesInAnyUnit) {
  for (char const* noise : {"normal", "logistic", "extreme"})
    for (char const* width : {"0.1", "1"})
      for (double const unit : {1e-9, 1.0, 1e15}) {
        Problem const times = labelled([=](double t, std::size_t) { return unit * std::exp(4 * t); });
        Problem problem = times;
        problem.labels = 2;
        problem.y.clear();
        for (double const time : times.y) problem.y.insert(problem.y.end(), {time, time});
        Model const model = trained(problem, {{"objective", "survival:aft"},
                                              {"aft_loss_distribution", noise},
                                              {"aft_loss_distribution_scale", width},
                                              {"num_round", "30"}});
        EXPECT_LT(usual_gap(predicted(model, times), times.y, true), 0.25) << noise << " " << width << " " << unit;
        Placed const placed(problem);
        EXPECT_LT(evaluate(Device(), model, placed.data).at(0).value,
                  evaluate(Device(), first_rounds(model, 0), placed.data).at(0).value);
      }
}

TEST(SafeSteps, ExpectilesThatTheLinkCannotHoldAreRefused) {
  Problem const problem = labelled([](double t, std::size_t) { return 1e-9 * t; });
  EXPECT_ERROR(trained(problem, {{"objective", "reg:expectileerror"}, {"expectile_alpha", "0.1,0.9"}}),
               "give the output a scale");
}

/// A model that predicts 0.8 times the labels `size` and 4 `size`.
double score_when_low(std::string const& metric, Scaling const& scaling, double size) {
  Problem problem{1, {0, 1}, {0.8 * size, 3.2 * size}};
  problem.outputs = {{"p", "", "", scaling}};
  Model const model = trained(problem, {{"eta", "1"}, {"lambda", "0"}});
  problem.y = {size, 4 * size};
  return evaluate(Device(), model, Placed(problem).data, {metric}).at(0).value;
}

TEST(UsersUnits, HoldForEveryScalingAndSize) {
  for (double const size : {1e-200, 0.25, 1e5, 1e200})
    for (Scaling const scaling :
         {Scaling{Transform::log}, Scaling{Transform::asinh, 0, size / 8}, Scaling{Transform::none, 2 * size, -size}}) {
      EXPECT_NEAR(score_when_low("mape", scaling, size), 0.2, 1e-4);
      EXPECT_NEAR(score_when_low("mae", scaling, size) / size, 0.5, 1e-3);
      EXPECT_NEAR(score_when_low("rmse", scaling, size) / size, std::sqrt(0.34), 1e-3);
      EXPECT_NEAR(score_when_low("gamma-deviance", scaling, size), 2 * (0.25 - std::log(1.25)), 1e-4);
    }
  EXPECT_NEAR(score_when_low("gamma-deviance", {}, 1e-12), 2 * (0.25 - std::log(1.25)), 1e-4);
}

TEST(UsersUnits, HoldDuringTraining) {
  Problem const problem = scaled();
  Placed const placed(problem);
  Booster booster(Device(), placed.data, {});
  booster.add_validation("same", placed.data);
  booster.step();
  double const expected = rmse(predicted(booster.model(), problem), problem.y);
  EXPECT_NEAR(booster.scores().at(0).value / expected, 1, 1e-9);
  EXPECT_NEAR(booster.training_scores().at(0).value / expected, 1, 1e-9);
}

TEST(UsersUnits, LeaveTheLikelihoodOfShiftedCountsAlone) {
  Problem const counts = changed(positive(), [](Problem& p, std::size_t row) { p.y[row] = std::floor(p.y[row]); });
  Problem shifted = changed(counts, [](Problem& p, std::size_t row) { p.y[row] -= 5; });
  shifted.outputs = {{"", "", "", {Transform::none, -5, 1}}};
  auto const score = [](Problem const& problem) {
    return evaluate(Device(), trained(problem, {{"objective", "count:poisson"}}), Placed(problem).data).at(0).value;
  };
  EXPECT_EQ(score(shifted), score(counts));
}

TEST(UnseenCategories, GoWhereMissingValuesGo) {
  for (int const count : {3, 40}) {
    Problem problem = with_categories(plain(), 4, count);
    for (std::size_t row = 0; row < problem.rows(); ++row) problem.at(row, 4) *= 2;
    Placed const placed(problem);
    Booster booster(Device(), placed.data, {});
    while (booster.rounds() < 10) booster.step();
    Model const model = booster.model();
    auto const with_code = [&](double code) {
      return predicted(model, changed(problem, [=](Problem& p, std::size_t row) { p.at(row, 4) = code; }));
    };
    for (double const code : {1.0, 2.0 * count, 5000.0, -1.0, 3e9, 1e300}) EXPECT_EQ(with_code(code), with_code(NAN));
    EXPECT_NE(with_code(2), with_code(NAN));
    EXPECT_NEAR(rmse(predicted(model, problem), problem.y), booster.training_scores().at(0).value, 1e-9);
  }
}

/// The same rows, and then as many of weight 0 with the same features and the labels in another order.
Problem with_weightless_rows(Problem const& problem) {
  Problem more = problem;
  more.x.insert(more.x.end(), problem.x.begin(), problem.x.end());
  std::size_t const half = problem.rows() / 2 * problem.labels;
  more.y.insert(more.y.end(), problem.y.begin() + std::ptrdiff_t(half), problem.y.end());
  more.y.insert(more.y.end(), problem.y.begin(), problem.y.begin() + std::ptrdiff_t(half));
  for (std::int64_t const group : problem.groups) more.groups.push_back(group + 1'000'000);
  more.weights.assign(problem.rows(), 1);
  more.weights.resize(more.rows(), 0);
  return more;
}

TEST(WeightZero, EqualsLeavingTheRowOut) {
  for (Scenario const& scenario : scenarios()) {
    Parameters parameters = scenario.parameters;
    if (parameters.objective == "reg:squarederror" && !parameters.linear_tree) continue;
    if (parameters.subsample < 1) continue;
    SCOPED_TRACE(scenario.name);
    // Few values, so that each has a bin of its own.
    Problem const problem = changed(scenario.problem(), [](Problem& p, std::size_t row) {
      for (int column = 0; column < p.columns; ++column) p.at(row, column) = std::floor(16 * p.at(row, column)) / 16;
    });
    Problem const more = with_weightless_rows(problem);
    parameters.num_round = 3;
    Model const model = trained(problem, parameters);
    EXPECT_LT(rmse(predicted(trained(more, parameters), problem), predicted(model, problem)), 1e-6);
    std::vector<std::string> metrics;
    if (scenario.name == "logistic") metrics = {"logloss", "auc", "aucpr", "ams@0.2", "ams@0"};
    auto const scores = evaluate(Device(), model, Placed(problem).data, metrics);
    auto const with_more = evaluate(Device(), model, Placed(more).data, metrics);
    for (std::size_t m = 0; m < scores.size(); ++m) EXPECT_NEAR(with_more[m].value, scores[m].value, 1e-12);
  }
}

}  // namespace
}  // namespace kermes::test
