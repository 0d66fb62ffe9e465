#include "surrogate/kept_rows.hpp"

#include <algorithm>
#include <numeric>

#include "smooth/update_rows.hpp"
#include "surrogate/keep_rows.hpp"
#include "training/smooth/count_copies.hpp"
#include "training/smooth/smooth_trainer.hpp"

namespace kermes::detail {
namespace {

std::int64_t sum_up_to(std::vector<std::int64_t> const& counts, std::int64_t limit = INT64_MAX) {
  std::int64_t sum = 0;
  for (std::int64_t const count : counts) sum += std::min(count, limit);
  return sum;
}

/// The most rows a leaf that leave no more than `wanted` in all.
std::int64_t quota_for(std::vector<std::int64_t> const& counts, std::int64_t wanted) {
  std::int64_t quota = 0;
  for (std::int64_t step = std::int64_t(1) << 40; step > 0; step /= 2)
    if (sum_up_to(counts, quota + step) <= wanted) quota += step;
  return quota;
}

}  // namespace

template <class Exec>
KeptRows<Exec>::KeptRows(Exec const& exec, Communicator ranks, Model const& model, std::int64_t capacity)
    : ranks_(std::move(ranks)), inputs_(int(model.features.size())), outputs_(model.margins()), capacity_(capacity) {
  for (Field const& feature : model.features) scalings_.push_back(feature.scaling);
  for (Field const& output : model.outputs) scalings_.push_back(output.scaling);
  std::size_t const columns = scalings_.size(), total = model.surrogate.rows.size() / columns;
  std::vector<double> mine;
  for (std::size_t row = ranks_.rank(); row < total; row += ranks_.size()) {
    mine.insert(mine.end(), &model.surrogate.rows[row * columns], &model.surrogate.rows[row * columns] + columns);
    mine.insert(mine.end(), {1, 1});  // the weight and the inflation
  }
  std::vector<std::int32_t> rows(mine.size() / (columns + 2));
  std::iota(rows.begin(), rows.end(), 0);
  auto const values = make_table<double>(exec, "kermes::kept_rows", rows.size(), columns + 2);
  copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, values.data(), mine.data(), mine.size());
  keep(exec, values, hashes_of(exec, values), rows);
}

template <class Exec>
Array<std::uint64_t, Exec> KeptRows<Exec>::hashes_of(Exec const& exec, Table<double, Exec> const& values) const {
  auto const hashes = make_array<std::uint64_t>(exec, "kermes::row_hashes", values.extent(0));
  for_each(exec, "kermes::hash_rows", std::int64_t(hashes.size()), HashRows{table_of(values), hashes.data()});
  return hashes;
}

template <class Exec>
void KeptRows<Exec>::keep(Exec const& exec, Table<double, Exec> const& values, Array<std::uint64_t, Exec> const& hashes,
                          std::vector<std::int32_t> const& rows) {
  auto const count = std::int64_t(rows.size());
  ranks_.together([&] {
    auto const numbers = to_device(exec, "kermes::row_lists", rows);
    auto const kept = make_table<double>(exec, "kermes::kept_rows", count, values.extent(1));
    keys_ = make_array<std::uint32_t>(exec, "kermes::row_keys", count);
    values_ = kept;
    for_each(exec, "kermes::gather_rows", count, GatherRows{table_of(values), table_of(kept), hashes, numbers, keys_});
    wait_for(exec);
    all_ = {shared_rows(numbers), {0, count}, {count}};
  });
  all_.counts[0] = combined(ranks_, Combine::sum, count);
}

template <class Exec>
LeafCounts KeptRows<Exec>::add(Exec const& exec, Samples<Exec> const& offers, PackedSmooth const& model,
                               std::size_t leaves, std::uint64_t seed) {
  Region const region("kermes::keep_rows");
  auto const old = std::int64_t(values_.extent(0)), total = old + std::int64_t(offers.x.extent(0));
  Table<double, Exec> joined;
  Array<std::uint64_t, Exec> placed_hashes;
  std::vector<std::uint64_t> hashes;
  std::vector<std::int32_t> leaf_of;
  ranks_.together([&] {
    std::vector<SourceColumn> sources;
    for (Scaling const& scaling : scalings_) sources.push_back({0, false, scaling});
    auto const placed_sources = to_device(exec, "kermes::source_columns", sources);
    joined = make_table<double>(exec, "kermes::joined_rows", total, values_.extent(1));
    copy<typename Exec::memory_space, typename Exec::memory_space>(exec, joined.data(), values_.data(), values_.size());
    for_each(exec, "kermes::scale_offers", total - old,
             ScaleOffers{offers.x, offers.y, placed_sources, table_of(joined), old});
    auto const placed_leaves = make_array<std::int32_t>(exec, "kermes::row_leaves", total);
    for_each(exec, "kermes::locate_rows", total, LocateRows{table_of(joined), model, placed_leaves});
    placed_hashes = hashes_of(exec, joined);
    hashes = to_host(exec, placed_hashes);
    leaf_of = to_host(exec, placed_leaves);
  });

  auto const count_by_leaf = [&](std::vector<std::int32_t> const& rows) {
    std::vector<std::int64_t> counts(leaves);
    for (std::int32_t const row : rows) ++counts[leaf_of[row]];
    combine(ranks_, Combine::sum, counts.data(), leaves);
    return counts;
  };
  std::vector<std::int64_t> const copies = count_copies(ranks_, hashes);
  std::vector<std::int32_t> offered, rows;
  for (std::int32_t row = 0; row < total; ++row) {
    if (leaf_of[row] < 0) continue;
    if (row >= old) offered.push_back(row);
    if (copies[row] > 0) rows.push_back(row);
  }
  LeafCounts counts{count_by_leaf(offered), count_by_leaf(rows)};
  for (int pass = 0; sum_up_to(counts.rows) > capacity_; ++pass) {
    Random const random(seed, pass, Purpose::kept_rows);
    auto const quota = double(quota_for(counts.rows, capacity_ - capacity_ / 8));
    auto const goes = [&](int row) { return random.uniform(hashes[row]) * double(counts.rows[leaf_of[row]]) >= quota; };
    rows.erase(std::remove_if(rows.begin(), rows.end(), goes), rows.end());
    counts.rows = count_by_leaf(rows);
    counts.were_thinned = true;
  }
  keep(exec, joined, placed_hashes, rows);
  return counts;
}

template <class Exec>
std::vector<double> KeptRows<Exec>::gathered(Exec const& exec) const {
  std::vector<double> const all = gathered_items(ranks_, to_host(exec, values_));
  std::size_t const columns = scalings_.size();
  std::vector<double const*> rows;
  for (std::size_t at = 0; at < all.size(); at += columns + 2) rows.push_back(&all[at]);
  std::sort(rows.begin(), rows.end(),
            [&](auto a, auto b) { return std::lexicographical_compare(a, a + columns, b, b + columns); });
  std::vector<double> sorted;
  sorted.reserve(rows.size() * columns);
  for (double const* row : rows) sorted.insert(sorted.end(), row, row + columns);
  return sorted;
}

template <class Exec>
void KeptRows<Exec>::record_errors(Exec const& exec, SmoothModel& model) const {
  if (model.trees.empty()) return;
  auto const residuals = make_table<double>(exec, "kermes::smooth_rows", values_.extent(0), values_.extent(1));
  copy<typename Exec::memory_space, typename Exec::memory_space>(exec, residuals.data(), values_.data(),
                                                                 values_.size());
  SmoothTrainer<Exec> const judged(exec, ranks_, residuals, model, {});
  model.trees[0].rms_errors = judged.errors().rms;
  model.trees[0].max_errors = judged.errors().max;
}

#define KERMES_INSTANTIATE(Exec) template class KeptRows<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
