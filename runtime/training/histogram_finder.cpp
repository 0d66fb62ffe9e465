#include <algorithm>
#include <array>

#include "backend/sort.hpp"
#include "collectives/combine.hpp"
#include "training/binned_matrix.hpp"
#include "training/split_finder.hpp"
#include "tree/build_histograms.hpp"
#include "tree/choose_split.hpp"

namespace kermes::detail {
namespace {

/// Builds the smaller child's histogram and subtracts for its sibling, while the pool has room for a whole level.
/// From there on it builds every node's, a poolful at a time, so memory is bounded at any depth.
template <class Exec>
class HistogramFinder final : public SplitFinder<Exec> {
 public:
  HistogramFinder(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters)
      : binned_(exec, rows, parameters.max_bin),
        parameters_(parameters),
        over_rows_(rows.targets.ranks),
        over_columns_(rows.given.communicator.over_columns()),
        features_{rows.first_feature, rows.first_feature + rows.x.raw.columns} {
    std::int64_t max_categories = 0;
    for (std::size_t c = 0; c < binned_.columns().size(); ++c) {
      if (!binned_.columns()[c].categorical) continue;
      categorical_.push_back(int(c));
      max_categories = std::max<std::int64_t>(max_categories, binned_.columns()[c].bins + 1);
    }
    set_words_ = int(divide_up<std::int64_t>(combined(over_columns_.ranks(), Combine::max, max_categories), 64));
  }

  std::int64_t trees_that_fit(int leaf_outputs, std::int64_t nodes) const override {
    return histograms_that_fit(leaf_outputs) / nodes;
  }
  std::vector<std::uint8_t> const& doubles() const override { return binned_.doubles(); }
  int set_words() const override { return set_words_; }
  std::int32_t const* node_of_row() const override { return node_of_row_.data(); }

  void allocate(Exec const& exec, int trees, int leaf_outputs, std::int64_t nodes) override {
    std::int64_t const rows = binned_.bins().rows;
    histogram_slots_ = int(std::max<std::int64_t>(trees, std::min(histograms_that_fit(leaf_outputs), trees * nodes)));
    pool_ = make_array<std::int64_t>(exec, "kermes::histograms", histogram_slots_ * words_per_histogram(leaf_outputs));
    node_of_row_ = make_array<std::int32_t>(exec, "kermes::node_of_row", trees * rows);
    list_ = make_array<ListedRow>(exec, "kermes::row_list", std::max<std::int64_t>(trees * rows, 1));
    candidates_ = make_array<char>(exec, "kermes::candidates",
                                   sizeof(Candidate) * histogram_slots_ * candidates_per_node(exec, 1));
    if (over_columns_.ranks().size() > 1)
      marks_ = make_array<std::uint64_t>(exec, "kermes::marks", trees * divide_up<std::int64_t>(rows, 64));

    std::vector<Window> windows;
    for (std::size_t group = 0; group < binned_.groups().size(); ++group)
      for (int bin = 0; bin < binned_.groups()[group].bins; bin += tile_bins) windows.push_back({int(group), bin});
    windows_ = to_device(exec, "kermes::windows", windows);
    bool const sparse = binned_.bins().offsets;
    std::int64_t const passes = leaf_outputs * (sparse ? 1 : std::int64_t(windows.size()));
    chunk_rows_ = rows_per_team(exec, trees * rows * passes / 2, sparse ? 256 : 2048, max_rows_in_tile);
    chunks_ = make_array<Chunk>(exec, "kermes::chunks", trees * rows / chunk_rows_ + histogram_slots_);
    chunk_count_ = to_device(exec, "kermes::chunk_count", std::vector<std::uint32_t>{0});
    if (!categorical_.empty()) allocate_for_categories(exec, leaf_outputs);
  }

  void find_splits(Exec const& exec, SearchContext const& context) override {
    Level const& level = context.level;
    if (level.depth == 0) {
      subtracts_ = true;
      histogram_slots_used_ = level.count;
      search(exec, context, {level.first, level.count, 0, false});
    } else if (subtracts_) {
      search(exec, context, {level.first, level.count / 2, histogram_slots_used_, true});
      histogram_slots_used_ += level.count / 2;
    } else {
      for (int first = level.first; first < level.end(); first += histogram_slots_)
        search(exec, context, {first, std::min(histogram_slots_, level.end() - first), 0, false});
    }
  }

  void route_rows(Exec const& exec, SearchContext const& context, Level children, bool is_last) override {
    subtracts_ &= histogram_slots_used_ + children.count / 2 <= histogram_slots_;
    // A rank without a column builds no histogram, and so has given the nodes no room in the list.
    bool const builds_next = !is_last && windows_.size() > 0;
    Listing const listing = !builds_next ? Listing::none : subtracts_ ? Listing::smaller_child : Listing::both_children;
    // A listed row carries only its first leaf output's packed gradient.
    bool const skips_unsampled = parameters_.subsample < 1 && context.trees.leaf_outputs == 1;
    Routing const routing{routing_blocks(exec, context),   context.trees,       children,    listing, skips_unsampled,
                          context.gradient_columns.packed, node_of_row_.data(), list_.data()};
    Bins const& bins = binned_.bins();
    if (over_columns_.ranks().size() > 1) return route(exec, routing, share_marks(exec, context));
    if (!bins.narrow_slices || set_words_ > 0) return route(exec, routing, ByAnyBins{bins, context.trees});
    route(exec, routing,
          ByNarrowBins{reinterpret_cast<std::uint8_t const*>(bins.narrow_slices),
                       std::size_t(bins.group_count) * features_per_group});
  }

 private:
  std::int64_t words_per_histogram(int leaf_outputs) const {
    return leaf_outputs * binned_.histogram_bins() * 2 * features_per_group;
  }
  int strip_features(Exec const& exec, int batch) const {
    return features_per_team(exec, std::int64_t(batch) * binned_.bins().group_count, features_per_group);
  }
  int strips(Exec const& exec, int batch) const {
    return binned_.bins().group_count * (features_per_group / strip_features(exec, batch));
  }
  int candidates_per_node(Exec const& exec, int batch) const { return strips(exec, batch) + int(categorical_.size()); }

  std::int64_t histograms_that_fit(int leaf_outputs) const {
    constexpr std::int64_t max_histograms = 1 << 20;
    std::int64_t const words = std::int64_t(parameters_.max_histogram_mib) << 17;
    return std::clamp<std::int64_t>(words / std::max<std::int64_t>(words_per_histogram(leaf_outputs), 1), 1,
                                    max_histograms);
  }

  void allocate_for_categories(Exec const& exec, int leaf_outputs) {
    std::vector<std::int64_t> offsets{0};
    for (int histogram_slot = 0; histogram_slot < histogram_slots_; ++histogram_slot)
      for (int const column : categorical_) offsets.push_back(offsets.back() + binned_.columns()[column].bins);
    categories_per_node_ = offsets[categorical_.size()];
    category_columns_ = to_device(exec, "kermes::category_columns", categorical_);
    category_offsets_ = to_device(exec, "kermes::category_offsets", offsets);
    category_keys_ = make_array<std::uint32_t>(exec, "kermes::category_keys", offsets.back());
    category_bins_ = make_array<std::uint32_t>(exec, "kermes::category_bins", offsets.back());
    category_sums_ = make_array<Sums>(exec, "kermes::category_sums", offsets.size() * leaf_outputs);
  }

  void search(Exec const& exec, SearchContext const& context, HistogramBatch const& batch) {
    int const leaf_outputs = context.trees.leaf_outputs;
    Histograms const histograms{reinterpret_cast<BinSums*>(pool_.data()), binned_.histogram_bins(), leaf_outputs,
                                histogram_slots_};
    build(exec, context, histograms, batch);
    over_rows_(exec, Combine::sum, pool_.data() + batch.first_histogram_slot * words_per_histogram(leaf_outputs),
               batch.count * words_per_histogram(leaf_outputs));

    Region const region("kermes::search_histograms");
    HistogramSearch const search{context,
                                 binned_.bins(),
                                 histograms,
                                 batch,
                                 reinterpret_cast<Candidate*>(candidates_.data()),
                                 candidates_per_node(exec, batch.count)};
    std::int64_t const teams = std::int64_t(batch.count) * strips(exec, batch.count);
    int const strip = strip_features(exec, batch.count);
    if (context.rule.clips())
      for_each_team(exec, "kermes::scan_histograms", teams, ScanHistograms<true>{search, strip, chunk_count_.data()});
    else
      for_each_team(exec, "kermes::scan_histograms", teams, ScanHistograms<false>{search, strip, chunk_count_.data()});
    SortedCategories const sorted{int(categorical_.size()), category_columns_.data(), category_offsets_.data(),
                                  category_keys_.data(), category_bins_.data()};
    if (sorted.count > 0) scan_categories(exec, search, sorted);
    for_each_team(exec, "kermes::choose_split", batch.nodes(), ChooseSplit{search, sorted});
  }

  void build(Exec const& exec, SearchContext const& context, Histograms const& histograms,
             HistogramBatch const& batch) {
    Bins const& bins = binned_.bins();
    auto const windows = int(windows_.size());
    if (windows == 0) return;
    Region const region("kermes::build_histograms");
    HistogramWork const work{context.trees,
                             context.gradient_columns,
                             bins,
                             histograms,
                             windows_,
                             windows,
                             context.level.depth > 0 ? list_.data() : nullptr,
                             chunks_,
                             chunk_count_.data()};
    for_each_team(exec, "kermes::plan_histograms", std::int64_t(batch.count) * windows,
                  PlanHistograms{work, batch, std::uint32_t(chunk_rows_)});
    // A device launches teams for the most chunks there can be, rather than wait for their count.
    std::int64_t const chunks = Tuning<Exec>::waits_for_counts
                                    ? context.trees.count * bins.rows / chunk_rows_ + batch.count
                                    : read_value(exec, work.chunk_count);
    std::int64_t const teams = chunks * histograms.leaf_outputs;
    SumGuard const guard{locks_.data()};
    char const* const label = "kermes::build_histograms";
    if (bins.narrow_slices)
      for_each_team(exec, label, teams * windows, BuildDenseHistograms<std::uint8_t>{work, bins.narrow_slices, guard});
    else if (bins.wide_slices)
      for_each_team(exec, label, teams * windows, BuildDenseHistograms<std::uint16_t>{work, bins.wide_slices, guard});
    else
      for_each_team(exec, label, teams, BuildSparseHistograms{work});
  }

  void scan_categories(Exec const& exec, HistogramSearch const& search, SortedCategories const& sorted) {
    std::int64_t const nodes = search.batch.nodes(), categories = nodes * categories_per_node_;
    for_each(exec, "kermes::weigh_categories", categories, WeighCategories{search, sorted});
    sorter_.sort_segments(exec, sorted.keys, sorted.bins, categories, sorted.offsets, nodes * sorted.count);
    for_each(exec, "kermes::scan_categories", nodes * sorted.count,
             ScanCategories{search, sorted, parameters_.max_cat_to_onehot, parameters_.max_cat_threshold,
                            category_sums_.data()});
  }

  ByMarks share_marks(Exec const& exec, SearchContext const& context) {
    ByMarks const marks{marks_.data(), divide_up<std::int64_t>(binned_.bins().rows, 64)};
    std::int64_t const words = context.trees.count * marks.words;
    for_each(exec, "kermes::mark_right_rows", words,
             MarkRightRows{{binned_.bins(), context.trees},
                           marks,
                           features_,
                           context.level.depth > 0 ? node_of_row_.data() : nullptr});
    over_columns_(exec, Combine::sum, reinterpret_cast<std::int64_t*>(marks.marks), words);
    return marks;
  }

  BinnedMatrix<Exec> binned_;
  Parameters parameters_;
  DeviceCombiner<Exec> over_rows_, over_columns_;
  ColumnRange features_;
  int set_words_ = 0, histogram_slots_ = 0, histogram_slots_used_ = 0, chunk_rows_ = 0;
  bool subtracts_ = true;

  Array<std::int64_t, Exec> pool_;
  Array<std::int32_t, Exec> node_of_row_;
  Array<ListedRow, Exec> list_;
  Array<std::uint64_t, Exec> marks_;
  Array<Window, Exec> windows_;
  Array<Chunk, Exec> chunks_;
  Array<std::uint32_t, Exec> chunk_count_;
  Array<char, Exec> candidates_;
  std::array<SumGuard::Lock, SumGuard::lock_count> locks_;

  std::vector<std::int32_t> categorical_;  // columns
  std::int64_t categories_per_node_ = 0;
  Array<std::int32_t, Exec> category_columns_;
  Array<std::int64_t, Exec> category_offsets_;
  Array<std::uint32_t, Exec> category_keys_, category_bins_;
  Array<Sums, Exec> category_sums_;
  Sorter<Exec> sorter_;
};

}  // namespace

template <class Exec>
std::unique_ptr<SplitFinder<Exec>> make_histogram_finder(Exec const& exec, Rows<Exec> const& rows,
                                                         Parameters const& parameters) {
  return std::make_unique<HistogramFinder<Exec>>(exec, rows, parameters);
}

#define KERMES_INSTANTIATE(Exec) \
  template std::unique_ptr<SplitFinder<Exec>> make_histogram_finder(Exec const&, Rows<Exec> const&, Parameters const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
