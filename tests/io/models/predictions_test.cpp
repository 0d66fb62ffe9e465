#include "backend/launch.hpp"

#include "formats/number_lists.hpp"
#include "io/models/predicted.hpp"

namespace kermes::model_tests {
namespace {

using testing::ElementsAre;

template <class Real>
Numbers read_csv(std::filesystem::path const& path) {
  Numbers numbers;
  std::string const content = detail::read_file(path);
  for (std::string_view const line : detail::pieces_of(content, "\n"))
    for (std::string const& cell : detail::split_list(line))
      numbers.push_back(detail::number_from<Real>(cell).value_or(NAN));
  return numbers;
}

void expect_near(Numbers const& found, Numbers const& expected) {
  double largest = 0;
  for (double const value : expected) largest = std::max(largest, std::abs(value));
  EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-5 * largest), expected));
}

/// Calls check(model, rows, expected) for each model of the folder, and counts them.
template <class Real = float, class Check>
int for_each_recorded(char const* folder, Check const& check) {
  int count = 0;
  for (std::filesystem::path path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() == ".csv") continue;
    SCOPED_TRACE(path);
    auto const beside = [&](char const* extension) { return std::filesystem::path(path).replace_extension(extension); };
    check(load(path), read_csv<Real>(beside("rows.csv")), read_csv<Real>(beside("expected.csv")));
    ++count;
  }
  return count;
}

TEST(ReferenceModels, GiveTheirLibrariesPredictions) {
  int exported = 0;
  int const count = for_each_recorded("tests/io/models/reference", [&](auto const& model, auto rows, auto expected) {
    Numbers const found = predicted(model, rows);
    expect_near(found, expected);
    EXPECT_EQ(predicted(through("model.h5", model), rows), found);
    if (model.features[0].zero_is_missing || !model.trees[0].linear_leaves.empty()) return;
    expect_near(predicted(through("model.json", model), rows), expected);
    ++exported;
  });
  EXPECT_EQ(count, 46);
  EXPECT_EQ(exported, 44);
}

TEST(StoredModels, OfEveryFormatVersionStayReadable) {
  auto const check = [](auto const& model, auto rows, auto expected) { expect_near(predicted(model, rows), expected); };
  EXPECT_GE(for_each_recorded("tests/io/models/format-1", check), 5);
  EXPECT_GE(for_each_recorded<double>("tests/io/models/format-2", check), 3);
}

TEST(Export, RandomModelsPredictTheSameAfterIt) {
  RandomModels models(3, true);
  for (int i = 0; i < 200; ++i) {
    SCOPED_TRACE(i);
    Model const model = models.next();
    Numbers rows(40 * model.features.size());
    for (double& value : rows)
      value = models.below(8) == 0 ? NAN : models.below(2) ? models.below(70) : models.number();
    expect_near(predicted(through("model.json", model), rows), predicted(model, rows));
  }
}

TEST(Export, KeepsAnInterceptThatXgboostWouldClamp) {
  Model model = load_bytes(xgboost_stumps(1, {{"reg:squarederror", "binary:logistic"}}));
  model.intercepts = {-30};
  expect_near(predicted(through("model.json", model), {0, 2}), {std::exp(-31), std::exp(-29)});
}

TEST(Imported, ThresholdsKeepTheirLibrariesRules) {
  EXPECT_THAT(predicted(xgboost_stumps(1, {{"[1.0,", "[0.671,"}}), {0.671}), ElementsAre(1));
  EXPECT_THAT(predicted(xgboost_stumps(1), {1}), ElementsAre(1));
  EXPECT_THAT(predicted(lightgbm_stump(), {1, std::nextafter(1.F, 2.F)}), ElementsAre(-1, 1));
  EXPECT_THAT(predicted(xgboost_stumps(1, {{"[1.0,", "[-Infinity,"}}), {NAN, -3e38}), ElementsAre(-1, 1));
}

TEST(Imported, LightgbmAtZeroAndInfinity) {
  auto const at = [](std::string const& threshold, std::string const& decision, Numbers const& rows) {
    return predicted(lightgbm_stump({{"threshold=1", "threshold=" + threshold}, {"type=2", "type=" + decision}}), rows);
  };
  EXPECT_THAT(at("-1", "2", {NAN}), ElementsAre(1));
  EXPECT_THAT(at("-1", "10", {NAN, 0}), ElementsAre(-1, 1));
  EXPECT_THAT(at("-1", "6", {NAN, 0, 1e-35F, 1e-34}), ElementsAre(-1, -1, -1, 1));
  EXPECT_THAT(at("-1.0000000180025095e-35", "2", {-1e-34, -1e-35F, 0}), ElementsAre(-1, 1, 1));
  EXPECT_THAT(at("inf", "8", {NAN, 0, INFINITY}), ElementsAre(1, -1, -1));
  EXPECT_THAT(at("1e300", "8", {3e38, INFINITY}), ElementsAre(-1, 1));
}

TEST(Imported, CategoriesOutOfRange) {
  Numbers const codes = {-1, 0.9, 40, 3e9, -0.5};
  EXPECT_THAT(predicted(xgboost_stumps(1, {{"type\":[0", "type\":[1"}}), codes), ElementsAre(-1, 1, -1, -1, -1));
  Edits const set_of_zero = {
      {"threshold=1", "threshold=0"}, {"type=2", "type=1"}, {"cat=0", "cat=1\ncat_boundaries=0 1\ncat_threshold=1"}};
  EXPECT_THAT(predicted(lightgbm_stump(set_of_zero), codes), ElementsAre(1, -1, 1, 1, -1));
}

TEST(Imported, LeavesHaveXgboostsNumbersInAPrunedTree) {
  Edits const pruned = {{"[1,-1,-1]", "[3,-1,-1,-1,-1]"},     {"[2,-1,-1]", "[4,-1,-1,-1,-1]"},
                        {"indices\":[0", "indices\":[0,0,0"}, {"[1.0,", "[1.0,0.0,0.0,"},
                        {"left\":[1", "left\":[1,0,0"},       {"type\":[0", "type\":[0,0,0"},
                        {"nodes\":\"3", "nodes\":\"5"}};
  EXPECT_THAT(predicted(through("model.h5", load_bytes(xgboost_stumps(1, pruned))), {0, 2}, Kind::leaf),
              ElementsAre(3, 4));
  EXPECT_THAT(predicted(xgboost_stumps(1), {0, 2}, Kind::leaf), ElementsAre(1, 2));
}

TEST(Imported, TheBestRoundIsUsedOnRequest) {
  Model const model = load_bytes(xgboost_stumps(3, {{"attributes\":{", R"(attributes":{"best_iteration":"1")"}}));
  EXPECT_THAT(predicted(model, {5}), ElementsAre(3));
  EXPECT_THAT(predicted(first_rounds(model, model.best_round + 1), {5}), ElementsAre(2));
}

double predicted_for_empty_sparse_row(std::string const& file_content, Numbers const& base_margins = {}) {
  Exec const exec;
  auto const zeros = detail::to_device(exec, "zeros", std::vector<int>(2));
  auto const out = detail::make_array<double>(exec, "out", 1), base = detail::to_device(exec, "base", base_margins);
  PredictOptions options;
  if (!base_margins.empty()) options.base_margins = matrix_of(base);
  predict(exec, Forest(exec, load_bytes(file_content)), sparse_matrix(zeros.data(), zeros.data(), out.data(), 1, 1),
          out, options);
  return detail::to_host(exec, out)[0];
}

TEST(Imported, AnAbsentEntryFollowsTheModelsLibrary) {
  EXPECT_EQ(predicted_for_empty_sparse_row(xgboost_stumps(1, {{"[1.0,", "[-1.0,"}})), -1);
  EXPECT_EQ(predicted_for_empty_sparse_row(lightgbm_stump({{"threshold=1", "threshold=-1"}, {"type=2", "type=10"}})),
            1);
}

TEST(Imported, ABaseMarginReplacesTheIntercept) {
  Edits const poisson = {{"reg:squarederror", "count:poisson"}, {"score\":\"0", "score\":\"3000"}};
  EXPECT_NEAR(predicted_for_empty_sparse_row(xgboost_stumps(0, poisson), {std::log(2)}), 2, 1e-6);
}

}  // namespace
}  // namespace kermes::model_tests
