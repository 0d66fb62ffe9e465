#pragma once

#include <kermes/communicator.hpp>

#include "tree/histograms.hpp"

namespace kermes::detail {

/// A reduce-scatter of histograms: each rank owns some adjacent columns, and gets the other ranks' sums for those
/// alone. A column's sums travel in as few bytes each as its largest needs.
class HistogramExchange {
 public:
  /// No column may have more bins than the one in its place here.
  HistogramExchange(Communicator ranks, std::vector<FeatureGroup> const& groups, std::vector<Column> const& columns);

  ColumnRange owned() const;

  /// Collective. The histograms lie on the host, one after the other.
  void operator()(BinSums* histograms, std::int64_t count, std::int64_t bins_of_one) const;

 private:
  struct Strip {
    std::int64_t first_bin;
    int bins, column;
  };

  std::string packed(BinSums const* histogram, int owner) const;
  void add(char const* packed, BinSums* histogram) const;

  Communicator ranks_;
  std::vector<std::vector<Strip>> strips_;  // by owner
};

}  // namespace kermes::detail
