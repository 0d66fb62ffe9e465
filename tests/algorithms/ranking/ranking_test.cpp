#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <kermes/detail/numerics/random.hpp>
#include <numeric>

#include "algorithms/objectives/rows.hpp"

namespace kermes::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

Rows one_query(int count) {
  detail::Random const random(7, 0, detail::Purpose::rows);
  Rows rows;
  for (int i = 0; i < count; ++i) {
    rows.labels.push_back(float(random.bits(i) % 3));
    rows.margins.push_back(float(count - i) * 4 / float(count));
  }
  return rows;
}

Parameters plain_pairs(std::string const& method, int pairs) {
  return {{"objective", "rank:pairwise"},
          {"lambdarank_pair_method", method},
          {"lambdarank_num_pair_per_sample", std::to_string(pairs)},
          {"lambdarank_score_normalization", "false"},
          {"lambdarank_normalization", method == "mean" ? "true" : "false"}};
}

/// Goes through all pairs of rows that are in order of score; weight(i, j) says how much each counts.
template <class Weight>
std::vector<float> brute_force(Rows const& rows, Weight const& weight) {
  std::vector<double> parts(2 * rows.labels.size());
  for (std::size_t better = 0; better < rows.labels.size(); ++better) {
    for (std::size_t worse = 0; worse < rows.labels.size(); ++worse) {
      if (rows.labels[better] <= rows.labels[worse]) continue;
      double const upset = 1 / (1 + std::exp(double(rows.margins[better]) - rows.margins[worse]));
      parts[2 * better] -= weight(better, worse) * upset;
      parts[2 * worse] += weight(better, worse) * upset;
      for (auto const row : {better, worse}) parts[2 * row + 1] += weight(better, worse) * 2 * upset * (1 - upset);
    }
  }
  return {parts.begin(), parts.end()};
}

TEST(Ranking, ALongQueryHasAllItsTopPairs) {
  Rows const rows = one_query(1300);
  for (std::size_t const top : {3, 40, 600, 5000})
    EXPECT_THAT(
        rows.gradients(plain_pairs("topk", int(top))),
        Pointwise(FloatNear(2e-3F), brute_force(rows, [&](auto i, auto j) { return double(std::min(i, j) < top); })));
}

TEST(Ranking, DrawnPairsAreUniformOverOtherLabels) {
  Rows const rows = one_query(12);
  auto const chance = [&](std::size_t row) {
    return 1.0 / double(rows.count() - std::count(rows.labels.begin(), rows.labels.end(), rows.labels[row]));
  };
  EXPECT_THAT(rows.gradients(plain_pairs("mean", 20000)),
              Pointwise(FloatNear(0.02F), brute_force(rows, [&](auto i, auto j) { return chance(i) + chance(j); })));
  auto const objective = rows.objective(plain_pairs("mean", 1));
  EXPECT_EQ(rows.gradients(*objective, 4), rows.gradients(*objective, 4));
  EXPECT_NE(rows.gradients(*objective, 4), rows.gradients(*objective, 5));
}

TEST(Ranking, EmptyAndLoneQueriesHaveNoGradient) {
  Rows const rows{{1, 0, 1}, {0, 0, 0}, {}, {0, 2, 2, 3}};
  for (char const* name : {"rank:ndcg", "rank:map", "rank:pairwise"}) {
    for (char const* method : {"topk", "mean"}) {
      auto const parts = rows.gradients({{"objective", name}, {"lambdarank_pair_method", method}});
      EXPECT_LT(parts[0], 0);
      EXPECT_THAT(parts, testing::ElementsAre(-parts[2], parts[3], parts[2], parts[1], 0, 0));
    }
  }
  EXPECT_DOUBLE_EQ(rows.metric("ndcg-"), 1);
}

TEST(Ranking, PositionBiasesSurviveARestart) {
  Rows const rows = one_query(50);
  for (char const* method : {"topk", "mean"}) {
    Parameters parameters = plain_pairs(method, 20);
    parameters.lambdarank_unbiased = true;
    auto const first = rows.objective(parameters);
    auto const second = rows.objective(parameters);
    auto const unbiased = rows.gradients(*first);
    second->restore(Exec(), first->state(Exec()));
    auto const debiased = rows.gradients(*first);
    EXPECT_NE(debiased, unbiased);
    EXPECT_EQ(debiased, rows.gradients(*second));
  }
}

}  // namespace
}  // namespace kermes::test
