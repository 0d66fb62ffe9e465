#include "support/errors.hpp"
#include "support/expected_hashes.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

class InBatches : public testing::TestWithParam<Scenario> {};

TEST_P(InBatches, MeetTheExpectedHash) {
  expect_hash(GetParam().name,
              train(Device(), in_batches(GetParam().problem(), {0, 0, 700, 701, 1500}), GetParam().parameters));
}

INSTANTIATE_TEST_SUITE_P(, InBatches, testing::ValuesIn(scenarios()), [](auto const& info) { return info.param.name; });

TEST(Batches, GoOnFromAModelAndAreScored) {
  Problem const problem = weighted();
  Dataset<Device> const data = in_batches(problem, {0, 1000, 2999});
  TrainOptions<Device> options;
  options.from = trained(problem, {{"num_round", "4"}});
  Model const whole = trained(problem, {{"num_round", "6"}});
  EXPECT_EQ(content_hash(train(Device(), data, {{"num_round", "2"}}, options)), content_hash(whole));
  EXPECT_EQ(evaluate(Device(), whole, data)[0].value, evaluate(Device(), whole, Placed(problem).data)[0].value);
}

TEST(Batches, MayDifferInTheirTypes) {
  Problem const problem = plain(), first = rows_of(problem, [](std::size_t row) { return row < 1000; });
  Placed rest(rows_of(problem, [](std::size_t row) { return row >= 1000; }));
  Dataset<Device> const floats(Device(), rest.place(std::vector<float>(first.x.begin(), first.x.end()), 1000, 6),
                               rest.place(std::vector<float>(first.y.begin(), first.y.end()), 1000, 1));
  auto const data = Dataset<Device>::in_batches(2, [&](int batch) { return batch == 0 ? floats : rest.data; });
  expect_hash("squared", train(Device(), data, {}));
}

TEST(Batches, NameTheOneThatIsWrong) {
  auto const with_second = [](Problem const& second, Problem const& later = {}) {
    Placed const first(regression(100)), placed(second), again(later.rows() > 0 ? later : second);
    int calls = 0;
    train(Device(),
          Dataset<Device>::in_batches(
              2, [&](int batch) { return batch == 0     ? first.data
                                         : calls++ == 0 ? placed.data
                                                        : again.data; }),
          {});
  };
  EXPECT_ERROR(with_second(regression(100, 7)), "batch 1 is unlike batch 0: x has 7 columns, not 6");
  EXPECT_ERROR(with_second(weighted()), "only one has weights");
  EXPECT_ERROR(with_second(regression(100), regression(101)), "batch 1 had 100 dense rows");
  Problem infinite = regression(100);
  infinite.at(5, 3) = INFINITY;
  EXPECT_ERROR(with_second(infinite), "row 105, column 3");
  EXPECT_ERROR(train(Device(), in_batches(plain(), {}), {}), "no rows");
}

}  // namespace
}  // namespace kermes::test
