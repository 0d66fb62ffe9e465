#pragma once

#include <kermes/sample_buffer.hpp>

#include "training/smooth/list_scanner.hpp"

namespace kermes::detail {

/// For each leaf, over all ranks.
struct LeafCounts {
  std::vector<std::int64_t> offers, rows;
  bool were_thinned = false;
};

/// The distinct rows that a closure is learnt from, spread over the ranks. Which rows these are depends on their
/// content alone, and where each lies does not matter. Every call with an Exec is collective.
template <class Exec>
class KeptRows {
 public:
  /// Takes this rank's share of `model.surrogate.rows`.
  KeptRows(Exec const& exec, Communicator ranks, Model const& model, std::int64_t capacity);

  /// Where the rows pass the capacity, those of the most crowded leaves are thinned, by a hash with this seed.
  LeafCounts add(Exec const& exec, Samples<Exec> const& offers, PackedSmooth const& model, std::size_t leaves,
                 std::uint64_t seed);

  /// All ranks' rows, in ascending order.
  std::vector<double> gathered(Exec const& exec) const;

  /// Gives the model's tree its held-out errors on these rows.
  void record_errors(Exec const& exec, SmoothModel& model) const;

  std::int64_t count() const { return all_.counts[0]; }
  RowLists const& all() const { return all_; }
  /// Valid until the next `add`.
  ListScanner<Exec> scanner(Exec const& exec) const { return {exec, ranks_, table_of(values_), keys_.data()}; }

 private:
  SmoothTable table_of(Table<double, Exec> const& values) const { return {values.data(), inputs_, inputs_, outputs_}; }
  Array<std::uint64_t, Exec> hashes_of(Exec const& exec, Table<double, Exec> const& values) const;
  void keep(Exec const& exec, Table<double, Exec> const& values, Array<std::uint64_t, Exec> const& hashes,
            std::vector<std::int32_t> const& rows);

  Communicator ranks_;
  int inputs_, outputs_;
  std::int64_t capacity_;
  std::vector<Scaling> scalings_;
  Table<double, Exec> values_;
  Array<std::uint32_t, Exec> keys_;
  RowLists all_;
};

}  // namespace kermes::detail
