#include <algorithm>
#include <numeric>

#include "backend/free_memory.hpp"
#include "training/bin_edges.hpp"
#include "training/column_sampler.hpp"
#include "training/split_finder.hpp"
#include "tree/exact_splits.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
void require_memory(std::int64_t entries) {
  constexpr double bytes_per_entry = 24, mib = 1 << 20;  // a key and a row, and the sort's spare copy
  double const needed = bytes_per_entry * double(entries), available = available_bytes<Exec>();
  if (needed > available)
    fail("tree_method=exact needs ", std::int64_t(needed / mib), " MiB for ", entries, " values, but ",
         std::int64_t(available / mib), " MiB are available; use tree_method=hist");
  if (entries > INT32_MAX)
    fail("tree_method=exact takes at most ", INT32_MAX, " values, not ", entries, "; use tree_method=hist");
}

/// A column is a double if float32 would blur even fine bins.
template <class Exec>
std::vector<std::uint8_t> find_doubles(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey) {
  constexpr int fine_bins = 1024;
  std::vector<std::uint8_t> marked(rows.x.columns());
  for (int column = 0; column < rows.x.columns(); ++column) marked[column] = rows.feature(column).is_double;
  auto const is_exact = [](Extremes const& column) { return column.rounding == Extremes::exact; };
  if (std::all_of(survey.extremes.begin(), survey.extremes.end(), is_exact)) return marked;
  return BinEdges<Exec>(exec, rows, survey, fine_bins).doubles;
}

template <class Exec>
class ExactFinder final : public SplitFinder<Exec> {
 public:
  ExactFinder(Exec const& exec, Rows<Exec> const& rows) : x_(rows.x) {
    ColumnSurvey const survey = survey_columns(exec, rows);
    require_memory<Exec>(std::accumulate(survey.present.begin(), survey.present.end(), std::int64_t(0)));
    doubles_ = find_doubles(exec, rows, survey);
    device_doubles_ = to_device(exec, "kermes::double_columns", doubles_);
    x_.doubles = device_doubles_.data();
    std::vector<SampleRule> const each_value_once(x_.columns(), {std::int64_t(1) << 32, 1});
    ColumnSampler<Exec>(exec, rows, x_, each_value_once).take(exec, {0, x_.columns()}, {}, true, sorted_);
  }

  std::vector<std::uint8_t> const& doubles() const override { return doubles_; }
  std::int64_t trees_that_fit(int /*leaf_outputs*/, std::int64_t /*nodes*/) const override { return 1; }
  std::int32_t const* node_of_row() const override { return node_of_row_.data(); }

  void allocate(Exec const& exec, int /*trees*/, int /*leaf_outputs*/, std::int64_t /*nodes*/) override {
    node_of_row_ = make_array<std::int32_t>(exec, "kermes::node_of_row", x_.raw.rows);
    swept_rows_ = make_array<SweptRow>(exec, "kermes::swept_rows", x_.raw.rows);
    ranks_ = make_array<std::uint32_t>(exec, "kermes::entry_ranks", sorted_.offsets.back());
    for_each(exec, "kermes::rank_entries", sorted_.offsets.back(), RankEntries{entries(), x_.columns()});
  }

  void find_splits(Exec const& exec, SearchContext const& context) override {
    constexpr std::int64_t max_tallies = 1 << 20;
    std::vector<std::int64_t> const& offsets = sorted_.offsets;
    std::int64_t const nodes = context.level.count;
    std::int64_t const length = std::max(entries_per_sweep(exec, offsets.back(), x_.columns()), 8 * nodes);
    if (context.level.depth > 0) route_rows(exec, context);
    for_each(exec, "kermes::describe_rows", x_.raw.rows, DescribeRows{context, node_of_row_.data(), swept_rows_});
    for (int first = 0, end = 1; first < x_.columns(); first = end++) {
      auto const stretches = [&](int up_to) { return up_to - first + (offsets[up_to] - offsets[first]) / length; };
      while (end < x_.columns() && (end - first < 16 || stretches(end + 1) * nodes <= max_tallies)) ++end;
      make_room(exec, "kermes::tallies", tallies_, stretches(end) * nodes);
      search(exec, {context, entries(), swept_rows_.data(), {first, end}, length, stretches(end), tallies_.data()});
    }
  }

  void route_rows(Exec const& exec, SearchContext const& context) override {
    std::int64_t const rows = x_.raw.rows;
    route(exec,
          {routing_blocks(exec, rows, 1), 0, context.trees, context.level, Listing::none, false, rows,
           context.gradient_columns.packed, node_of_row_.data(), nullptr},
          ByValues{x_, context.trees});
  }

 private:
  ExactEntries entries() const {
    return {x_.occurring,  device_doubles_, sorted_.device_offsets, sorted_.keys.data(), sorted_.rows.data(),
            ranks_.data(), x_.raw.rows};
  }

  static void search(Exec const& exec, Sweep const& sweep) {
    std::int64_t const nodes = sweep.context.level.count;
    for_each(exec, "kermes::sum_stretches", sweep.stretches, SumStretches{sweep});
    for_each(exec, "kermes::start_stretches", nodes * (sweep.columns.end - sweep.columns.begin), StartStretches{sweep});
    if (sweep.context.rule.clips())
      for_each(exec, "kermes::sweep_stretches", sweep.stretches, SweepStretches<true>{sweep});
    else
      for_each(exec, "kermes::sweep_stretches", sweep.stretches, SweepStretches<false>{sweep});
    for_each_team(exec, "kermes::choose_exact_split", nodes, ChooseExactSplit{sweep});
  }

  CodedMatrix x_;
  std::vector<std::uint8_t> doubles_;
  Array<std::uint8_t, Exec> device_doubles_;
  SortedColumns<Exec, std::uint64_t> sorted_;
  Array<std::uint32_t, Exec> ranks_;
  Array<std::int32_t, Exec> node_of_row_;
  Array<SweptRow, Exec> swept_rows_;
  Array<SweepTally, Exec> tallies_;
};

}  // namespace

template <class Exec>
std::unique_ptr<SplitFinder<Exec>> make_exact_finder(Exec const& exec, Rows<Exec> const& rows) {
  return std::make_unique<ExactFinder<Exec>>(exec, rows);
}

#define KERMES_INSTANTIATE(Exec) \
  template std::unique_ptr<SplitFinder<Exec>> make_exact_finder(Exec const&, Rows<Exec> const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
