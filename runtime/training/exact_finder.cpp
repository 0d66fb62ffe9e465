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
  constexpr double bytes_per_entry = 48, mib = 1 << 20;  // six arrays, and the sort's spare copy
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

  void allocate(Exec const& exec, int /*trees*/, int /*leaf_outputs*/, std::int64_t nodes) override {
    std::int64_t const count = sorted_.offsets.back();
    node_of_row_ = make_array<std::int32_t>(exec, "kermes::node_of_row", x_.raw.rows);
    nodes_ = make_array<std::uint32_t>(exec, "kermes::entry_nodes", count);
    order_ = make_array<std::uint32_t>(exec, "kermes::entry_order", count);
    g_ = make_array<std::int64_t>(exec, "kermes::entry_gradients", count + 1);
    h_ = make_array<std::int64_t>(exec, "kermes::entry_hessians", count + 1);
    best_ = make_array<ExactBest>(exec, "kermes::exact_best", nodes);
  }

  void find_splits(Exec const& exec, SearchContext const& context) override {
    std::int64_t const count = sorted_.offsets.back();
    ExactEntries const entries{count,
                               x_.columns(),
                               x_.occurring,
                               device_doubles_,
                               sorted_.device_offsets,
                               sorted_.keys.data(),
                               sorted_.rows.data(),
                               nodes_.data(),
                               order_.data(),
                               g_.data(),
                               h_.data()};
    int node_bits = 0;
    while (context.level.count >> node_bits) ++node_bits;
    for_each(exec, "kermes::tag_entries", count, TagEntries{context, entries, node_of_row_});
    sorter_.sort(exec, entries.nodes, entries.order, count, node_bits);
    for_each(exec, "kermes::gather_entry_gradients", count + 1,
             GatherEntryGradients{context.gradient_columns, entries});
    sorter_.exclusive_sum(exec, entries.g, count + 1);
    sorter_.exclusive_sum(exec, entries.h, count + 1);
    for_each(exec, "kermes::fill", context.level.count, Fill<ExactBest>{best_.data(), {0, 0}});
    for (bool const second_pass : {false, true})
      for_each(exec, "kermes::score_entries", divide_up<std::int64_t>(count, ScoreEntries::run),
               ScoreEntries{context, entries, best_, second_pass});
    for_each(exec, "kermes::choose_exact_split", context.level.count, ChooseExactSplit{context, entries, best_});
  }

  void route_rows(Exec const& exec, SearchContext const& context, Level children, bool /*is_last*/) override {
    route(exec,
          {routing_blocks(exec, context), context.trees, children, Listing::none, false, nullptr, node_of_row_.data(),
           nullptr},
          ByValues{x_, context.trees});
  }

 private:
  CodedMatrix x_;
  std::vector<std::uint8_t> doubles_;
  Array<std::uint8_t, Exec> device_doubles_;
  SortedColumns<Exec, std::uint64_t> sorted_;
  Sorter<Exec> sorter_;
  Array<std::int32_t, Exec> node_of_row_;
  Array<std::uint32_t, Exec> nodes_, order_;
  Array<std::int64_t, Exec> g_, h_;
  Array<ExactBest, Exec> best_;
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
