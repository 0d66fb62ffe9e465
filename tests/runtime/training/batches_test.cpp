#include <filesystem>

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

/// Its bins take more than 1 MiB.
Problem too_large(int labels = 1) { return with_categories(regression(70'000, 6, labels), 4, 300); }

TEST(Pages, ChangeNoModel) {
  std::vector<std::pair<int, Parameters>> const cases = {
      {1, {{"subsample", "0.5"}, {"colsample_bytree", "0.7"}}},
      {1, {{"max_depth", "7"}, {"max_histogram_mib", "1"}}},
      {1, {{"grow_policy", "lossguide"}, {"max_leaves", "20"}, {"max_depth", "0"}, {"max_bin", "600"}}},
      {2, {{"max_depth", "3"}}},
      {2, {{"max_depth", "3"}, {"multi_strategy", "multi_output_tree"}}}};
  for (auto [labels, parameters] : cases) {
    Problem const problem = too_large(labels);
    parameters.num_round = 2;
    std::uint64_t const expected = content_hash(trained(problem, parameters));
    parameters.max_memory_mib = labels == 1 ? 1 : 3;
    EXPECT_EQ(content_hash(train(Device(), in_batches(problem, {0, 333, 40'000}), parameters)), expected);
  }
}

std::int64_t bytes_of_bins = 0;

TEST(Pages, KeepTheBinsWithinTheBudget) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, char const* label, void const*, std::uint64_t bytes) {
        if (std::string_view(label).substr(0, 11) == "kermes::bin") bytes_of_bins += std::int64_t(bytes);
      });
  trained(too_large(), {{"num_round", "1"}, {"max_memory_mib", "1"}});
  tools::set_allocate_data_callback(nullptr);
  EXPECT_GT(bytes_of_bins, 0);
  EXPECT_LE(bytes_of_bins, (1 << 20) + 4096);
}

TEST(Pages, LeaveNoScratchFile) {
  namespace fs = std::filesystem;
  using Host = Kokkos::DefaultHostExecutionSpace;
  fs::path const folder = fs::path(testing::TempDir()) / detail::text("kermes-scratch-", getpid());
  Parameters const parameters{{"num_round", "1"}, {"max_memory_mib", "1"}, {"scratch_dir", folder}};
  EXPECT_ERROR(trained<Host>(too_large(), parameters), "scratch file in " + folder.string());
  fs::create_directory(folder);
  trained<Host>(too_large(), parameters);
  EXPECT_TRUE(fs::is_empty(folder));
  fs::remove(folder);
}

}  // namespace
}  // namespace kermes::test
