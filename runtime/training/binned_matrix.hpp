#pragma once

#include "binning/bins.hpp"
#include "training/bin_edges.hpp"

namespace kermes::detail {

/// Owns the bins of this rank's rows. Making one is collective, and gives all ranks that share columns the same cuts.
template <class Exec>
class BinnedMatrix {
 public:
  BinnedMatrix(Exec const& exec, Rows<Exec> const& rows, int max_bin);

  Bins const& bins() const { return bins_; }
  std::vector<Column> const& columns() const { return columns_; }
  std::vector<FeatureGroup> const& groups() const { return groups_; }
  std::vector<std::uint8_t> const& doubles() const { return edges_.doubles; }
  /// The bins of a histogram, for one leaf output.
  std::int64_t histogram_bins() const { return groups_.empty() ? 0 : groups_.back().first_bin + groups_.back().bins; }

 private:
  void arrange(Exec const& exec, std::vector<Column> columns);
  void bin_sparse(Exec const& exec, Rows<Exec> const& rows);
  template <class Source>
  void fill_slices(Exec const& exec, Source const& source);

  BinEdges<Exec> edges_;
  Bins bins_;
  bool is_narrow_ = true;
  std::vector<Column> columns_;
  std::vector<FeatureGroup> groups_;
  Array<Column, Exec> device_columns_;
  Array<FeatureGroup, Exec> device_groups_;
  Array<std::uint32_t, Exec> entry_columns_, entry_bins_;
  Array<std::int64_t, Exec> offsets_;
  Array<char, Exec> slices_;
};

}  // namespace kermes::detail
