#pragma once

#include <numeric>
#include <utility>

#include "backend/sort.hpp"
#include "binning/sample.hpp"
#include "collectives/combine.hpp"
#include "training/rows.hpp"

namespace kermes::detail {

/// The sorted keys of some columns' values, one segment a column.
template <class Exec, class Key>
struct SortedColumns {
  std::vector<std::int64_t> offsets;
  Array<std::int64_t, Exec> device_offsets;
  Array<Key, Exec> keys;
  Array<std::uint32_t, Exec> rows;

  SortedKeys<Key> view() const { return {keys, device_offsets}; }
};

/// Samples the columns of `x` over all ranks, each by its rule. Every call is collective.
template <class Exec>
class ColumnSampler {
 public:
  ColumnSampler(Exec const& exec, Rows<Exec> const& rows, CodedMatrix const& x, std::vector<SampleRule> const& rules)
      : rows_(rows),
        x_(x),
        rules_(to_device(exec, "kermes::sample_rules", rules)),
        cursors_(make_array<std::int64_t>(exec, "kermes::sample_cursors", rules.size())) {}

  Array<SampleRule, Exec> const& rules() const { return rules_; }

  /// Whether any row holds a value that `few` lacks.
  template <class Key>
  bool finds_more(Exec const& exec, ColumnRange columns, FewValues<Key> const& few) {
    std::vector<std::int64_t> const counts = count(exec, columns, run_with(few), false);
    return combined(rows_.targets.ranks, Combine::sum, std::accumulate(counts.begin(), counts.end(), std::int64_t(0)));
  }

  /// Only a single rank can keep the rows.
  template <class Key>
  void take(Exec const& exec, ColumnRange columns, FewValues<Key> const& few, bool with_rows,
            SortedColumns<Exec, Key>& sorted) {
    Communicator const& ranks = rows_.targets.ranks;
    int const width = columns.end - columns.begin;
    SampleRun<Key> run = run_with(few);
    std::vector<std::int64_t> sizes = count(exec, columns, run, true);

    // Each rank writes its own part of every segment into zeros, and a sum joins them.
    std::vector<std::int64_t> starts = sum_over_lower_ranks(ranks, sizes);
    combine(ranks, Combine::sum, sizes.data(), width);
    sorted.offsets.assign(width + 1, 0);
    std::partial_sum(sizes.begin(), sizes.end(), sorted.offsets.begin() + 1);
    for (int column = 0; column < width; ++column) starts[column] += sorted.offsets[column];
    constexpr std::int64_t keys_per_word = sizeof(std::int64_t) / sizeof(Key);
    std::int64_t const total = sorted.offsets.back(), words = divide_up(total, keys_per_word);
    ranks.together([&] {
      if (std::size_t(keys_per_word * words) > sorted.keys.size())
        make_room(exec, "kermes::sorted_keys", sorted.keys, keys_per_word * words + words / 16);
      if (with_rows) make_room(exec, "kermes::sorted_rows", sorted.rows, total);
    });
    if (ranks.size() > 1) fill(exec, sorted.keys, 0);
    copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, cursors_.data() + columns.begin, starts.data(), width);
    sorted.device_offsets = to_device(exec, "kermes::sorted_offsets", sorted.offsets);
    run.keys = sorted.keys.data();
    run.rows = with_rows ? sorted.rows.data() : nullptr;
    run.room = total;
    if (total > 0) pass(exec, "kermes::take_sample", columns, run, true);
    DeviceCombiner<Exec> join(ranks);
    join(exec, Combine::sum, reinterpret_cast<std::int64_t*>(run.keys), words);
    ranks.together(
        [&] { sorter_.sort_segments(exec, run.keys, run.rows, total, sorted.device_offsets.data(), width); });
    wait_for(exec);
  }

 private:
  template <class Key>
  SampleRun<Key> run_with(FewValues<Key> const& few) const {
    return {nullptr, rules_, {}, {}, rows_.mean_emphasis, few, cursors_, {}, {}, 0};
  }

  template <class Key>
  void pass(Exec const& exec, char const* label, ColumnRange columns, SampleRun<Key> run, bool draws) {
    rows_.targets.ranks.together([&] {
      rows_.for_each_batch(exec, x_, [&](CodedMatrix const& x, std::int64_t first) {
        if (std::exchange(drawn_from_, first) != first) {
          make_room(exec, "kermes::row_draws", draws_, x.raw.rows);
          for_each(exec, "kermes::draw_rows", x.raw.rows, DrawRows{rows_.targets.ids(), first, draws_});
        }
        run.draws = draws ? draws_.data() : nullptr;
        run.weights = rows_.targets.weights().from_row(first);
        run.emphases = rows_.emphases.from_row(first);
        for_each_run(exec, label, x, columns, run);
      });
    });
  }

  template <class Key>
  std::vector<std::int64_t> count(Exec const& exec, ColumnRange columns, SampleRun<Key> const& run, bool draws) {
    fill(exec, cursors_, 0);
    pass(exec, "kermes::count_sample", columns, run, draws);
    return to_host(exec, cursors_.data() + columns.begin, columns.end - columns.begin);
  }

  Rows<Exec> const& rows_;
  CodedMatrix x_;
  Array<SampleRule, Exec> rules_;
  Array<std::uint32_t, Exec> draws_;  // of one batch
  std::int64_t drawn_from_ = -1;
  Array<std::int64_t, Exec> cursors_;
  Sorter<Exec> sorter_;
};

}  // namespace kermes::detail
