#pragma once

#include <array>

#include "backend/mirror.hpp"
#include "tree/build_histograms.hpp"
#include "tree/build_sparse_histograms.hpp"

namespace kermes::detail {

/// Cuts the work of building histograms into windows and chunks, and launches it.
template <class Exec>
class HistogramBuilder {
 public:
  /// `rows` are those of one page in all trees that grow together.
  HistogramBuilder(Exec const& exec, std::vector<FeatureGroup> const& groups, Bins const& bins, std::int64_t rows,
                   int leaf_outputs, int histogram_slots, bool other_ranks_add)
      : other_ranks_add_(other_ranks_add) {
    std::vector<Window> windows;
    for (int group = 0; group < int(groups.size()); ++group) {
      int const all_bins = groups[group].bins;
      int features =
          std::uint32_t(group * features_per_group) < bins.by_row.wide_columns ? max_wide_features : tile_features;
      while (features > 1 && features * all_bins > tile_cells) features /= 2;
      for (int feature = 0; feature < groups[group].used_features; feature += features)
        for (int bin = 0; bin < all_bins; bin += tile_cells)
          windows.push_back({group, feature, features, bin, std::min(all_bins - bin, int(tile_cells))});
    }
    for (Window const& window : windows) {
      if (kinds_.empty() || kinds_.back().features != window.features) kinds_.push_back({window.features, 0});
      ++kinds_.back().windows;
    }
    windows_ = to_device(exec, "kermes::windows", windows);
    std::int64_t const passes = leaf_outputs * (bins.offsets ? bins.bands : std::int64_t(windows.size()));
    chunk_rows_ = rows_per_team(exec, rows * passes / 2, bins.offsets ? 256 : 2048, max_rows_in_tile);
    if (bins.offsets && bands_suffice(exec, bins.bands)) chunk_rows_ = INT32_MAX;
    chunks_ = make_array<Chunk>(exec, "kermes::chunks", rows / chunk_rows_ + histogram_slots);
    chunk_count_ = to_device(exec, "kermes::chunk_count", std::vector<std::uint32_t>{0});
  }

  bool is_idle() const { return kinds_.empty(); }
  /// The search clears it for the next batch, which spares a launch.
  std::uint32_t* chunk_count() const { return chunk_count_.data(); }

  /// Queues the sums of one page's rows. Those of the first page start the histograms.
  void add_page(Exec const& exec, Trees const& trees, int page, GradientColumns const& gradient_columns,
                Bins const& bins, ListedRow const* list, Histograms const& histograms, HistogramBatch const& batch) {
    if (is_idle()) return;
    Region const region("kermes::build_histograms");
    HistogramWork work{trees, page,    gradient_columns,   bins, histograms, windows_.data(), int(windows_.size()),
                       list,  chunks_, chunk_count_.data()};
    if (page > 0) fill(exec, chunk_count_, 0);
    for_each_team(exec, "kermes::plan_histograms", std::int64_t(batch.count) * work.window_count,
                  PlanHistograms{work, batch, std::uint32_t(chunk_rows_), other_ranks_add_});
    // A device launches teams for the most chunks there can be, rather than wait for their count.
    std::int64_t const chunks = Tuning<Exec>::waits_for_counts ? trees.count * bins.rows / chunk_rows_ + batch.count
                                                               : read_value(exec, work.chunk_count);
    std::int64_t const teams = chunks * histograms.leaf_outputs;
    char const* const label = "kermes::build_histograms";
    if (bins.offsets) return for_each_team(exec, label, teams * bins.bands, BuildSparseHistograms{work});
    SumGuard const guard{locks_.data()};
    for (Kind const kind : kinds_) {
      work.window_count = kind.windows;
      auto const launch = [&](auto const& kernel) { for_each_team(exec, label, teams * kind.windows, kernel); };
      if (kind.features == tile_features) launch(BuildDenseHistograms<tile_features>{work, guard});
      if (kind.features == 4) launch(BuildDenseHistograms<4>{work, guard});
      if (kind.features == 2) launch(BuildDenseHistograms<2>{work, guard});
      if (kind.features == 1) launch(BuildDenseHistograms<1>{work, guard});
      work.windows += kind.windows;
    }
  }

 private:
  /// Adjacent windows of one width.
  struct Kind {
    int features, windows;
  };

  bool other_ranks_add_;
  std::vector<Kind> kinds_;
  int chunk_rows_ = 0;
  Array<Window, Exec> windows_;
  Array<Chunk, Exec> chunks_;
  Array<std::uint32_t, Exec> chunk_count_;
  std::array<SumGuard::Lock, SumGuard::lock_count> locks_;
};

}  // namespace kermes::detail
