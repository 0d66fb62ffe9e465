#include "support/errors.hpp"
#include "support/in_kernel.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

int plain_leaf(Model const& model, Tree const& tree, Problem const& problem, std::size_t row) {
  int n = 0;
  while (!tree.nodes[n].is_leaf()) {
    Node const& node = tree.nodes[n];
    double const raw = problem.at(row, node.feature), x = model.features[node.feature].is_double ? raw : float(raw);
    bool right = std::isnan(x) ? !node.missing_goes_left : x >= node.threshold;
    if (node.category_set >= 0 && !std::isnan(x)) {
      auto const& set = tree.category_sets[node.category_set];
      right = std::size_t(x) / 32 < set.size() && (set[std::size_t(x) / 32] >> int(x) % 32 & 1);
    }
    n = node.left + right;
  }
  return n;
}

void expect_plain_walk(Model const& model, Problem const& problem) {
  Numbers leaves, margins;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    std::vector<float> sums = model.intercepts;
    for (Tree const& tree : model.trees) {
      int const leaf = plain_leaf(model, tree, problem, row);
      leaves.push_back(leaf);
      for (int k = 0; k < tree.width; ++k)
        sums[tree.output + k] += tree.leaf_values[tree.nodes[leaf].left * tree.width + k];
    }
    margins.insert(margins.end(), sums.begin(), sums.end());
  }
  EXPECT_EQ(predicted(model, problem, Kind::leaf), leaves);
  EXPECT_EQ(predicted(model, problem, Kind::margin), margins);
}

TEST(Prediction, BatchKernelAndPlainWalkAgreeInEveryScenario) {
  static_assert(std::is_trivially_copyable_v<Predictor>);
  for (Scenario const& scenario : scenarios()) {
    SCOPED_TRACE(scenario.name);
    Problem const problem = scenario.problem();
    Model const model = trained(problem, scenario.parameters);
    Forest const forest(Device(), model);
    EXPECT_EQ(in_kernel(forest.predictor(), problem), predicted(forest, problem));
    if (problem.outputs.empty() && !scenario.parameters.linear_tree) expect_plain_walk(model, problem);
  }
}

TEST(Prediction, ReadsRowsOfAnyWidth) {
  for (int const columns : {70, 100, 400, 2000, 2500}) {
    Problem const problem = regression(333, columns);
    Model model = trained(problem, {{"num_round", "0"}});
    for (int feature = 0; feature < columns; ++feature) {
      Tree& stump = model.trees.emplace_back();
      stump.nodes = {{feature, 1, -1, float(draw(1, feature)), feature % 2 == 1}, {-1, 0}, {-1, 1}};
      stump.leaf_values = {0.1F, float(feature)};
      model.round_ends.push_back(feature + 1);
    }
    expect_plain_walk(model, problem);
    Forest const forest(Device(), model);
    EXPECT_EQ(in_kernel(forest.predictor(), problem), predicted(forest, problem));
  }
}

TEST(Prediction, WideRowsMeetEveryKindOfLeaf) {
  std::vector<std::pair<char const*, char const*>> kinds{{"max_depth", "12"}, {"multi_strategy", "multi_output_tree"}};
#ifdef KERMES_KOKKOS_KERNELS
  kinds.emplace_back("linear_tree", "true");
#endif
  for (int const columns : {50, 300})
    for (auto const& [name, value] : kinds) {
      Problem problem = regression(777, columns, 2);
      Parameters parameters{{"num_round", "37"}, {"max_bin", "8"}, {"colsample_bynode", "0.1"}};
      parameters.set(name, value);
      Model const model = trained(problem, parameters);
      Forest const forest(Device(), model);
      Numbers const expected = in_kernel(forest.predictor(), problem);
      EXPECT_EQ(predicted(forest, problem), expected) << name;
      problem.sparse = true;
      EXPECT_EQ(predicted(forest, problem), expected) << name;
    }
}

TEST(Prediction, TakesARangeOfRoundsAndBaseMargins) {
  Problem const problem = plain();
  Model const model = trained(problem, {});
  Numbers const early = predicted(Forest(Device(), model, {0, 4}), problem);
  EXPECT_EQ(early, predicted(trained(problem, {{"num_round", "4"}}), problem));
  Placed placed(problem);
  EXPECT_EQ(predicted(Forest(Device(), model, {4}), problem, {Kind::value, placed.place(early, early.size(), 1), {}}),
            predicted(model, problem));
}

template <class View>
View filled(Problem const& problem, int columns) {
  View view("view", problem.rows(), columns);
  auto const host = Kokkos::create_mirror_view(view);
  for (std::size_t row = 0; row < problem.rows(); ++row)
    for (int column = 0; column < columns; ++column)
      host(row, column) = column < problem.columns ? problem.at(row, column) : problem.y[row];
  Kokkos::deep_copy(view, host);
  return view;
}

template <class X, class Y>
void expect_same_through(X const& x, Y const& y, Problem const& problem) {
  Model const model = train(Device(), Dataset(Device(), x, y), {});
  EXPECT_EQ(content_hash(model), content_hash(trained(problem, {})));
  Kokkos::View<float*> const out("out", problem.rows());
  predict(Device(), Forest(Device(), model), x, out);
  auto const values = detail::to_host(Device(), out);
  EXPECT_EQ(Numbers(values.begin(), values.end()), predicted(model, problem));
}

TEST(Views, OfAnyTypeAndLayoutGiveOneResult) {
  Problem const problem = regression(500, 3);
  auto const left = filled<Kokkos::View<float**, Kokkos::LayoutLeft>>(problem, 4);
  auto const right = filled<Kokkos::View<double**, Kokkos::LayoutRight>>(problem, 4);
  auto const column = [](auto const& view, int j) { return Kokkos::subview(view, Kokkos::ALL, j); };
  expect_same_through(Kokkos::subview(left, Kokkos::ALL, std::pair(0, 3)), column(right, 3), problem);
  expect_same_through(Kokkos::subview(right, Kokkos::ALL, std::pair(0, 3)), column(left, 3), problem);
  expect_same_through(fields(column(right, 0), column(right, 1), column(right, 2)), column(left, 3), problem);
}

TEST(Views, MayHoldMoreThanTwoToThe31Cells) {
  // Only the two rows are touched, so a host commits no memory for the gap between them.
  Problem const problem = regression(100, 3);
  Model const model = trained(problem, {});
  Numbers const expected = predicted(model, problem);
  std::int64_t const far = std::int64_t(1) << 31;
  auto const x = detail::make_array<float>(Device(), "x", far + 3);
  std::vector<float> const row(problem.x.begin(), problem.x.begin() + 3);
  for (std::int64_t const at : {std::int64_t(0), far})
    detail::copy<Device::memory_space, Kokkos::HostSpace>(Device(), x.data() + at, row.data(), 3);
  Kokkos::View<double*> const out("out", 2);
  predict(Device(), Forest(Device(), model), strided_matrix(x.data(), 2, 3, far, 1), out);
  EXPECT_THAT(detail::to_host(Device(), out), testing::Each(expected[0]));
}

TEST(Binding, ReordersFieldsByNameAndRefusesWrongOnes) {
  Problem problem = regression(500, 3);
  problem.features.resize(3);
  for (int f = 0; f < 3; ++f) static_cast<Field&>(problem.features[f]) = {std::string(1, char('a' + f)), "kg", "", {}};
  Forest const forest(Device(), trained(problem, {}));
  Problem const rotated =
      changed(problem, [](Problem& p, auto row) { std::rotate(&p.at(row, 0), &p.at(row, 2), &p.at(row, 0) + 3); });
  EXPECT_EQ(in_kernel(forest.predictor(Device(), {{"c", "kg"}, {"a"}, {"b"}}), rotated), predicted(forest, problem));
  EXPECT_ERROR(forest.predictor(Device(), {{"a"}, {"b"}, {"d"}}), "no feature 'd'; it has a, b, c");
  EXPECT_ERROR(forest.predictor(Device(), {{"a"}, {"b"}, {"b"}}), "'b' is given twice");
  EXPECT_ERROR(forest.predictor(Device(), {Binding{"a"}}), "1 fields were given");
  EXPECT_ERROR(forest.predictor(Device(), {{"a", "g"}, {"b"}, {"c"}}), "is in g, but the model takes it in kg");
}

TEST(Scalings, MakeHugeAndTinyNumbersUsable) {
  Problem const problem = scaled();
  Numbers values = predicted(trained(problem, {{"num_round", "100"}}), problem);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] /= problem.y[row];
  EXPECT_LT(rmse(values, Numbers(values.size(), 1)), 0.15);
}

}  // namespace
}  // namespace kermes::test
