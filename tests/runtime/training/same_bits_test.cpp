#include <filesystem>
#include <kermes/io.hpp>

#include "support/expected_hashes.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

class SameBits : public testing::TestWithParam<Scenario> {};

// same_files.sh sets KERMES_MODEL_FOLDER, and compares the files.
void save_if_asked(Model const& model, char const* backend, std::string const& scenario) {
  if (char const* const folder = std::getenv("KERMES_MODEL_FOLDER")) {
    std::filesystem::create_directories(std::filesystem::path(folder) / backend);
    save(model, std::filesystem::path(folder) / backend / (scenario + ".h5"));
  }
}

TEST_P(SameBits, MeetsTheExpectedHash) {
  Model const model = trained(GetParam().problem(), GetParam().parameters);
  expect_hash(GetParam().name, model);
  save_if_asked(model, "default", GetParam().name);
}

TEST(SameBitsAnyway, OnTheHostBesideADevice) {
  if (std::is_same_v<Device, Host>) GTEST_SKIP() << "this build has no device";
  for (Scenario const& scenario : scenarios()) {
    Problem const problem = scenario.problem();
    Model const model = trained<Host>(problem, scenario.parameters);
    expect_hash(scenario.name, model);
    EXPECT_EQ(predicted(model, problem), predicted(Forest(Host(), model), problem)) << scenario.name;
    save_if_asked(model, "host", scenario.name);
  }
}

TEST_P(SameBits, GoesOnFromAModelAsIfNeverStopped) {
  Parameters parameters = GetParam().parameters;
  int const rounds = std::exchange(parameters.num_round, 1);
  Problem const problem = GetParam().problem();
  TrainOptions<Device> options;
  options.from = trained<Host>(problem, parameters);
  parameters.num_round = rounds - 1;
  expect_hash(GetParam().name, train(Device(), Placed(problem).data, parameters, options));
  if constexpr (!std::is_same_v<Device, Host>) {
    TrainOptions<Host> on_host;
    on_host.from = trained(problem, parameters);
    parameters.num_round = 1;
    expect_hash(GetParam().name, train(Host(), Placed<Host>(problem).data, parameters, on_host));
  }
}

TEST_P(SameBits, AValidationSetFollowsTheModel) {
  Problem const problem = GetParam().problem();
  if (problem.rows() > 5000) return;
  Problem const others = changed(problem, [](Problem& p, std::size_t row) {
    double const strange[] = {NAN, 0.75, 7000};
    if (row % 5 == 0 && !p.sparse && p.labels == 1) p.at(row, 4) = strange[row % 3];
  });
  Placed const rows(problem), placed(others);
  Booster booster(Device(), rows.data, GetParam().parameters);
  booster.step();
  booster.add_validation("others", placed.data);
  booster.step();
  booster.step();
  EXPECT_EQ(booster.scores().back().value, evaluate(Device(), booster.model(), placed.data).back().value);
}

INSTANTIATE_TEST_SUITE_P(, SameBits, testing::ValuesIn(scenarios()), [](auto const& info) { return info.param.name; });

TEST(SameBitsAnyway, WithIdsTheOrderOfRowsDoesNotMatter) {
  Parameters const parameters{{"subsample", "0.5"}, {"num_round", "2"}};
  Problem const problem = regression(70'000);
  Problem reversed = changed(problem, [&](Problem& p, std::size_t row) {
    std::size_t const source = p.rows() - 1 - row;
    for (int column = 0; column < p.columns; ++column) p.at(row, column) = problem.at(source, column);
    p.y[row] = problem.y[source];
    p.ids.push_back(std::int64_t(source));
  });
  EXPECT_EQ(content_hash(trained(problem, parameters)), content_hash(trained(reversed, parameters)));
}

// Each of the values has a bin, whatever the width of the tiles.
TEST(SameBitsAnyway, ManyBinsFindEveryStep) {
  for (int const values : {900, 2000, 4000, 9000}) {
    Problem problem = regression(20'000, 5);
    for (std::size_t row = 0; row < problem.rows(); ++row) {
      problem.at(row, 3) = double(detail::mix(row) % values);
      problem.y[row] = (problem.at(row, 3) > 0.8 * values) + 0.5 * (problem.at(row, 3) > 0.1 * values);
    }
    Parameters parameters{{"max_bin", "10000"}, {"num_round", "1"}, {"max_depth", "2"}, {"eta", "1"}, {"lambda", "0"}};
    EXPECT_LT(rmse(predicted(trained(problem, parameters), problem), problem.y), 1e-6) << values;
  }
}

TEST(SameBitsAnyway, TheHistogramBudgetChangesNothing) {
  Problem const problem = with_categories(regression(5000, 40), 4, 30);
  Parameters parameters{{"max_depth", "8"}, {"num_round", "2"}};
  std::uint64_t const expected = content_hash(trained(problem, parameters));
  for (int const mib : {1, 7, 20}) {
    parameters.max_histogram_mib = mib;
    EXPECT_EQ(content_hash(trained(problem, parameters)), expected) << mib;
  }
}

TEST(SameBitsAnyway, ExactSearchSortsLongColumns) {
  Problem problem = regression(140'000, 4);
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    problem.at(row, 1) = double(detail::mix(row) % 100'000);
    problem.at(row, 3) = double(detail::mix(~row) % 100'000);
    problem.y[row] = (problem.at(row, 3) > 61'234) + 0.5 * (problem.at(row, 1) > 34'567);
  }
  Parameters const parameters{
      {"tree_method", "exact"}, {"num_round", "1"}, {"max_depth", "2"}, {"eta", "1"}, {"lambda", "0"}};
  EXPECT_LT(rmse(predicted(trained(problem, parameters), problem), problem.y), 1e-6);
}

}  // namespace
}  // namespace kermes::test
