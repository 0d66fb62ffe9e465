#include <algorithm>
#include <optional>

#include "collectives/combine.hpp"
#include "training/category_search.hpp"
#include "training/column_sample.hpp"
#include "training/histogram_builder.hpp"
#include "training/histogram_exchange.hpp"
#include "training/split_finder.hpp"
#include "tree/choose_split.hpp"

namespace kermes::detail {
namespace {

/// The margins, gradients, packed gradients and nodes that are yet to be made.
template <class Exec>
std::int64_t row_array_bytes(Rows<Exec> const& rows, Parameters const& parameters, int margins) {
  return rows.targets.rows * (margins * (parameters.subsample < 1 ? 20 : 12) + 8);
}

/// Builds the smaller child's histogram and subtracts for its sibling, while the pool holds all their parents'. In the
/// last such level, the smaller children take turns in the slots that are left. From there on it builds every node's,
/// a poolful at a time, so memory is bounded at any depth.
template <class Exec>
class HistogramFinder final : public SplitFinder<Exec> {
 public:
  HistogramFinder(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int margins)
      : rows_(rows),
        binned_(exec, rows, parameters.max_bin, row_array_bytes(rows, parameters, margins)),
        parameters_(parameters),
        over_rows_(rows.targets.ranks),
        over_columns_(rows.given.communicator.over_columns()),
        groups_(binned_.groups()) {
    std::int64_t max_categories = 0;
    for (Column const& column : binned_.columns())
      if (column.categorical) max_categories = std::max<std::int64_t>(max_categories, column.bins + 1);
    set_words_ = int(divide_up<std::int64_t>(combined(over_columns_.ranks(), Combine::max, max_categories), 64));
  }

  std::int64_t trees_that_fit(int leaf_outputs, std::int64_t nodes) const override {
    return histograms_that_fit(leaf_outputs) / nodes;
  }
  std::vector<std::uint8_t> const& doubles() const override { return binned_.doubles(); }
  int set_words() const override { return set_words_; }
  int pages() const override { return binned_.pages().count(); }
  bool deals_features() const override { return exchange_.has_value(); }
  std::int32_t const* node_of_row() const override { return node_of_row_.data(); }

  /// With more ranks than columns, or an MPI that reads a device's memory, an all-reduce is the faster.
  void plan(int trees, FeatureFilter const& filter) override {
    Communicator const& ranks = over_rows_.ranks();
    std::int64_t on_any_rank[] = {binned_.bins().offsets || rows_.memory.has_budget(), over_rows_.takes_device_memory(),
                                  pages() > 1};
    combine(ranks, Combine::max, on_any_rank, 3);
    auto const [cannot_copy_columns, sends_from_device, is_paged] = on_any_rank;
    // Each turn costs launches. With pages, it would cost a pass over them.
    max_turns_ = is_paged ? 1 : 8;
    if (trees == 1 && set_words_ == 0 && !cannot_copy_columns &&
        groups_for(groups_, filter.by_tree).size() < groups_.size())
      groups_ = groups_for(groups_, filter.by_tree);
    int columns = 0;
    for (FeatureGroup const& group : groups_) columns += group.used_features;
    if (ranks.size() > 1 && ranks.size() <= columns && !sends_from_device)
      exchange_.emplace(ranks, groups_, binned_.columns());
  }

  void allocate(Exec const& exec, int trees, int leaf_outputs, std::int64_t nodes) override {
    std::int64_t const rows = binned_.bins().rows, listed = trees * (pages() > 1 ? binned_.pages().first_row(1) : rows);
    if (groups_.size() < binned_.groups().size()) sample_.emplace(exec, binned_, groups_);
    std::int64_t const wanted = slots_for(trees * nodes, leaf_outputs);
    histogram_slots_ = int(std::max<std::int64_t>(trees, std::min(histograms_that_fit(leaf_outputs), wanted)));
    pool_ = make_array<std::int64_t>(exec, "kermes::histograms", histogram_slots_ * words_per_histogram(leaf_outputs));
    if (Tuning<Exec>::skips_empty_bins && bins().offsets && leaf_outputs == 1)
      filled_ = make_array<std::uint8_t>(exec, "kermes::filled_bins", histogram_slots_ * histogram_bins());
    list_ = rows_.memory.template array<ListedRow>(exec, "kermes::row_list", std::max<std::int64_t>(listed, 1));
    node_of_row_ = rows_.memory.template array<std::int32_t>(exec, "kermes::node_of_row", trees * rows);
    builder_.emplace(exec, groups_, bins(), listed, leaf_outputs, histogram_slots_, over_rows_.ranks().size() > 1);
    categories_ = {exec, binned_.columns(), parameters_, histogram_slots_, leaf_outputs};
    candidates_ = make_array<char>(exec, "kermes::candidates",
                                   sizeof(Candidate) * histogram_slots_ * candidates_per_node(exec, 1));
    if (over_columns_.ranks().size() > 1)
      marks_ = make_array<std::uint64_t>(exec, "kermes::marks", trees * divide_up<std::int64_t>(rows, 64));
  }

  void find_splits(Exec const& exec, SearchContext const& context) override {
    Level const& level = context.level;
    if (level.depth == 0) {
      subtracts_ = true;
      histogram_slots_used_ = level.count;
      if (sample_) sample_->take(exec, context);
      return search(exec, context, {level.first, level.count, 0, false});
    }
    int const pairs = level.count / 2, spare = histogram_slots_ - histogram_slots_used_;
    if (subtracts_ && std::int64_t(spare) * max_turns_ >= pairs) {
      for (int pair = 0; pair < pairs; pair += spare)
        search(exec, context, {level.first + 2 * pair, std::min(spare, pairs - pair), histogram_slots_used_, true});
      subtracts_ = pairs <= spare;
      histogram_slots_used_ += pairs;
      return;
    }
    subtracts_ = false;
    for (int first = level.first; first < level.end(); first += histogram_slots_)
      search(exec, context, {first, std::min(histogram_slots_, level.end() - first), 0, false});
  }

  void route_rows(Exec const& exec, SearchContext const& context) override {
    binned_.for_each_page(exec, [&](int page, Bins const& loaded) {
      route_page(exec, context, page, loaded, context.level, Listing::none);
    });
  }

 private:
  /// What the histograms are of.
  Bins const& bins() const { return sample_ ? sample_->bins() : binned_.bins(); }
  std::int64_t histogram_bins() const { return groups_.empty() ? 0 : groups_.back().first_bin + groups_.back().bins; }
  std::int64_t words_per_histogram(int leaf_outputs) const {
    return leaf_outputs * histogram_bins() * 2 * features_per_group;
  }
  int strip_features(Exec const& exec, int batch) const {
    return features_per_team(exec, std::int64_t(batch) * bins().group_count, features_per_group);
  }
  int strips(Exec const& exec, int batch) const {
    return bins().group_count * (features_per_group / strip_features(exec, batch));
  }
  int candidates_per_node(Exec const& exec, int batch) const { return strips(exec, batch) + categories_.sorted.count; }

  std::int64_t histograms_in(std::int64_t mib, int leaf_outputs) const {
    constexpr std::int64_t max_histograms = 1 << 20;
    return std::clamp<std::int64_t>((mib << 17) / std::max<std::int64_t>(words_per_histogram(leaf_outputs), 1), 1,
                                    max_histograms);
  }
  std::int64_t histograms_that_fit(int leaf_outputs) const {
    return histograms_in(parameters_.max_histogram_mib, leaf_outputs);
  }

  /// No later level needs the widest one's histograms, so only its parents' must all be there at once.
  std::int64_t slots_for(std::int64_t widest_level, int leaf_outputs) const {
    constexpr std::int64_t turn_mib = 128;
    std::int64_t const parents = divide_up<std::int64_t>(widest_level, 2);
    std::int64_t const turn =
        std::max(histograms_in(turn_mib, leaf_outputs), divide_up<std::int64_t>(parents, max_turns_));
    return std::min(widest_level, parents + turn);
  }

  /// A listed row carries only its first leaf output's packed gradient.
  bool skips_unsampled(Trees const& trees) const { return parameters_.subsample < 1 && trees.leaf_outputs == 1; }

  void search(Exec const& exec, SearchContext const& context, HistogramBatch const& batch) {
    Histograms const histograms{reinterpret_cast<BinSums*>(pool_.data()), histogram_bins(), context.trees.leaf_outputs,
                                histogram_slots_, filled_.data()};
    build(exec, context, histograms, batch);
    sum_over_ranks(exec, histograms, batch);

    Region const region("kermes::search_histograms");
    HistogramSearch const search{context,
                                 bins(),
                                 histograms,
                                 batch,
                                 exchange_ ? exchange_->owned() : ColumnRange{0, INT32_MAX},
                                 reinterpret_cast<Candidate*>(candidates_.data()),
                                 candidates_per_node(exec, batch.count)};
    std::int64_t const teams = std::int64_t(batch.count) * strips(exec, batch.count);
    int const strip = strip_features(exec, batch.count);
    char const* const label = "kermes::scan_histograms";
    if (context.rule.clips())
      for_each_team(exec, label, teams, ScanHistograms<true>{search, strip, builder_->chunk_count()});
    else
      for_each_team(exec, label, teams, ScanHistograms<false>{search, strip, builder_->chunk_count()});
    SortedCategories const& sorted = categories_.sorted;
    for_each_team(exec, "kermes::scan_categories", std::int64_t(batch.nodes()) * sorted.count,
                  ScanCategories{search, sorted});
    for_each_team(exec, "kermes::choose_split", batch.nodes(), ChooseSplit{search, sorted});
  }

  /// The list holds one page. So a single page is listed once for the level, and others anew for each batch.
  void build(Exec const& exec, SearchContext const& context, Histograms const& histograms,
             HistogramBatch const& batch) {
    Level const& level = context.level;
    bool const is_listed = level.depth > 0 || skips_unsampled(context.trees);
    // A rank without a column builds no histogram, and so gives the nodes no room in the list.
    Listing const listing = builder_->is_idle() ? Listing::none
                            : batch.paired      ? Listing::smaller_child
                                                : Listing::all_nodes;
    binned_.for_each_page(exec, [&](int page, Bins const& loaded) {
      if (is_listed && pages() > 1)
        route_page(exec, context, page, loaded, {level.depth, batch.first_node, batch.nodes()}, listing);
      else if (is_listed && batch.first_node == level.first)
        route_page(exec, context, page, loaded, level, listing);
      builder_->add_page(exec, context.trees, page, context.gradient_columns.from_row(binned_.pages().first_row(page)),
                         sample_ ? sample_->bins() : loaded, is_listed ? list_.data() : nullptr, histograms, batch);
    });
  }

  void sum_over_ranks(Exec const& exec, Histograms const& histograms, HistogramBatch const& batch) {
    std::int64_t const words = words_per_histogram(histograms.leaf_outputs);
    std::int64_t* const first = pool_.data() + batch.first_histogram_slot * words;
    if (!exchange_) return over_rows_(exec, Combine::sum, first, batch.count * words);
    over_rows_.through_host(exec, first, batch.count * words, [&](std::int64_t* staged) {
      (*exchange_)(reinterpret_cast<BinSums*>(staged), std::int64_t(batch.count) * histograms.leaf_outputs,
                   histogram_bins());
    });
  }

  void route_page(Exec const& exec, SearchContext const& context, int page, Bins const& loaded, Level nodes,
                  Listing listing) {
    Region const region("kermes::route_rows");
    Trees const& trees = context.trees;
    std::int64_t const first = binned_.pages().first_row(page);
    Routing const routing{routing_blocks(exec, loaded.rows, trees.count),
                          page,
                          trees,
                          nodes,
                          listing,
                          skips_unsampled(trees),
                          context.gradient_columns.rows,
                          context.gradient_columns.packed + first,
                          node_of_row_.data() + first,
                          list_.data()};
    DenseBins const& dense = loaded.for_single_bins();
    if (over_columns_.ranks().size() > 1 && nodes.depth > 0) return route(exec, routing, share_marks(exec, context));
    if (!dense.bytes) return route(exec, routing, ByAnyBins{loaded, trees});
    if (dense.wide_columns > 0 || set_words_ > 0)
      return route(exec, routing, ByDenseBins{dense, trees.sets, std::uint32_t(set_words_)});
    route(exec, routing, ByNarrowBins{dense.bytes, dense.row_stride, dense.byte_stride});
  }

  ByMarks share_marks(Exec const& exec, SearchContext const& context) {
    ByMarks const marks{marks_.data(), divide_up<std::int64_t>(binned_.bins().rows, 64)};
    std::int64_t const words = context.trees.count * marks.words;
    for_each(exec, "kermes::mark_right_rows", words,
             MarkRightRows{{binned_.bins(), context.trees},
                           marks,
                           {rows_.first_feature, rows_.first_feature + rows_.x.raw.columns},
                           context.level.depth > 1 ? node_of_row_.data() : nullptr});
    over_columns_(exec, Combine::sum, reinterpret_cast<std::int64_t*>(marks.marks), words);
    return marks;
  }

  Rows<Exec> const& rows_;
  BinnedMatrix<Exec> binned_;
  Parameters const& parameters_;
  DeviceCombiner<Exec> over_rows_, over_columns_;
  std::vector<FeatureGroup> groups_;  // that histograms have
  int set_words_ = 0, histogram_slots_ = 0, histogram_slots_used_ = 0, max_turns_ = 1;
  bool subtracts_ = true;

  std::optional<ColumnSample<Exec>> sample_;
  std::optional<HistogramBuilder<Exec>> builder_;
  std::optional<HistogramExchange> exchange_;
  CategorySearch<Exec> categories_;
  Array<std::int64_t, Exec> pool_;
  Array<std::uint8_t, Exec> filled_;
  Array<std::int32_t, Exec> node_of_row_;
  Array<ListedRow, Exec> list_;
  Array<std::uint64_t, Exec> marks_;
  Array<char, Exec> candidates_;
};

}  // namespace

template <class Exec>
std::unique_ptr<SplitFinder<Exec>> make_histogram_finder(Exec const& exec, Rows<Exec> const& rows,
                                                         Parameters const& parameters, int margins) {
  return std::make_unique<HistogramFinder<Exec>>(exec, rows, parameters, margins);
}

#define KERMES_INSTANTIATE(Exec)                                                                                       \
  template std::unique_ptr<SplitFinder<Exec>> make_histogram_finder(Exec const&, Rows<Exec> const&, Parameters const&, \
                                                                    int);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
