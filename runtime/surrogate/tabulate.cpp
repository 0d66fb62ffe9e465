#include <algorithm>
#include <kermes/detail/numerics/random.hpp>
#include <kermes/forest.hpp>
#include <kermes/tabulate.hpp>

#include "backend/launch.hpp"
#include "collectives/combine.hpp"
#include "smooth/read_rows.hpp"
#include "surrogate/closure_model.hpp"
#include "surrogate/kept_rows.hpp"
#include "surrogate/patches.hpp"
#include "training/smooth/regrow.hpp"

// Each pass calls the function in the leaves whose bound misses the tolerance, and grows those anew. Splits are never
// undone, so the points of a leaf lie evenly in it. Once no bound misses, fresh points all over the box put that to the
// test. Every rank holds all points and decides alike.
namespace kermes {
namespace detail {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

constexpr double unbounded = 0x1p20;
/// Points are drawn this far beyond a cell, so that some land on the faces of the box.
constexpr double margin = 0.02;

template <class Exec>
class Tabulator {
 public:
  Tabulator(Exec const& exec, BatchFunction const& function, Model blank, ScaledBox box,
            std::vector<Tolerance> const& tolerances, TabulateOptions const& options)
      : exec_(exec),
        function_(function),
        options_(options),
        ranks_(options.communicator),
        tolerances_(tolerances),
        box_(std::move(box)),
        features_(blank.features.size()),
        outputs_(tolerances.size()),
        random_(options.seed, 0, Purpose::tabulate),
        kept_(exec, ranks_, blank, INT64_MAX),
        unblended_(blank.smooth) {
    result_.model = std::move(blank);
  }

  Tabulation run() {
    call(spread(std::max<std::int64_t>(std::min<std::int64_t>(128 * features_, calls_left() / 4), 1)));
    for (;;) {
      refine();
      std::vector<Patch> const shortfalls = find_shortfalls();
      result_.unmet.clear();
      result_.unmet_share = 0;
      for (Patch const& patch : shortfalls) {
        result_.unmet.push_back(box_.unscaled(patch.cell));
        result_.unmet_share += box_.share_of(patch.cell);
      }
      std::vector<double> const points = points_for(shortfalls);
      if (!points.empty()) {
        call(points);
      } else if (calls_left() == 0 || passes_test()) {
        kept_.record_errors(exec_, result_.model.smooth);
        return std::move(result_);
      }
    }
  }

 private:
  std::int64_t calls_left() const { return options_.max_calls - result_.calls; }
  std::int64_t rows() const { return std::int64_t(y_.size() / outputs_); }
  SmoothTree const& tree() const { return result_.model.smooth.trees[0]; }

  std::vector<double> spread(std::int64_t count) {
    std::vector<double> points;
    while (count-- > 0) box_.add_point(box_.whole(), margin, random_.bits(draws_++), points);
    return points;
  }

  void call(std::vector<double> const& points) {
    Region const region("kermes::call_function");
    auto const count = std::int64_t(points.size() / features_);
    std::int64_t const first = count * ranks_.rank() / ranks_.size(), end = count * (ranks_.rank() + 1) / ranks_.size();
    std::vector<double> values((end - first) * outputs_, double(not_a_number()));
    ranks_.together([&] {
      if (end > first) function_(end - first, &points[first * features_], values.data());
    });
    values = gathered_items(ranks_, values);
    result_.calls += count;
    for (std::int64_t row = 0; row < count; ++row) {
      double const *const x = &points[row * features_], *const y = &values[row * outputs_];
      bool has_values = true;
      for (std::size_t k = 0; k < outputs_; ++k) {
        Flaw const flaw = flaw_of({0, false, result_.model.outputs[k].scaling}, y[k], true);
        if (flaw == Flaw::no_log) fail("the function gave ", y[k], " for output ", k, ", which has no log; use asinh");
        has_values = has_values && flaw == Flaw::none;
      }
      (has_values ? x_ : undefined_).insert((has_values ? x_ : undefined_).end(), x, x + features_);
      if (has_values) y_.insert(y_.end(), y, y + outputs_);
    }
  }

  /// Takes in the new rows, grows the due leaves anew, and blends the tree.
  void refine() {
    if (rows() == 0) fail("the function gave no finite values at its first ", result_.calls, " points in the box");
    std::int64_t const fresh = rows() - kept_count_, first = kept_count_ + fresh * ranks_.rank() / ranks_.size();
    std::int64_t const count = kept_count_ + fresh * (ranks_.rank() + 1) / ranks_.size() - first;
    auto const placed = [&](std::vector<double> const& numbers, std::size_t width) {
      auto const table = make_table<double>(exec_, "kermes::sample_rows", count, width);
      copy<typename Exec::memory_space, Kokkos::HostSpace>(exec_, table.data(), numbers.data() + first * width,
                                                           table.size());
      return table;
    };
    kept_.add(exec_, {placed(x_, features_), placed(y_, outputs_), {}, ranks_}, {}, 1, 0);
    kept_count_ = rows();

    ListScanner<Exec> scanner = kept_.scanner(exec_);
    std::vector<Extent> const extents = scanner.extents(kept_.all());
    widen_ranges(unblended_, extents);
    if (!basis_) basis_ = choose_terms(scanner, kept_.all(), int(features_), max_leaf_degree);
    Judge const judge = judge_of(result_.model.outputs, tolerances_, extents);
    Growth const growth{scanner, judge, *basis_};
    if (std::count(is_due_.begin(), is_due_.end(), true) > 0)
      unblended_.trees = {Regrowth(growth, kept_.all(), unblended_, is_due_, Siblings::stay_apart).tree(-1).tree};
    result_.model.smooth = unblended_;
    result_.model.smooth.trees = {blended(growth, kept_.all(), unblended_)};
    result_.model.round_ends = {0};
    forest_ = Forest<Host>(Host(), result_.model);
    is_due_.assign(tree().leaves.size(), false);
  }

  /// Over the outputs, the largest multiple of the tolerance by which the model misses `truth`, or without it may miss.
  double ratio_at(double const* point, double const* truth = nullptr) const {
    double values[max_smooth_outputs], bounds[max_smooth_outputs], ratio = 0;
    forest_.predictor().with_error(point, values, bounds);
    for (std::size_t k = 0; k < outputs_; ++k) {
      Tolerance const& tolerance = tolerances_[k];
      double const error = truth ? magnitude(values[k] - truth[k]) : bounds[k];
      ratio = max(ratio, min(quiet_quotient(error, max(tolerance.at(values[k]), 0x1p-1022)), unbounded));
      if (values[k] < tolerance.min || values[k] > tolerance.max) ratio = max(ratio, 2.0);
    }
    return ratio;
  }

  void judge(Patch& patch, Random const& random) const {
    constexpr int probes = 32;
    if (!patch.undefined.empty()) {
      patch.ratio = unbounded;
      patch.urgency = is_on_border(patch, box_) ? box_.share_of(patch.cell) / double(patch.points()) : 0;
      return;
    }
    std::vector<double> points;
    double squares = 0;
    for (int probe = 0; probe < probes; ++probe) {
      box_.add_point(patch.cell, 0, random.bits(probe), points);
      double const ratio = ratio_at(&points[probe * features_]);
      patch.ratio = max(patch.ratio, ratio);
      squares += ratio * ratio / probes;
    }
    for (double const* x : patch.defined)
      patch.ratio = max(patch.ratio, ratio_at(x, &y_[(x - x_.data()) / features_ * outputs_]));
    patch.urgency = max(squares, 1.0) * box_.share_of(patch.cell) / double(patch.points() + 1);
  }

  /// The patches that may miss the tolerance, the worst first.
  std::vector<Patch> find_shortfalls() const {
    Region const region("kermes::find_shortfalls");
    std::vector<Patch> all = patches_of(tree(), box_, x_, undefined_);
    for_each_host_task(Host(), "kermes::probe_bounds", std::int64_t(all.size()),
                       [&](std::int64_t at) { judge(all[at], random_.of(at)); });
    wait_for(Host());
    all.erase(std::remove_if(all.begin(), all.end(), [](Patch const& patch) { return patch.ratio <= 1; }), all.end());
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.ratio > b.ratio; });
    return all;
  }

  /// Doubles the points of some patches, until all points have grown by a quarter. Most go where they take most off the
  /// error. The rest go to the emptiest patches, lest a kink take all and leave the tolerance unmet far from it.
  std::vector<double> points_for(std::vector<Patch> shortfalls) {
    auto const emptiness = [&](Patch const& patch) { return box_.share_of(patch.cell) / double(patch.points() + 1); };
    std::int64_t const budget = std::min(std::max<std::int64_t>(result_.calls / 4, 64), calls_left());
    std::vector<double> points;
    std::int64_t count = 0;
    auto const spend = [&](std::int64_t limit, auto const& priority) {
      std::stable_sort(shortfalls.begin(), shortfalls.end(),
                       [&](auto& a, auto& b) { return priority(a) > priority(b); });
      for (Patch const& patch : shortfalls)
        for (std::int64_t end = min(count + max<std::int64_t>(patch.points(), 8), limit);
             patch.urgency > 0 && count < end; ++count) {
          box_.add_point(patch.cell, margin, random_.bits(draws_++), points);
          is_due_[patch.leaf] = true;
        }
    };
    spend(budget - budget / 8, [](Patch const& patch) { return patch.urgency; });
    if (count >= budget / 2) spend(budget, emptiness);
    return points;
  }

  bool is_unmet(double const* x) const {
    return std::any_of(result_.unmet.begin(), result_.unmet.end(), [&](Box const& box) {
      return std::equal(box.low.begin(), box.low.end(), x, std::less_equal()) &&
             std::equal(box.high.begin(), box.high.end(), x, std::greater_equal());
    });
  }

  /// Whether fresh points meet the tolerance, outside the boxes that are known to miss it.
  bool passes_test() {
    std::int64_t const first = rows();
    std::size_t const first_undefined = undefined_.size();
    call(spread(std::min(std::max<std::int64_t>(result_.calls / 8, 256), calls_left())));
    for (std::int64_t row = first; row < rows(); ++row)
      if (ratio_at(&x_[row * features_], &y_[row * outputs_]) > 1 && !is_unmet(&x_[row * features_])) return false;
    for (std::size_t at = first_undefined; at < undefined_.size(); at += features_)
      if (!is_unmet(&undefined_[at])) return false;
    return true;
  }

  Exec const& exec_;
  BatchFunction const& function_;
  TabulateOptions const& options_;
  Communicator const& ranks_;
  std::vector<Tolerance> const& tolerances_;
  ScaledBox box_;
  std::size_t features_, outputs_;
  Random random_;
  std::uint64_t draws_ = 0;
  std::vector<double> x_, y_, undefined_;  // the last are the points without values
  KeptRows<Exec> kept_;
  std::int64_t kept_count_ = 0;  // of the rows
  std::optional<Basis> basis_;
  SmoothModel unblended_;
  std::vector<bool> is_due_{true};
  Forest<Host> forest_;
  Tabulation result_;
};

}  // namespace
}  // namespace detail

template <class Exec>
Tabulation tabulate(Exec const& exec, BatchFunction const& function, Box const& box,
                    std::vector<Tolerance> const& tolerances, TabulateOptions const& options) {
  using namespace detail;
  Region const region("kermes::tabulate");
  Model blank;
  std::optional<ScaledBox> scaled;
  options.communicator.together([&] {
    if (!function) fail("tabulate was given no function");
    if (options.max_calls < 1) fail("max_calls is ", options.max_calls, ", but must be at least 1");
    blank = blank_closure(int(box.low.size()), tolerances, options.features, options.outputs);
    scaled.emplace(box, blank.features);
  });
  Model task = blank;  // as a message, to compare
  task.surrogate = {tolerances, options.max_calls, 0, 0, options.seed, {}, {}, box.low, box.high, {}};
  require_agreement(task, options.communicator, "give all the same box, tolerances and options");
  return Tabulator<Exec>(exec, function, std::move(blank), *scaled, tolerances, options).run();
}

#define KERMES_INSTANTIATE(Exec)                                                                             \
  template Tabulation tabulate(Exec const&, BatchFunction const&, Box const&, std::vector<Tolerance> const&, \
                               TabulateOptions const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
