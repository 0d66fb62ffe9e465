#include "runtime/mpi/world.hpp"
#include "support/errors.hpp"
#include "support/expected_hashes.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

/// Uneven ranges that keep query groups whole. With three ranks or more, rank 1 has none.
Problem range_of(Problem const& whole) {
  int const rank = world().rank(), size = world().size();
  auto const begin = [&](int r) -> std::size_t { return r == 0 ? 0 : r == size ? whole.rows() : r <= 2 ? 690 : 1800; };
  return rows_of(whole, [&](std::size_t row) { return row >= begin(rank) && row < begin(rank + 1); });
}

/// With four ranks, rank 1 has no column.
Problem columns_of(Problem const& whole) {
  int const rank = world().rank(), size = world().size();
  auto const begin = [&](int r) { return size == 4 && r == 2 ? whole.columns / 4 : whole.columns * r / size; };
  Problem part = whole;
  part.columns = begin(rank + 1) - begin(rank);
  part.x.clear();
  for (std::size_t row = 0; row < whole.rows(); ++row)
    for (int column = begin(rank); column < begin(rank + 1); ++column) part.x.push_back(whole.at(row, column));
  if (!whole.features.empty())
    part.features.assign(whole.features.begin() + begin(rank), whole.features.begin() + begin(rank + 1));
  return part;
}

Communicator by_columns() { return communicator(MPI_COMM_WORLD, Split::columns); }

class OverRanks : public testing::TestWithParam<Scenario> {};

TEST_P(OverRanks, RowsMeetTheExpectedHash) {
  auto const run = [] { return trained(range_of(GetParam().problem()), GetParam().parameters, world()); };
  if (GetParam().one_rank_only && world().size() > 1)
    EXPECT_ERROR(run(), "rank");
  else
    expect_hash(GetParam().name, run());
}

TEST_P(OverRanks, ColumnsMeetTheExpectedHashAndPredictions) {
  Problem const whole = GetParam().problem(), part = columns_of(whole);
  Parameters const& parameters = GetParam().parameters;
  if (world().size() > 1 &&
      (parameters.tree_method == "exact" || parameters.linear_tree || parameters.booster == "smooth")) {
    EXPECT_ERROR(trained(part, parameters, by_columns()), "does not support");
    return;
  }
  Model const model = trained(part, parameters, by_columns());
  expect_hash(GetParam().name, model);
  EXPECT_EQ(predicted(Forest(Device(), model), part, {Kind::value, {}, by_columns()}), predicted(model, whole));
}

INSTANTIATE_TEST_SUITE_P(, OverRanks, testing::ValuesIn(scenarios()), [](auto const& info) { return info.param.name; });

TEST(Ranks, WithIdsAnyDealingOfRowsGivesOneModel) {
  Parameters const parameters{{"subsample", "0.5"}, {"num_round", "2"}};
  Problem const whole =
      changed(regression(70'000), [](Problem& p, std::size_t row) { p.ids.push_back(std::int64_t(row)); });
  Problem const part =
      rows_of(whole, [](std::size_t row) { return int(detail::mix(row) % world().size()) == world().rank(); });
  EXPECT_EQ(content_hash(trained(part, parameters, world())), content_hash(trained(whole, parameters)));
}

TEST(Ranks, RefitAsOneProcessWould) {
  Model const model = trained(plain(), {});
  Problem const fresh = regression(3000, 6, 1, 1);
  EXPECT_EQ(content_hash(refit(Device(), model, Placed(range_of(fresh), world()).data)),
            content_hash(refit(Device(), model, Placed(fresh).data)));
}

TEST(Ranks, MayLackClassesAndColumns) {
  bool const is_last = world().rank() == world().size() - 1;
  Problem problem = is_last ? Problem{10, Numbers(20, NAN), {1, 2}} : Problem{2, {1, 2}, {0}};
  if (is_last) problem.at(0, 9) = 1;
  problem.sparse = true;
  Model const model = trained(problem, {{"objective", "multi:softprob"}}, world());
  EXPECT_EQ(model.margins(), 3);
  EXPECT_EQ(model.features.size(), 10);
}

TEST(Ranks, ShareOneRanksError) {
  int const last = world().size() - 1;
  Problem problem{1, {0, world().rank() == last ? INFINITY : 1}, {0, 1}};
  EXPECT_ERROR(trained(problem, {}, world()), detail::text("row ", 2 * last + 1, ", column 0"));
  if (last == 0) return;
  problem.x[1] = 1;
  EXPECT_ERROR(trained(problem, {{"eta", world().rank() == last ? "0.5" : "0.25"}}, world()), "unequal parameters");
  problem.groups = {world().rank(), world().rank() + 1};
  EXPECT_ERROR(trained(problem, {{"objective", "rank:ndcg"}}, world()), "is split over ranks");
}

TEST(Ranks, ShareBatchesAndPages) {
  Problem const whole = regression(90'000), part = range_of(whole);
  Parameters const parameters{{"num_round", "2"}, {"max_memory_mib", "1"}};
  Dataset<Device> data =
      in_batches(part, part.rows() > 0 ? std::vector<std::size_t>{0, 500} : std::vector<std::size_t>());
  EXPECT_EQ(content_hash(train(Device(), data.set_communicator(world()), parameters)),
            content_hash(trained(whole, {{"num_round", "2"}})));
}

Traffic traffic_of_a_round(int features, char const* depth) {
  Placed const placed(range_of(regression(3000, features)), world());
  Booster booster(Device(), placed.data, {{"max_depth", depth}});
  Traffic const before = detail::Access::parts(placed.data).communicator.traffic();
  booster.step();
  Traffic const after = detail::Access::parts(placed.data).communicator.traffic();
  return {after.collectives - before.collectives, after.bytes - before.bytes};
}

TEST(Ranks, ALevelSendsEachColumnOnceInFewBytes) {
  Traffic const shallow = traffic_of_a_round(16, "2"), deeper = traffic_of_a_round(16, "3");
  if (world().size() == 1) return;
  EXPECT_EQ(deeper.collectives, shallow.collectives + 3);
  EXPECT_LT(deeper.bytes, shallow.bytes + 2 * 16 * 256 * 6) << "two histograms for four nodes";
}

TEST(Ranks, MayOutnumberTheColumns) {
  Problem const whole = regression(3000, 3);
  EXPECT_EQ(content_hash(trained(range_of(whole), {}, world())), content_hash(trained(whole, {})));
}

}  // namespace
}  // namespace kermes::test
