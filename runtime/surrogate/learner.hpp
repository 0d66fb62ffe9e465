#pragma once

#include <kermes/surrogate.hpp>

#include "prediction/placed_smooth.hpp"
#include "surrogate/kept_rows.hpp"

namespace kermes::detail {

/// How `max_bytes` is shared out.
struct MemoryPlan {
  explicit MemoryPlan(Model const& model);

  std::int64_t slots, offer_bytes, rows, row_bytes, model_bytes;
};

/// What a Surrogate and its copies share.
template <class Exec>
class Learner {
 public:
  /// From a valid checkpoint that all ranks have.
  Learner(Exec const& exec, Model checkpoint, Communicator const& ranks);

  Model const& model() const { return model_; }
  GuardTables const* tables() const { return tables_.data(); }

  void learn(Exec const& exec);
  SurrogateReport report(Exec const& exec);
  Model checkpoint(Exec const& exec);

 private:
  void offer_again(Exec const& exec);
  void collect_counts(Exec const& exec);
  void regrow_leaves(Exec const& exec, std::vector<bool> const& is_due, Model& model) const;
  void adopt(Exec const& exec, Model model);

  Communicator ranks_;
  Model model_;  // its state has no rows or offers
  MemoryPlan plan_;
  Basis basis_;
  KeptRows<Exec> rows_;
  SampleBuffer<Exec> offers_;
  PlacedSmooth<Exec> placed_;
  Array<Tolerance, Exec> tolerances_;
  Array<Tally, Exec> tallies_;
  Array<std::uint64_t, Exec> failures_;
  Array<GuardTables, Exec> tables_;  // one, which never moves
};

}  // namespace kermes::detail
