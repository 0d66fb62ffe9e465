#include <filesystem>

#include "support/errors.hpp"
#include "support/scenarios.hpp"
#include "training/packed_pages.hpp"

namespace kermes::test {
namespace {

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

TEST(Pages, HoldColumnsOfFewValues) {
  Problem const problem = changed(regression(100'000, 20), [](Problem& p, std::size_t row) {
    p.weights.push_back(row % 7 ? 1 : 0);
    for (int column = 0; column < 8; ++column) {
      // Some fill their bits exactly, so that a missing value needs one more.
      double const levels = 1 << column;
      p.at(row, column) = row % (column % 2 ? 7 : 11) == 0 && column < 6 ? NAN : std::floor(draw(column, row) * levels);
      p.y[row] += std::isnan(p.at(row, column)) ? 1 : p.at(row, column) / levels;
    }
  });
  Model const paged = trained(problem, {{"num_round", "2"}, {"max_memory_mib", "1"}});
  EXPECT_EQ(content_hash(paged), content_hash(trained(problem, {{"num_round", "2"}})));
}

TEST(PackedPages, GiveBackTheirRows) {
  detail::RowBits const bits{8, 3, 0, 1, 8, 8, 8, 8, 7, 5, 8, 2, 0, 0, 0, 0};
  EXPECT_EQ(detail::packed_bytes(bits), 9);
  std::int64_t const width = 16, rows = 1001, page_rows = 100, stored_at_once = 77;
  std::vector<std::uint8_t> bins(rows * width);
  for (std::size_t at = 0; at < bins.size(); ++at) bins[at] = std::uint8_t(detail::mix(at) % (1 << bits[at % width]));
  Device const exec;
  auto const placed = detail::to_device(exec, "bins", bins);
  auto const loaded = detail::make_array<std::uint8_t>(exec, "page", page_rows * width);
  for (std::int64_t const resident_rows : {0, 300, 1000, 1001}) {
    detail::PackedPages<Device> pages(exec, bits, rows, page_rows, resident_rows);
    for (std::int64_t first = 0; first < rows; first += stored_at_once)
      pages.store(exec, first, std::min(stored_at_once, rows - first), placed.data() + first * width);
    for (std::int64_t const page : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0, 3, 1, 4, 9, 9}) {
      std::int64_t const first = page * page_rows * width, bytes = std::min(page_rows * width, rows * width - first);
      pages.load(exec, page * page_rows, loaded.data());
      EXPECT_EQ(detail::to_host(exec, loaded.data(), bytes), std::vector(&bins[first], &bins[first] + bytes)) << page;
    }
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
