#pragma once

#include "binning/fill_bins.hpp"
#include "training/binned_matrix.hpp"
#include "tree/draw_features.hpp"

namespace kermes::detail {

/// The first groups, with as many of their places as `features` columns take.
inline std::vector<FeatureGroup> groups_for(std::vector<FeatureGroup> const& all, std::int64_t features) {
  std::vector<FeatureGroup> groups;
  for (std::size_t group = 0; group < all.size() && features > 0; features -= groups.back().used_features) {
    groups.push_back(all[group++]);
    groups.back().used_features = std::int16_t(std::min<std::int64_t>(groups.back().used_features, features));
  }
  return groups;
}

/// A copy of just the columns that `colsample_bytree` leaves a tree, so that its histograms skip the others.
template <class Exec>
class ColumnSample {
 public:
  ColumnSample(Exec const& exec, BinnedMatrix<Exec> const& binned, std::vector<FeatureGroup> const& groups)
      : whole_(binned.bins()), bins_(whole_), groups_(to_device(exec, "kermes::groups", groups)) {
    auto const places = std::uint32_t(groups.size() * features_per_group);
    for (Column const& column : binned.columns()) wide_features_ += column.is_wide;
    columns_ = make_array<Column>(exec, "kermes::columns", places);
    bins_.by_row.wide_columns = std::min(whole_.by_row.wide_columns, places);
    bins_.by_row.row_stride = places + bins_.by_row.wide_columns;
    bytes_ = make_array<std::uint8_t>(exec, "kermes::sampled_bins", bins_.rows * bins_.by_row.row_stride + 16);
    bins_.by_row.bytes = bytes_.data();
    bins_.by_column = {};
    bins_.group_count = int(groups.size());
    bins_.groups = groups_.data();
    bins_.columns = columns_.data();
  }

  Bins const& bins() const { return bins_; }

  /// Queues the copy for the context's one tree.
  void take(Exec const& exec, SearchContext const& context) const {
    for_each_team(exec, "kermes::sample_columns", 1,
                  SampleColumns{context, whole_, wide_features_, int(columns_.size()), columns_.data()});
    fill_bins(exec, "kermes::copy_sampled_columns", bins_, BinsOfColumns{whole_.for_single_bins(), bins_.columns});
  }

 private:
  Bins whole_, bins_;
  int wide_features_ = 0;
  Array<FeatureGroup, Exec> groups_;
  Array<Column, Exec> columns_;
  Array<std::uint8_t, Exec> bytes_;
};

}  // namespace kermes::detail
