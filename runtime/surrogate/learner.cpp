#include "surrogate/learner.hpp"

#include <algorithm>

#include "surrogate/closure_model.hpp"
#include "surrogate/keep_rows.hpp"
#include "training/smooth/regrow.hpp"

namespace kermes::detail {
namespace {

constexpr std::int64_t counter_bytes = Tally::lines * sizeof(Tally);

/// The host's copy takes about as much as the kernels'.
std::int64_t bytes_of(SmoothModel const& model) {
  std::int64_t bytes = 0;
  SmoothPacker(model, 0, int(model.trees.size())).placed([&](auto const& array) {
    bytes += std::int64_t(array.size() * sizeof array[0]);
    return array.data();
  });
  return 2 * bytes;
}

/// All states of such a leaf then fall back, until enough of them have been offered to fit it again.
void distrust_failed_leaves(Model& model) {
  for (std::size_t leaf = 0; leaf < model.surrogate.leaves.size(); ++leaf) {
    if (!model.surrogate.leaves[leaf].has_failed) continue;
    model.surrogate.leaves[leaf] = {};
    for (SmoothTree& tree : model.smooth.trees) tree.leaves[leaf].errors.assign(model.margins(), HUGE_VAL);
  }
}

}  // namespace

MemoryPlan::MemoryPlan(Model const& model) {
  int const columns = int(model.features.size()) + model.margins();
  std::int64_t const slot_bytes = 16 * columns + 24, bytes = model.surrogate.max_bytes;
  slots = std::min<std::int64_t>(bytes / 8 / slot_bytes, 1 << 16);  // each `learn` passes over all
  offer_bytes = slots * slot_bytes + counter_bytes;
  row_bytes = 8 * (columns + 3);
  rows = std::min<std::int64_t>((bytes - offer_bytes) / 2 / row_bytes, 1 << 30);
  model_bytes = bytes - offer_bytes - rows * row_bytes;
}

template <class Exec>
Learner<Exec>::Learner(Exec const& exec, Model checkpoint, Communicator const& ranks)
    : ranks_(ranks),
      model_(std::move(checkpoint)),
      plan_(model_),
      basis_(whole_degrees(int(model_.features.size()), model_.surrogate.leaf_degree)),
      rows_(exec, ranks, model_, plan_.rows),
      offers_(exec, plan_.slots, int(model_.features.size()), model_.margins(), ranks, model_.surrogate.seed),
      tolerances_(to_device(exec, "kermes::tolerances", model_.surrogate.tolerances)),
      tallies_(to_device(exec, "kermes::tallies", std::vector<Tally>(Tally::lines))),
      tables_(make_array<GuardTables>(exec, "kermes::guard", 1)) {
  for (SmoothTree const& tree : model_.smooth.trees) {
    std::vector<SmoothTerm> const& terms = basis_.terms();
    auto const same = [](SmoothTerm a, SmoothTerm b) { return a.parent == b.parent && a.input == b.input; };
    if (tree.terms.size() > terms.size() || !std::equal(tree.terms.begin(), tree.terms.end(), terms.begin(), same))
      fail("the checkpoint's tree does not have the terms of its leaf_degree");
  }
  offer_again(exec);
  SurrogateState& state = model_.surrogate;
  state.rows = std::vector<double>();
  state.offers = std::vector<double>();
  state.offer_ids = std::vector<std::int64_t>();
  adopt(exec, model_);
}

/// A buffer's content depends on the ids alone, so this restores it.
template <class Exec>
void Learner<Exec>::offer_again(Exec const& exec) {
  auto const ids = to_device(exec, "kermes::sample_ids", model_.surrogate.offer_ids);
  auto const rows = to_device(exec, "kermes::sample_rows", model_.surrogate.offers);
  SampleSlots const slots = Access::slots(offers_);
  for_each(exec, "kermes::offer_again", std::int64_t(ids.size()), OfferAgain{slots, ids, rows});
  wait_for(exec);
}

template <class Exec>
void Learner<Exec>::adopt(Exec const& exec, Model model) {
  SurrogateState const& state = model.surrogate;
  ranks_.together([&] {
    // Nothing changes until the new model is whole.
    PlacedSmooth<Exec> placed(exec, SmoothPacker(model, 0, model.rounds()));
    auto const failures = to_device(exec, "kermes::audit_failures", std::vector<std::uint64_t>(state.leaves.size()));
    GuardTables const tables{placed.packed(),
                             tolerances_.data(),
                             Access::slots(offers_),
                             Random(state.seed, 0, Purpose::audits).bits(0),
                             std::uint64_t(state.audit_share * 0x1p32),
                             tallies_.data(),
                             failures.data()};
    copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, tables_.data(), &tables, 1);
    wait_for(exec);
    placed_ = std::move(placed);
    failures_ = failures;
    model_ = std::move(model);
  });
}

/// Moves the kernels' counts of all ranks into the state.
template <class Exec>
void Learner<Exec>::collect_counts(Exec const& exec) {
  SurrogateCounts& counts = model_.surrogate.counts;
  std::vector<std::uint64_t> const failures = to_host(exec, failures_);
  std::vector<std::int64_t> sums(4), maxima(failures.begin(), failures.end());
  maxima.push_back(bits_as<std::int64_t>(counts.worst_audit));
  for (Tally const& tally : to_host(exec, tallies_)) {
    std::uint64_t const parts[] = {tally.hits, tally.fallbacks, tally.audits, tally.failed_audits};
    for (int at = 0; at < 4; ++at) sums[at] += std::int64_t(parts[at]);
    maxima.back() = std::max(maxima.back(), std::int64_t(tally.worst_audit));
  }
  fill(exec, tallies_, Tally{});
  wait_for(exec);
  combine(ranks_, Combine::sum, sums.data(), sums.size());
  combine(ranks_, Combine::max, maxima.data(), maxima.size());
  counts.hits += sums[0];
  counts.fallbacks += sums[1];
  counts.audits += sums[2];
  counts.failed_audits += sums[3];
  counts.worst_audit = bits_as<double>(maxima.back());
  for (std::size_t leaf = 0; leaf < failures.size(); ++leaf)
    model_.surrogate.leaves[leaf].has_failed |= maxima[leaf] > 0;
}

template <class Exec>
void Learner<Exec>::regrow_leaves(Exec const& exec, std::vector<bool> const& is_due, Model& model) const {
  Region const region("kermes::regrow_leaves");
  SurrogateState& state = model.surrogate;
  ListScanner<Exec> scanner = rows_.scanner(exec);
  std::vector<Extent> const extents = scanner.extents(rows_.all());
  SmoothModel next = model.smooth;
  widen_ranges(next, extents);
  Judge const judge = judge_of(model.outputs, state.tolerances, extents);
  Regrowth const regrowth({scanner, judge, basis_}, rows_.all(), next, is_due, Siblings::merge);

  for (int splits = regrowth.splits();; splits /= 2) {
    RegrownTree regrown = regrowth.tree(splits);
    next.trees = {std::move(regrown.tree)};
    if (bytes_of(next) <= plan_.model_bytes) {
      std::vector<LeafRecord> records;
      for (int const old : regrown.old_leaves) records.push_back(old < 0 ? LeafRecord() : state.leaves[old]);
      state.leaves = std::move(records);
      model.smooth = std::move(next);
      model.round_ends = {0};
      return;
    }
    state.counts.is_full = true;
    if (splits == 0) return;
  }
}

template <class Exec>
void Learner<Exec>::learn(Exec const& exec) {
  Region const region("kermes::learn");
  SurrogateState& state = model_.surrogate;
  collect_counts(exec);
  Samples<Exec> const offers = offers_.samples(exec);
  std::vector<bool> is_due(state.leaves.size());
  if (combined(ranks_, Combine::sum, std::int64_t(offers.ids.size())) > 0) {
    LeafCounts const counts =
        rows_.add(exec, offers, placed_.packed(), state.leaves.size(), mix(state.seed) + state.counts.fallbacks);
    offers_.clear(exec);
    wait_for(exec);
    state.counts.is_full |= counts.were_thinned;
    for (std::size_t leaf = 0; leaf < is_due.size(); ++leaf) {
      LeafRecord& record = state.leaves[leaf];
      record.offers += counts.offers[leaf];
      // Waiting for a share of the leaf's rows keeps the work for each offer constant.
      is_due[leaf] = !record.has_failed && counts.rows[leaf] > 0 &&
                     record.offers >= std::max<std::int64_t>(counts.rows[leaf] / 8, 8);
      if (is_due[leaf]) record.offers = 0;
    }
  }
  bool const is_any_due = std::count(is_due.begin(), is_due.end(), true) > 0;
  if (!is_any_due && std::none_of(state.leaves.begin(), state.leaves.end(), [](auto& leaf) { return leaf.has_failed; }))
    return;
  Model next = model_;
  distrust_failed_leaves(next);
  if (is_any_due) regrow_leaves(exec, is_due, next);
  adopt(exec, std::move(next));
}

template <class Exec>
SurrogateReport Learner<Exec>::report(Exec const& exec) {
  collect_counts(exec);
  SurrogateReport report{model_.surrogate.counts};
  report.rows = rows_.count();
  report.leaves = model_.smooth.trees.empty() ? 0 : std::int64_t(model_.smooth.trees[0].leaves.size());
  report.bytes = plan_.offer_bytes + report.rows * plan_.row_bytes + bytes_of(model_.smooth);
  return report;
}

template <class Exec>
Model Learner<Exec>::checkpoint(Exec const& exec) {
  Region const region("kermes::checkpoint");
  collect_counts(exec);
  Model model = model_;
  SurrogateState& state = model.surrogate;
  state.rows = rows_.gathered(exec);
  Samples<Exec> const offers = offers_.samples(exec);
  state.offer_ids = gathered_items(ranks_, to_host(exec, offers.ids));
  auto const x = gathered_items(ranks_, to_host(exec, offers.x)), y = gathered_items(ranks_, to_host(exec, offers.y));
  std::size_t const features = model.features.size(), outputs = model.outputs.size();
  for (std::size_t row = 0; row < state.offer_ids.size(); ++row) {
    state.offers.insert(state.offers.end(), &x[row * features], &x[row * features] + features);
    state.offers.insert(state.offers.end(), &y[row * outputs], &y[row * outputs] + outputs);
  }
  rows_.record_errors(exec, model.smooth);
  return model;
}

#define KERMES_INSTANTIATE(Exec) template class Learner<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
