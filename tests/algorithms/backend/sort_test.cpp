#include "backend/sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace kermes::detail {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

template <class Key>
void expect_stable_order(std::vector<std::int64_t> const& offsets, int bits, std::int64_t longest = INT64_MAX) {
  Exec const exec;
  std::mt19937_64 random(offsets.back());
  std::vector<Key> keys(offsets.back());
  for (auto& key : keys) key = ~Key(random() % 300 * 0x9e3779b97f4a7c15);
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  auto const device_keys = to_device(exec, "keys", keys), lone_keys = to_device(exec, "lone keys", keys);
  auto const device_order = to_device(exec, "order", order);
  auto const device_offsets = to_device(exec, "offsets", offsets);

  Sorter<Exec> sorter;
  auto const sort = [&](Key* what, std::uint32_t* values) {
    if (offsets.size() == 2) return sorter.sort(exec, what, values, offsets.back(), bits);
    sorter.sort_segments(exec, what, values, offsets.back(), device_offsets.data(), std::int64_t(offsets.size()) - 1,
                         longest);
  };
  sort(device_keys.data(), device_order.data());
  sort(lone_keys.data(), nullptr);

  auto const low = [&](std::uint32_t i) { return Key(keys[i] << (8 * sizeof(Key) - bits)); };
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1],
                     [&](auto a, auto b) { return low(a) < low(b); });
  std::vector<Key> sorted(keys.size());
  std::transform(order.begin(), order.end(), sorted.begin(), [&](auto i) { return keys[i]; });
  EXPECT_EQ(to_host(exec, device_order), order);
  EXPECT_EQ(to_host(exec, device_keys), sorted);
  EXPECT_EQ(to_host(exec, lone_keys), sorted);
}

TEST(Sort, IsStableOverTheChosenBits) {
  for (std::int64_t count : {0, 1, 2, 1000, 70001}) {
    expect_stable_order<std::uint32_t>({0, count}, 32);
    expect_stable_order<std::uint32_t>({0, count}, 5);
    expect_stable_order<std::uint64_t>({0, count}, 64);
  }
}

TEST(Sort, KeepsSegmentsApart) {
  std::vector<std::int64_t> const offsets{0, 0, 1, 30, 30, 400, 20000};
  expect_stable_order<std::uint32_t>(offsets, 32);
  expect_stable_order<std::uint64_t>(offsets, 64);
}

TEST(Sort, GivesLongSegmentsTheSameOrder) { expect_stable_order<std::uint32_t>({0, 300'000, 300'000, 400'000}, 32); }

TEST(Sort, GivesShortSegmentsTheSameOrder) {
  std::vector<std::int64_t> const offsets{0, 0, 1, 30, 30, 400, 1424, 2425};
  expect_stable_order<std::uint32_t>(offsets, 32, 1024);
  expect_stable_order<std::uint64_t>(offsets, 64, 1024);
}

TEST(Scan, SumsWhatCameBefore) {
  Exec const exec;
  std::vector<std::int64_t> values(50000);
  std::iota(values.begin(), values.end(), -20000);
  auto const device = to_device(exec, "values", values);
  Sorter<Exec>().exclusive_sum(exec, device.data(), std::int64_t(values.size()));
  std::vector<std::int64_t> expected(values.size());
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), std::int64_t(0));
  EXPECT_EQ(to_host(exec, device), expected);
}

}  // namespace
}  // namespace kermes::detail
