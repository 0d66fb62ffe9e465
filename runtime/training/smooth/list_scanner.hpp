#pragma once

#include "collectives/combine.hpp"
#include "smooth/training_rows.hpp"
#include "training/smooth/list_kernels.hpp"

namespace kermes::detail {

/// Launches the kernels over lists of rows. The scans are in list_scans.cpp, and the fits in list_fits.cpp.
template <class Exec>
class ListScanner final : public ListKernels {
 public:
  ListScanner(Exec const& exec, Communicator const& ranks, SmoothTable table, std::uint32_t const* keys)
      : exec_(exec), combiner_(ranks), table_(table), keys_(keys) {}

  RowLists select(RowLists const& from, std::vector<RowFilter> const& filters) override;
  std::vector<Extent> extents(RowLists const& lists) override;
  std::vector<ValueBin> bins(RowLists const& lists, std::vector<BinningJob> const& jobs) override;
  void fit(RowLists const& lists, Basis const& basis, FitRequest const& request) override;
  Probes probe(RowLists const& list, Basis const& basis) override;

 private:
  class Batch;

  static void add_blocks(RowLists const& lists, int list, int job, std::vector<ListBlock>& blocks);
  Array<std::int64_t, Exec> zeros(std::size_t count) const;
  std::vector<std::int64_t> sums_of(Array<std::int64_t, Exec> const& words) const;
  std::vector<double> maxima_of(Array<std::int64_t, Exec> const& words) const;
  std::vector<Extent> extents_of(Array<std::int64_t, Exec> const& pairs) const;

  Exec exec_;
  DeviceCombiner<Exec> combiner_;
  SmoothTable table_;
  std::uint32_t const* keys_;
  Array<std::int64_t, Exec> sums_;  // the two large work arrays are kept from batch to batch
  Array<double, Exec> cholesky_;
};

/// Lists that share the ownership of `rows`.
template <class View>
std::shared_ptr<std::int32_t const> shared_rows(View const& rows) {
  return {std::make_shared<View>(rows), rows.data()};
}

}  // namespace kermes::detail
