#include <cmath>
#include <fstream>
#include <kermes/detail/numerics/random.hpp>
#include <kermes/forest.hpp>
#include <kermes/io.hpp>

#include "backend/memory.hpp"
#include "support/errors.hpp"
#include "support/expected_hashes.hpp"
#include "support/problem.hpp"

namespace kermes {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using testing::DoubleNear;
using testing::Pointwise;

template <class T = double>
std::vector<double> shap_of(Model const& model, std::vector<double> const& rows, Kind kind = Kind::shap) {
  Forest<Exec> const forest(Exec(), model);
  auto const x = detail::to_device(Exec(), "kermes::x", rows);
  auto const count = std::int64_t(rows.size()) / forest.features();
  auto const out = detail::make_table<T>(Exec(), "kermes::out", count, forest.columns(kind));
  predict(Exec(), forest, strided_matrix(x.data(), count, forest.features(), forest.features(), 1), out, kind);
  auto const values = detail::to_host(Exec(), out);
  return {values.begin(), values.end()};
}

TEST(Shap, AgreesWithXGBoost) {
  for (std::string const name : {"categories", "classes", "deep", "vector-leaves"}) {
    Model const model = load("tests/runtime/prediction/recorded/" + name + ".json");
    std::size_t const features = model.features.size();
    std::ifstream file("tests/runtime/prediction/recorded/" + name + ".txt");
    std::vector<double> rows;
    std::vector<double> expected;
    for (std::string word; file >> word;) {
      bool const is_input = (rows.size() + expected.size()) % (features + model.margins() * (features + 1)) < features;
      (is_input ? rows : expected).push_back(std::stod(word));
    }
    ASSERT_EQ(rows.size(), 12 * features);
    EXPECT_THAT(shap_of(model, rows), Pointwise(DoubleNear(2e-6), expected)) << name;
    EXPECT_THAT(shap_of<float>(model, rows), Pointwise(DoubleNear(1e-5), expected)) << name;
  }
}

constexpr int features = 10;

/// One long spine that tests each feature many times, and that a row of 0.5s follows to the end.
Model spine(int depth) {
  detail::Random const random(depth, 0, detail::Purpose::rows);
  Tree tree;
  tree.nodes.resize(2 * depth + 1);
  tree.nodes[0].cover = 1;
  int at = 0;
  auto const make_leaf = [&](int node) {
    tree.nodes[node].left = int(tree.leaf_values.size());
    tree.leaf_values.push_back(float(random.uniform(1000 + node)));
  };
  for (int level = 0; level < depth; ++level) {
    Node& node = tree.nodes[at];
    node.feature = int(random.bits(level) % features);
    node.threshold = float(random.uniform(500 + level));
    node.left = 2 * level + 1;
    at = node.left + int(node.threshold <= 0.5);
    int const other = 2 * node.left + 1 - at;
    tree.nodes[other].cover = level == 3 ? 0 : node.cover / 50;
    tree.nodes[at].cover = node.cover - tree.nodes[other].cover;
    make_leaf(other);
  }
  make_leaf(at);
  Model model;
  model.features.resize(features);
  model.outputs.resize(1);
  model.intercepts = {2};
  model.objective = "reg:squarederror";
  model.trees = {tree};
  model.round_ends = {1};
  return model;
}

double expectation(Tree const& tree, int at, std::vector<double> const& row, unsigned known) {
  Node const& node = tree.nodes[at];
  if (node.is_leaf()) return tree.leaf_values[node.left];
  if ((known >> node.feature & 1) != 0)
    return expectation(tree, node.left + int(row[node.feature] >= node.threshold), row, known);
  double sum = 0;
  for (int const child : {node.left, node.left + 1})
    sum += tree.nodes[child].cover * expectation(tree, child, row, known);
  return sum / node.cover;
}

std::vector<double> by_all_subsets(Tree const& tree, std::vector<double> const& row) {
  std::vector<double> values(features);
  for (unsigned known = 0; known + 1 < 1U << features; ++known) {
    int const size = __builtin_popcount(known);
    double const weight = std::tgamma(size + 1) * std::tgamma(features - size) / std::tgamma(features + 1);
    for (int j = 0; j < features; ++j)
      values[j] += weight * (expectation(tree, 0, row, known | 1U << j) - expectation(tree, 0, row, known));
  }
  values.push_back(2 + expectation(tree, 0, row, 0));
  return values;
}

TEST(Shap, IsTheShapleyValueAtAnyDepth) {
  std::vector<double> row(features, 0.5);
  for (int const depth : {0, 1, 18, 28, 29, 150}) {
    for (double const first : {0.5, 0.4, 0.9}) {
      row[0] = first;
      EXPECT_THAT(shap_of(spine(depth), row), Pointwise(DoubleNear(1e-11), by_all_subsets(spine(depth).trees[0], row)))
          << depth;
    }
  }
}

std::vector<double> pairs_by_all_subsets(Tree const& tree, std::vector<double> const& row) {
  constexpr int side = features + 1;
  std::vector<double> worth, pairs(side * side);
  for (unsigned known = 0; known < 1U << features; ++known) worth.push_back(expectation(tree, 0, row, known));
  std::vector<double> const values = by_all_subsets(tree, row);
  for (int i = 0; i < side; ++i) pairs[i * side + i] = values[i];
  for (unsigned i = 0; i < features; ++i)
    for (unsigned j = 0; j < features; ++j)
      for (unsigned known = 0; i != j && known < worth.size(); ++known) {
        if (known & (1U << i | 1U << j)) continue;
        int const size = __builtin_popcount(known);
        double const part =
            std::tgamma(size + 1) * std::tgamma(features - size - 1) / (2 * std::tgamma(features)) *
            (worth[known | 1U << i | 1U << j] - worth[known | 1U << i] - worth[known | 1U << j] + worth[known]);
        pairs[i * side + j] += part;
        pairs[i * side + i] -= part;
      }
  return pairs;
}

TEST(Shap, InteractionsAreShapleysAtAnyDepth) {
  std::vector<double> row(features, 0.5);
  row[0] = 0.4;
  for (int const depth : {0, 1, 7, 40})
    EXPECT_THAT(shap_of(spine(depth), row, Kind::interactions),
                Pointwise(DoubleNear(1e-11), pairs_by_all_subsets(spine(depth).trees[0], row)))
        << depth;
}

// More features than one window holds, and more rows than one team.
TEST(Shap, SumsToTheMarginWithTheSameBitsEverywhere) {
  test::Problem const training = test::with_categories(test::regression(1500, 90, 2), 4, 40);
  Model const model = test::trained(training, {{"num_round", "3"}, {"max_depth", "9"}, {"colsample_bynode", "0.2"}});
  test::Problem const problem = test::rows_of(training, [](std::size_t row) { return row < 83; });
  std::vector<double> const margins = test::predicted(model, problem, Kind::margin);
  for (Kind const kind : {Kind::shap, Kind::interactions}) {
    std::vector<double> const values = test::predicted(model, problem, kind);
    std::vector<double> sums(margins.size());
    std::uint64_t hash = 0;
    for (std::size_t at = 0; at < values.size(); ++at) {
      sums[at / (values.size() / sums.size())] += values[at];
      hash = detail::mix(hash + detail::bits_as<std::uint64_t>(values[at]));
    }
    EXPECT_THAT(sums, Pointwise(DoubleNear(1e-5), margins));
    test::expect_hash(kind == Kind::shap ? "shap_values" : "shap_interactions", hash);
  }
}

// The features fit in one window, but their pairs take many.
TEST(Shap, InteractionsSumToTheShapValues) {
  int const columns = 40;
  test::Problem const training = test::regression(1500, columns, 2);
  Model const model = test::trained(training, {{"num_round", "3"}, {"max_depth", "9"}, {"colsample_bynode", "0.2"}});
  test::Problem const problem = test::rows_of(training, [](std::size_t row) { return row < 83; });
  std::vector<double> const pairs = test::predicted(model, problem, Kind::interactions);
  std::vector<double> sums(pairs.size() / (columns + 1));
  for (std::size_t at = 0; at < pairs.size(); ++at) sums[at / (columns + 1)] += pairs[at];
  EXPECT_THAT(sums, Pointwise(DoubleNear(1e-11), test::predicted(model, problem, Kind::shap)));
}

TEST(Shap, RefusesLinearLeavesAndMissingCovers) {
  Model model = spine(1);
  model.trees[0].nodes[0].cover = 0;
  EXPECT_ERROR(shap_of(model, std::vector<double>(features)), "need the cover");
  model.trees[0].linear_leaves.assign(2, {{0}, {1, 1}});
  EXPECT_ERROR(shap_of(model, std::vector<double>(features)), "linear leaves");
}

}  // namespace
}  // namespace kermes
