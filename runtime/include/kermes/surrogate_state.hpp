#pragma once

#include <cstdint>
#include <kermes/tolerance.hpp>
#include <vector>

namespace kermes {

/// A Surrogate's work so far, over all ranks and restarts.
struct SurrogateCounts {
  std::int64_t hits = 0;           // calls that gave a value
  std::int64_t fallbacks = 0;      // calls that said no, audits included
  std::int64_t audits = 0;         // solved states that were compared with the model
  std::int64_t failed_audits = 0;  // those that missed a tolerance
  double worst_audit = 0;          // the largest audited error, as a multiple of its tolerance
  bool is_full = false;            // rows or splits have been turned away for lack of memory
};

/// What a Surrogate has yet to act on in one leaf.
struct LeafRecord {
  std::int64_t offers = 0;  // since it was fitted, or lost its trust
  bool has_failed = false;  // an audit, since the last `learn`
};

/// All of a Surrogate but its tree. Only the model of a checkpoint has one.
struct SurrogateState {
  std::vector<Tolerance> tolerances;  // one for each output; empty in other models
  std::int64_t max_bytes = 0;
  double audit_share = 0;
  std::int32_t leaf_degree = 0;
  std::int64_t seed = 0;
  SurrogateCounts counts;
  std::vector<LeafRecord> leaves;
  std::vector<double> rows;    // that are kept: each has its features, then its outputs, after their scalings
  std::vector<double> offers;  // not yet learnt from, in the same form but before the scalings
  std::vector<std::int64_t> offer_ids;
};

}  // namespace kermes
