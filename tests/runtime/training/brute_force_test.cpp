#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "support/problem.hpp"

// Whole trees against a plain search. Gradients are small integers, so both sides compute, and tie, exactly.
namespace kermes::test {
namespace {

struct Case {
  Problem problem;
  Numbers g, h;
  Parameters parameters;
};

struct PlainNode {
  std::vector<int> rows;
  int depth = 0;
  int feature = -1, left = -1;
  double gain = 0;
  std::vector<int> left_rows = {}, right_rows = {};
};

class PlainTree {
 public:
  explicit PlainTree(Case const& given) : case_(given) {
    Parameters const& p = given.parameters;
    std::vector<int> all(given.g.size());
    std::iota(all.begin(), all.end(), 0);
    add(all, 0);
    for (int leaves = 1; p.max_leaves == 0 || leaves < p.max_leaves; ++leaves) {
      int next = -1;
      for (int n = 0; n < int(nodes.size()); ++n)
        if (nodes[n].left < 0 && nodes[n].feature >= 0 &&
            (next < 0 || (p.grow_policy == "lossguide" && nodes[n].gain > nodes[next].gain)))
          next = n;
      if (next < 0) break;
      for (int n = 0; n < int(nodes.size()); ++n)
        tied |= n != next && nodes[n].left < 0 && nodes[n].gain == nodes[next].gain;
      nodes[next].left = int(nodes.size());
      PlainNode const parent = nodes[next];
      add(parent.left_rows, parent.depth + 1);
      add(parent.right_rows, parent.depth + 1);
    }
  }

  static double sum(Numbers const& values, std::vector<int> const& rows) {
    return std::accumulate(rows.begin(), rows.end(), 0.0, [&](double total, int row) { return total + values[row]; });
  }

  std::vector<PlainNode> nodes;
  bool tied = false;  // between nodes, whose order the two sides may break differently

 private:
  void add(std::vector<int> const& rows, int depth) {
    PlainNode node{rows, depth};
    double best = 0;
    for (int feature = 0; depth < case_.parameters.max_depth && feature < case_.problem.columns; ++feature) {
      std::set<double> values;
      for (int row : rows)
        if (!std::isnan(case_.problem.at(row, feature))) values.insert(case_.problem.at(row, feature));
      for (double const last_left : values)
        for (bool const missing_left : {false, true}) try_split(node, best, feature, last_left, missing_left);
    }
    nodes.push_back(node);
  }

  void try_split(PlainNode& node, double& best, int feature, double last_left, bool missing_left) const {
    Parameters const& p = case_.parameters;
    std::vector<int> left, right;
    for (int row : node.rows) {
      double const x = case_.problem.at(row, feature);
      ((std::isnan(x) ? missing_left : x <= last_left) ? left : right).push_back(row);
    }
    auto const pull = [&](std::vector<int> const& rows) {
      return std::max(std::abs(sum(case_.g, rows)) - p.alpha, 0.0);
    };
    double const hl = sum(case_.h, left), hr = sum(case_.h, right), a = hl + p.lambda, b = hr + p.lambda;
    if (left.empty() || right.empty() || std::min(hl, hr) < p.min_child_weight) return;
    double const score = (pull(left) * pull(left) * b + pull(right) * pull(right) * a) / (a * b);
    double const gain = score - pull(node.rows) * pull(node.rows) / (hl + hr + p.lambda);
    if (score <= best || gain < std::max(p.gamma, 1e-9)) return;
    best = score;
    node = {node.rows, node.depth, feature, -1, gain, left, right};
  }

  Case const& case_;
};

Case random_case(unsigned seed) {
  std::mt19937 random(seed);
  auto const below = [&](int count) { return int(random() % count); };
  int const rows = 1 + below(seed % 4 ? 120 : 6), columns = 1 + below(seed % 5 ? 5 : 20);
  Case made{{columns, Numbers(std::size_t(rows) * columns), Numbers(rows)}, {}, {}, {}};
  for (int column = 0; column < columns; ++column) {
    enum Shape { constant, all_missing, copy, some_missing };
    int const shape = below(7), distinct = shape == constant ? 1 : 1 + below(12);
    for (int row = 0; row < rows; ++row) {
      bool const missing = shape == all_missing || (shape == some_missing && below(3) == 0);
      made.problem.at(row, column) = shape == copy && column ? made.problem.at(row, column - 1)
                                     : missing               ? NAN
                                                             : below(distinct) - 4;
    }
  }
  for (int row = 0; row < rows; ++row) {
    made.g.push_back(seed % 7 == 0 && row == 3 ? 1e6 : below(9) - 4);
    made.h.push_back(1 + below(3));
  }
  made.problem.sparse = below(4) == 0;
  Parameters& p = made.parameters;
  p.objective = "custom";
  p.eta = 1;
  p.max_depth = 1 + below(5);
  p.lambda = below(3);
  p.alpha = below(2) * below(3);
  p.min_child_weight = below(5);
  return made;
}

void expect_same(Case const& given, PlainTree const& plain, int plain_node, Tree const& tree, int node) {
  PlainNode const& expected = plain.nodes[plain_node];
  Node const& found = tree.nodes[node];
  double const g = PlainTree::sum(given.g, expected.rows), h = PlainTree::sum(given.h, expected.rows);
  ASSERT_EQ(found.cover, h);
  ASSERT_EQ(found.is_leaf(), expected.left < 0);
  if (found.is_leaf()) {
    double const pull = std::copysign(std::max(std::abs(g) - given.parameters.alpha, 0.0), g);
    ASSERT_EQ(tree.leaf_values[found.left], float(-pull / (h + given.parameters.lambda)));
    return;
  }
  ASSERT_EQ(found.feature, expected.feature);
  ASSERT_EQ(found.gain, expected.gain);
  ASSERT_EQ(tree.nodes[found.left].cover + tree.nodes[found.left + 1].cover, found.cover);
  std::vector<int> left;
  for (int row : expected.rows) {
    double const x = given.problem.at(row, found.feature);
    if (std::isnan(x) ? found.missing_goes_left : x < found.threshold) left.push_back(row);
  }
  // Missing against present values is one split, whichever side each takes.
  bool const mirrored = left == expected.right_rows && std::isnan(given.problem.at(left[0], found.feature));
  ASSERT_TRUE(mirrored || left == expected.left_rows);
  for (int side = 0; side < 2; ++side)
    expect_same(given, plain, expected.left + (side ^ mirrored), tree, found.left + side);
}

/// Returns how many splits were compared.
int compare(Case const& given) {
  PlainTree const plain(given);
  if (plain.tied && given.parameters.max_leaves > 0) return 0;
  Placed placed(given.problem);
  Booster booster(Device(), placed.data, given.parameters);
  booster.step(placed.place(given.g, given.g.size(), 1), placed.place(given.h, given.h.size(), 1));
  expect_same(given, plain, 0, booster.model().trees.at(0), 0);
  return int(plain.nodes.size()) / 2;
}

template <class Adjust>
void compare_many(Adjust const& adjust) {
  int splits = 0;
  for (unsigned seed = 0; seed < 150 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Case given = random_case(seed);
    adjust(given.parameters, seed);
    splits += compare(given);
  }
  EXPECT_GT(splits, 150);
}

TEST(BruteForce, AgreesWithHistograms) {
  compare_many([](Parameters& p, unsigned seed) { p.gamma = seed % 3; });
}

TEST(BruteForce, AgreesWithExactSearch) {
  compare_many([](Parameters& p, unsigned) { p.tree_method = "exact"; });
}

TEST(BruteForce, AgreesWithLossguide) {
  compare_many([](Parameters& p, unsigned seed) {
    p.grow_policy = "lossguide";
    p.max_leaves = 2 + int(seed % 9);
    p.max_depth += 3;
  });
}

}  // namespace
}  // namespace kermes::test
