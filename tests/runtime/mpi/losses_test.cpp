#include <algorithm>
#include <numeric>

#include "algorithms/objectives/recorded.hpp"
#include "metrics/curve.hpp"
#include "runtime/mpi/world.hpp"
#include "support/errors.hpp"

namespace kermes::test {
namespace {

/// This rank's share, backwards. Rows or whole queries are dealt in turn, and the fourth rank gets none.
Rows dealt(Rows const& all) {
  std::vector<std::int64_t> units = all.group_offsets;
  for (std::int64_t row = 0; all.group_offsets.empty() && row <= all.count(); ++row) units.push_back(row);
  Rows mine{{}, {}, {}, {}, {}, all.label_columns, all.margin_columns, world()};
  if (!all.group_offsets.empty()) mine.group_offsets = {0};
  for (int unit = int(units.size()) - 2; unit >= 0; --unit) {
    if (unit % std::min(world().size(), 3) != world().rank()) continue;
    for (std::int64_t row = units[unit + 1] - 1; row >= units[unit]; --row) mine.ids.push_back(row);
    if (!all.group_offsets.empty()) mine.group_offsets.push_back(std::int64_t(mine.ids.size()));
  }
  for (auto const part : {&Rows::labels, &Rows::margins, &Rows::weights})
    for (std::size_t first = 0; first < (all.*part).size(); first += all.count())
      for (auto const row : mine.ids) (mine.*part).push_back((all.*part)[first + row]);
  return mine;
}

void expect_same_bits(Rows const& all, Parameters const& parameters, std::map<std::string, double> const& metrics) {
  Rows const mine = dealt(all);
  auto const alone = all.objective(parameters);
  auto const shared = mine.objective(parameters);
  EXPECT_EQ(shared->intercepts(Exec()), alone->intercepts(Exec()));
  for (int round = 0; round < 3; ++round) {
    auto const whole = all.gradients(*alone, round);
    std::vector<float> expected;
    for (int k = 0; k < all.margin_columns; ++k)
      for (auto const row : mine.ids)
        for (int const part : {0, 1}) expected.push_back(whole[2 * (k * all.count() + row) + part]);
    EXPECT_EQ(mine.gradients(*shared, round), expected);
  }
  for (auto const& [name, value] : metrics)
    EXPECT_EQ(mine.metric(name, parameters, alone->link()), all.metric(name, parameters, alone->link())) << name;
}

TEST(Losses, HaveTheBitsOfOneProcess) {
  for (auto recorded : recorded_cases()) {
    SCOPED_TRACE(recorded.title);
    if (recorded.parameters.objective == "survival:cox" && world().size() > 1) {
      EXPECT_ERROR(dealt(recorded.rows).objective(recorded.parameters), "needs all rows on one rank");
      continue;
    }
    expect_same_bits(recorded.rows, recorded.parameters, recorded.metrics);
    recorded.parameters.lambdarank_pair_method = "mean";
    if (!recorded.rows.group_offsets.empty()) expect_same_bits(recorded.rows, recorded.parameters, {});
  }
}

TEST(Losses, SeePairsAndClassesAcrossRanks) {
  EXPECT_EQ(dealt({{1, 1, 0, 0}, {0.9F, 0.2F, 0.8F, 0.1F}}).metric("auc"), 0.75);
  EXPECT_THAT(dealt({{0, 4, 0, 0}}).intercepts({}), testing::ElementsAre(1));
  EXPECT_EQ(dealt({{0, 2, 0, 1}}).objective(objective("multi:softprob"))->margins(), 3);
}

TEST(Losses, AucSendsNoRankAllRows) {
  constexpr int count = 30000;
  Rows all;
  for (int i = 0; i < count; ++i) {
    all.margins.push_back(float(i * 7919 % 20011));
    all.labels.push_back(float(i * 31 % 20011 < int(all.margins.back())));
  }
  EXPECT_EQ(dealt(all).metric("auc"), all.metric("auc"));
  EXPECT_EQ(dealt(all).metric("aucpr"), all.metric("aucpr"));

  Rows const mine = dealt(all);
  auto const targets = mine.targets();
  auto const scores = mine.table(mine.margins, 1);
  detail::Curve<Exec> curve(world());
  auto const points = curve.trace(Exec(), {scores.data(), targets.labels.data(), -1, {}, 1}, mine.count());
  EXPECT_LE(points.count, 1.2 * count / world().size());
  EXPECT_EQ(curve.total().rows, count);
}

TEST(Losses, ABadLabelOnOneRankIsEveryRanksError) {
  Rows mine{{0, world().rank() + 1 == world().size() ? 7.F : 1.F}};
  mine.ranks = world();
  EXPECT_ERROR(mine.objective(objective("binary:logistic")), detail::text("row ", 2 * world().size() - 1, " is 7"));
}

}  // namespace
}  // namespace kermes::test
