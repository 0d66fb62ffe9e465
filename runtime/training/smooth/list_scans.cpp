#include "smooth/scan_lists.hpp"
#include "training/smooth/list_scanner.hpp"

namespace kermes::detail {

template <class Exec>
void ListScanner<Exec>::add_blocks(RowLists const& lists, int list, int job, std::vector<ListBlock>& blocks) {
  for (std::int64_t at = lists.offsets[list], end = lists.offsets[list + 1]; at < end; at += list_block_rows)
    blocks.push_back({lists.rows.get() + at, int(min<std::int64_t>(end - at, list_block_rows)), job});
}

template <class Exec>
Array<std::int64_t, Exec> ListScanner<Exec>::zeros(std::size_t count) const {
  auto const words = make_array<std::int64_t>(exec_, "kermes::list_totals", count);
  fill(exec_, words, 0);
  return words;
}

template <class Exec>
std::vector<std::int64_t> ListScanner<Exec>::sums_of(Array<std::int64_t, Exec> const& words) const {
  auto sums = to_host(exec_, words);
  combine(combiner_.ranks(), Combine::sum, sums.data(), sums.size());
  return sums;
}

template <class Exec>
std::vector<double> ListScanner<Exec>::maxima_of(Array<std::int64_t, Exec> const& words) const {
  auto keys = to_host(exec_, words);
  for (auto& key : keys) key ^= INT64_MIN;  // kernels compare without sign, and ranks with
  combine(combiner_.ranks(), Combine::max, keys.data(), keys.size());
  std::vector<double> maxima(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at) maxima[at] = double_of_maximum(keys[at] ^ INT64_MIN);
  return maxima;
}

template <class Exec>
std::vector<Extent> ListScanner<Exec>::extents_of(Array<std::int64_t, Exec> const& pairs) const {
  std::vector<double> const maxima = maxima_of(pairs);
  std::vector<Extent> extents(maxima.size() / 2);
  for (std::size_t at = 0; at < extents.size(); ++at) extents[at] = {0 - maxima[2 * at], maxima[2 * at + 1]};
  return extents;
}

template <class Exec>
RowLists ListScanner<Exec>::select(RowLists const& from, std::vector<RowFilter> const& filters) {
  Region const region("kermes::select_rows");
  std::vector<ListBlock> blocks;
  for (std::size_t job = 0; job < filters.size(); ++job) add_blocks(from, filters[job].list, int(job), blocks);
  auto const placed_blocks = to_device(exec_, "kermes::list_blocks", blocks);
  auto const placed_filters = to_device(exec_, "kermes::row_filters", filters);
  auto const counts = make_array<std::int64_t>(exec_, "kermes::block_counts", blocks.size());
  SelectRows kernel{table_, keys_, placed_blocks.data(), placed_filters.data(), counts.data(), nullptr};
  for_each_team(exec_, "kermes::count_selected_rows", std::int64_t(blocks.size()), kernel);

  RowLists lists{nullptr, {0}, std::vector<std::int64_t>(filters.size())};
  std::vector<std::int64_t> places = to_host(exec_, counts);
  std::int64_t total = 0;
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    lists.counts[blocks[at].job] += places[at];
    total += std::exchange(places[at], total);
  }
  for (std::int64_t const count : lists.counts) lists.offsets.push_back(lists.offsets.back() + count);
  combine(combiner_.ranks(), Combine::sum, lists.counts.data(), lists.counts.size());

  auto const rows = make_array<std::int32_t>(exec_, "kermes::row_lists", total + 1);
  copy<typename Exec::memory_space, Kokkos::HostSpace>(exec_, counts.data(), places.data(), places.size());
  kernel.selected = rows.data();
  for_each_team(exec_, "kermes::select_rows", std::int64_t(blocks.size()), kernel);
  wait_for(exec_);
  lists.rows = shared_rows(rows);
  return lists;
}

template <class Exec>
std::vector<Extent> ListScanner<Exec>::extents(RowLists const& lists) {
  std::vector<ListBlock> blocks;
  for (int list = 0; list < lists.size(); ++list) add_blocks(lists, list, list, blocks);
  auto const placed = to_device(exec_, "kermes::list_blocks", blocks);
  auto const maxima = zeros(std::size_t(lists.size()) * (table_.weight_column() + 1) * 2);
  for_each_team(exec_, "kermes::find_extents", std::int64_t(blocks.size()),
                FindExtents{table_, placed.data(), maxima.data()});
  return extents_of(maxima);
}

template <class Exec>
std::vector<ValueBin> ListScanner<Exec>::bins(RowLists const& lists, std::vector<BinningJob> const& jobs) {
  Region const region("kermes::bin_values");
  std::vector<ListBlock> blocks;
  for (std::size_t job = 0; job < jobs.size(); ++job) add_blocks(lists, jobs[job].list, int(job), blocks);
  auto const placed_blocks = to_device(exec_, "kermes::list_blocks", blocks);
  auto const placed_jobs = to_device(exec_, "kermes::binning_jobs", jobs);
  auto const counts = zeros(jobs.size() * value_bins), maxima = zeros(2 * counts.size());
  for_each_team(exec_, "kermes::bin_values", std::int64_t(blocks.size()),
                BinValues{table_, placed_blocks.data(), placed_jobs.data(), counts.data(), maxima.data()});
  std::vector<std::int64_t> const rows = sums_of(counts);
  std::vector<Extent> const values = extents_of(maxima);
  std::vector<ValueBin> bins(rows.size());
  for (std::size_t at = 0; at < bins.size(); ++at) bins[at] = {rows[at], values[at]};
  return bins;
}

#define KERMES_INSTANTIATE(Exec) template class ListScanner<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
