#include <functional>

#include "support/errors.hpp"
#include "support/in_kernel.hpp"

namespace kermes::test {
namespace {

using Function = std::function<double(int row)>;

Problem table(int rows, Function const& x, Function const& y) {
  Problem problem;
  for (int row = 0; row < rows; ++row) {
    problem.x.push_back(x(row));
    problem.y.push_back(y(row));
  }
  return problem;
}

double uniform(int stream, int row) { return double(detail::mix(detail::mix(stream) + row) >> 11) * 0x1p-53; }

double error_of(Model const& model, Problem const& problem) { return rmse(predicted(model, problem), problem.y); }

Problem weighted_part(Problem const& whole, double min_weight) {
  Problem part{whole.columns, {}, {}};
  part.features = whole.features;
  part.sparse = whole.sparse;
  for (std::size_t row = 0; row < whole.rows(); ++row) {
    if (whole.weights[row] < min_weight) continue;
    for (int column = 0; column < whole.columns; ++column) part.x.push_back(whole.at(row, column));
    part.y.push_back(whole.y[row]);
    part.weights.push_back(whole.weights[row]);
  }
  return part;
}

TEST(Edges, FollowTheWeights) {
  for (int const rows : {30'000, 150'000}) {
    auto const x = [](int row) { return row < 300 ? 5 + uniform(1, row) : uniform(1, row); };
    Problem problem = table(rows, x, [&](int row) { return std::sin(20 * x(row)); });
    for (int row = 0; row < rows; ++row) problem.weights.push_back(row < 300 ? 1000 : 1);
    Model const model = trained(problem, {{"num_round", "40"}});
    EXPECT_LT(error_of(model, weighted_part(problem, 1000)), 0.08) << rows;
    EXPECT_LT(error_of(model, problem), 0.15) << "the light rows keep edges too";
  }
}

TEST(Edges, EqualWeightsGiveTheUnweightedThresholds) {
  Problem problem = table(
      100'000, [](int row) { return uniform(1, row); }, [](int row) { return uniform(1, row); });
  Parameters const stump{{"num_round", "1"}, {"max_depth", "1"}};
  double const threshold = trained(problem, stump).trees[0].nodes[0].threshold;
  problem.weights.assign(problem.rows(), 0.3);
  EXPECT_EQ(trained(problem, stump).trees[0].nodes[0].threshold, threshold);
}

TEST(ZeroWeight, EqualsLeavingTheRowOutWhateverItHolds) {
  for (int const rows : {3000, 150'000})
    for (bool const sparse : {false, true}) {
      Problem problem = with_categories(regression(rows), 3, 9);
      problem.sparse = sparse;
      for (int row = 0; row < rows; ++row) {
        problem.at(row, 0) += uniform(2, row) / 1024;
        problem.weights.push_back(draw(3, row) > 0 ? 0 : 1 + row % 3);
        if (problem.weights.back() > 0) continue;
        double const rubbish[] = {NAN, INFINITY, -999, 1e60, 12};
        problem.at(row, row % 6) = problem.y[row] = rubbish[row % 5];
      }
      Parameters const parameters{{"num_round", "3"}, {"subsample", "0.8"}};
      EXPECT_EQ(content_hash(trained(problem, parameters)),
                content_hash(trained(weighted_part(problem, 1), parameters)))
          << rows << " rows, sparse " << sparse;
    }
}

TEST(Edges, GiveRareValuesABinEach) {
  auto const x = [](int row) { return row % 33'334 == 7 ? 1 + row / 33'334 % 3 : 0; };
  Problem const problem = table(400'000, x, x);
  Model const model = trained(problem, {{"num_round", "1"}, {"eta", "1"}, {"lambda", "0"}});
  Problem const values{1, {0, 1, 2, 3}, {0, 1, 2, 3}};
  EXPECT_LT(error_of(model, values), 1e-5);
}

TEST(Doubles, ThatMergeAsFloatsAreToldApart) {
  std::vector<std::function<double(double)>> const spellings = {
      [](double t) { return 1.7e9 + std::floor(60 * t); }, [](double t) { return 1.7e9 + 60 * t; },
      [](double t) { return 20180131 + std::floor(2 * t); }, [](double t) { return std::pow(10, -60 + 40 * t); },
      [](double t) { return -std::pow(10, 60 - 40 * t); }};
  for (auto const& spell : spellings)
    for (char const* method : {"hist", "exact"})
      for (bool const sparse : {false, true}) {
        auto const t = [](int row) { return uniform(4, row); };
        Problem problem = table(
            2000, [&](int row) { return spell(t(row)); },
            [&](int row) { return spell(0.1) == spell(0.4) ? std::floor(2 * t(row)) : std::sin(6 * t(row)); });
        problem.sparse = sparse;
        Model const model = trained(problem, {{"num_round", "40"}, {"tree_method", method}});
        EXPECT_TRUE(model.features[0].is_double);
        EXPECT_LT(error_of(model, problem), 0.03) << spell(0.5) << ' ' << method;
        Forest const forest(Device(), model);
        EXPECT_EQ(in_kernel(forest.predictor(), problem), predicted(forest, problem));
      }
}

TEST(Doubles, ThatFloatsTellApartStayFloats) {
  Problem const problem = table(
      200'000, [](int row) { return uniform(5, row); }, [](int row) { return row % 2; });
  for (char const* method : {"hist", "exact"})
    EXPECT_FALSE(trained(problem, {{"num_round", "1"}, {"tree_method", method}}).features[0].is_double);
}

TEST(Doubles, LeaveTheEarlierSplitsOfAModelAsTheyWere) {
  auto const seconds = [](double step) {
    return table(
        512, [=](int row) { return 1.7e9 + step * (row % 64); }, [](int row) { return row % 64; });
  };
  TrainOptions<> options;
  options.from = trained(seconds(128), {});
  ASSERT_FALSE(options.from->features[0].is_double);
  Problem const fine = seconds(16);
  Model const model = train(Device(), Placed(fine).data, {{"num_round", "30"}}, options);
  EXPECT_EQ(predicted(first_rounds(model, 10), fine), predicted(*options.from, fine));
  EXPECT_LT(error_of(model, fine), 0.2);
}

TEST(Doubles, InLabelsGetAnOffset) {
  Problem const problem = table(
      600, [](int row) { return row % 60; }, [](int row) { return 1.7e9 + row % 60; });
  EXPECT_LT(error_of(trained(problem, {{"num_round", "40"}}), problem), 0.1);
}

TEST(MissingMarkers, TrainAsNanDoesAndStayWithTheModel) {
  for (bool const sparse : {false, true}) {
    Problem plain = regression(2000), marked = plain;
    for (double& value : marked.x) value = std::isnan(value) ? -999 : value;
    marked.sparse = sparse;
    Model const model = trained(marked, {{"missing", "-999"}});
    EXPECT_EQ(model.missing_values, Numbers{-999});
    EXPECT_EQ(predicted(model, marked), predicted(trained(plain, {}), plain));
  }
}

TEST(MissingMarkers, SpareTheCodesOfNamedCategories) {
  for (bool const sparse : {false, true}) {
    Problem plain{2, {}, {}}, marked = plain;
    for (int row = 0; row < 400; ++row) {
      double const amount = row % 5, gas = row % 4 - 1;
      marked.x.insert(marked.x.end(), {amount, gas});
      plain.x.insert(plain.x.end(), {amount > 0 ? amount : NAN, gas >= 0 ? gas : NAN});
      plain.y.push_back((amount == 0 ? 9 : amount) + 3 * (gas == 0));
    }
    plain.features.resize(2);
    plain.features[1].categorical = true;
    plain.features[1].categories = {"argon", "neon", "xenon"};
    marked.y = plain.y;
    marked.features = plain.features;
    marked.sparse = sparse;
    EXPECT_EQ(predicted(trained(marked, {{"missing", "0,-1"}}), marked), predicted(trained(plain, {}), plain));
  }
}

TEST(Sparse, MillionsOfEmptyColumnsCostNothing) {
  constexpr int last = 16'000'000;
  Placed placed(Problem{1, {0, 0, 0, 0}, {0, 0, 5, 5}});
  Matrix const x = sparse_matrix(placed.keep(Integers{0, 1, 2, 4, 5}), placed.keep(Integers{last, last, 7, last, last}),
                                 placed.keep(Numbers{1.7e9, 1.7e9, 1, 1.7e9 + 1, 1.7e9 + 1}), 4, last + 1);
  for (char const* method : {"hist", "exact"}) {
    Model const model = train(Device(), Dataset(Device(), x, placed.place(Numbers{0, 0, 5, 5}, 4, 1)),
                              {{"num_round", "1"}, {"eta", "1"}, {"lambda", "0"}, {"tree_method", method}});
    EXPECT_EQ(model.features.size(), last + 1);
    EXPECT_LE(model.features.stored().size(), 2);
    EXPECT_EQ(model.trees[0].nodes[0].feature, last);
    auto const out = detail::make_array<double>(Device(), "out", 4);
    predict(Device(), Forest(Device(), model), x, out);
    EXPECT_EQ(detail::to_host(Device(), out), (Numbers{0, 0, 5, 5}));
  }
}

}  // namespace
}  // namespace kermes::test
