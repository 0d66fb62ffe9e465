#pragma once

#include "binning/bins.hpp"
#include "training/bin_edges.hpp"
#include "training/bin_pages.hpp"
#include "training/sparse_bins.hpp"

namespace kermes::detail {

/// Owns the bins of this rank's rows. Making one is collective, and gives all ranks that share columns the same cuts.
template <class Exec>
class BinnedMatrix {
 public:
  /// The budget must also hold `coming_bytes` of other row arrays.
  BinnedMatrix(Exec const& exec, Rows<Exec> const& rows, int max_bin, std::int64_t coming_bytes);

  /// Of all rows, but without their bytes if those are paged.
  Bins const& bins() const { return bins_; }
  BinPages<Exec> const& pages() const { return pages_; }
  /// Calls use(page, its bins), page 0 first. The bins last for the work that `use` queues.
  template <class Use>
  void for_each_page(Exec const& exec, Use const& use) const {
    for (int turn = 0; turn < pages_.count(); ++turn) {
      int const page = pages_.page_in_turn(turn);
      use(page, load(exec, page));
    }
  }

  std::vector<Column> const& columns() const { return columns_; }
  std::vector<FeatureGroup> const& groups() const { return groups_; }
  std::vector<std::uint8_t> const& doubles() const { return edges_.doubles; }

 private:
  /// The bins of a histogram, for one leaf output.
  std::int64_t histogram_bins() const { return groups_.empty() ? 0 : groups_.back().first_bin + groups_.back().bins; }
  Bins load(Exec const& exec, int page) const;
  void arrange(Exec const& exec, std::vector<Column> columns);
  void make_dense(Exec const& exec, Rows<Exec> const& rows, std::int64_t coming_bytes);
  template <class SourceFrom>
  void fill_rows(Exec const& exec, std::int64_t first, std::int64_t end, SourceFrom const& source_from);
  void bin_sparse(Exec const& exec, Rows<Exec> const& rows, ColumnSurvey const& survey, std::int64_t coming_bytes);

  BinEdges<Exec> edges_;
  Bins bins_;
  std::vector<Column> columns_;
  std::vector<FeatureGroup> groups_;
  Array<Column, Exec> device_columns_;
  Array<FeatureGroup, Exec> device_groups_;
  SparseBins<Exec> sparse_;
  BinPages<Exec> pages_;
  Array<std::uint8_t, Exec> by_column_;
};

}  // namespace kermes::detail
