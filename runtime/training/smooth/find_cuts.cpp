#include <algorithm>
#include <cmath>
#include <numeric>

#include "training/smooth/growth.hpp"

// A cut is chosen by the error that remains once both of its sides are fitted, on a sample of the node's rows.
namespace kermes::detail {
namespace {

constexpr std::size_t inputs_tried = 4;  // below the root

struct Candidate {
  int list;
  Cut cut;
};

std::vector<int> promising_inputs(GrownNode const& node) {
  std::vector<int> inputs;
  for (int input = 0; input < int(node.fit.box.size()); ++input)
    if (node.fit.box[input].high - node.fit.box[input].low > 0x1p-700) inputs.push_back(input);
  std::stable_sort(inputs.begin(), inputs.end(), [&](int a, int b) { return node.promises[a] > node.promises[b]; });
  if (!node.is_root && inputs.size() > inputs_tried) inputs.resize(inputs_tried);
  std::sort(inputs.begin(), inputs.end());
  return inputs;
}

/// The rows on one side of a cut, and at least how many values they have.
struct Side {
  std::int64_t rows = 0, values = 0;

  void add(ValueBin const& bin) {
    rows += bin.rows;
    values += bin.values.low == bin.values.high ? 1 : bin.rows;
  }

  /// Leaving out one row of a grid leaves its line, so held-out errors would not show that lines are too few.
  bool can_be_fitted(Basis const& basis, int input) const {
    if (input >= basis.axes()) return true;
    int const terms = basis.grade_ends()[basis.grades_for(rows) - 1];
    int const fewest = basis.grade_ends()[std::min<std::size_t>(1, basis.grade_ends().size() - 1)];
    return rows >= Basis::rows_for(fewest) && values > basis.max_power(terms, input);
  }
};

/// The cuts nearest to `count` evenly spaced quantiles of one input.
std::vector<Cut> cuts_of(ValueBin const* all_bins, int input, int count, Basis const& basis) {
  auto const has_rows = [](ValueBin const& bin) { return bin.rows > 0; };
  std::vector<ValueBin> bins;
  std::copy_if(all_bins, all_bins + value_bins, std::back_inserter(bins), has_rows);
  Side whole;
  for (ValueBin const& bin : bins) whole.add(bin);
  auto const cut_before = [&](std::size_t at, bool is_forced) {
    double const low = bins[at - 1].values.high, high = bins[at].values.low, middle = low / 2 + high / 2;
    return Cut{input, middle > low ? middle : high, high - low, is_forced};
  };

  std::vector<Cut> cuts;
  for (int quantile = 1; quantile <= count; ++quantile) {
    // Where the rows lie about evenly, equal widths serve polynomials better than equal counts.
    std::size_t const even = std::count_if(all_bins, all_bins + value_bins * quantile / (count + 1), has_rows);
    auto const miss = [&](Side const& side, std::size_t at) {
      double const share = double(side.rows) / double(whole.rows);
      return std::abs(share - quantile / (count + 1.0)) - (at == even ? 0.08 : 0);
    };
    std::size_t best = 0;
    Side left, best_left;
    for (std::size_t at = 1; at < bins.size(); ++at) {
      left.add(bins[at - 1]);
      if ((best == 0 || miss(left, at) < miss(best_left, best)) && left.can_be_fitted(basis, input) &&
          Side{whole.rows - left.rows, whole.values - left.values}.can_be_fitted(basis, input))
        std::tie(best, best_left) = std::pair(at, left);
    }
    if (best == 0) break;
    Cut const cut = cut_before(best, false);
    if (cuts.empty() || cuts.back().threshold != cut.threshold) cuts.push_back(cut);
  }
  auto const fullest = std::max_element(bins.begin(), bins.end(), [](auto& a, auto& b) { return a.rows < b.rows; });
  if (cuts.empty() && bins.size() > 1 && 4 * fullest->rows > 3 * whole.rows &&
      fullest->values.low < fullest->values.high)
    cuts.push_back(cut_before(std::min<std::size_t>(fullest - bins.begin() + 1, bins.size() - 1), true));
  return cuts;
}

int top_terms(Basis const& basis, std::int64_t rows) { return basis.grade_ends()[basis.grades_for(rows) - 1]; }

/// Small fits are cheap enough to try the quartiles too.
int cuts_per_input(Basis const& basis, std::int64_t rows) { return top_terms(basis, rows / 2) <= 48 ? 3 : 1; }

std::vector<Candidate> candidates_of(Growth const& growth, RowLists const& lists,
                                     std::vector<GrownNode*> const& nodes) {
  std::vector<BinningJob> jobs;
  for (int list = 0; list < lists.size(); ++list)
    for (int const input : nodes[list] ? promising_inputs(*nodes[list]) : std::vector<int>()) {
      Extent const& extent = nodes[list]->fit.box[input];
      jobs.push_back({list, input, extent.low, value_bins / (extent.high - extent.low)});
      nodes[list]->promises[input] = nodes[list]->fit.loss.log_variance() - 8;  // unless a cut is found
    }
  std::vector<ValueBin> const bins = growth.kernels.bins(lists, jobs);
  std::vector<Candidate> candidates;
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    int const list = jobs[at].list, count = cuts_per_input(growth.basis, lists.counts[list]);
    for (Cut const& cut : cuts_of(&bins[at * value_bins], jobs[at].column, count, growth.basis))
      candidates.push_back({list, cut});
  }
  return candidates;
}

}  // namespace

void find_cuts(Growth const& growth, RowLists const& lists, std::vector<GrownNode*> const& nodes) {
  std::vector<Candidate> const candidates = candidates_of(growth, lists, nodes);
  std::vector<RowFilter> samples, sides;
  for (auto const& [list, cut] : candidates) {
    std::int64_t const rows = lists.counts[list];
    if (samples.empty() || samples.back().list != list) {
      int const parts = cuts_per_input(growth.basis, rows) + 1;
      samples.push_back(sample_of(lists, list, std::max(4 * parts * top_terms(growth.basis, rows), 256)));
    }
    RowFilter left{int(samples.size()) - 1, cut.input}, right = left;
    left.high = right.low = cut.threshold;
    sides.insert(sides.end(), {left, right});
  }
  RowLists const sampled = growth.kernels.select(growth.kernels.select(lists, samples), sides);
  std::vector<Fit> const fits = growth.judge.fit(growth.kernels, sampled, growth.basis, Scrutiny::candidate);

  std::vector<double> best(lists.size());
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    auto const& [list, cut] = candidates[at];
    GrownNode& node = *nodes[list];
    HeldOutLoss loss = fits[2 * at].loss;
    loss += fits[2 * at + 1].loss;
    if (loss.rows == 0) continue;
    double const score = loss.log_variance() + loss.log_squares();  // the first favours a clean side beside a kink
    double const before = node.fit.loss.log_variance(), gain = std::clamp(before - loss.log_variance(), 0.03, 1.0);
    node.promises[cut.input] = std::max(node.promises[cut.input], before + rough_log2(gain));
    if (node.cut.is_forced || (node.cut.input >= 0 && !cut.is_forced && score >= best[list])) continue;
    node.cut = cut;
    best[list] = score;
  }
}

}  // namespace kermes::detail
