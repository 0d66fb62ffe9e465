#include "metrics/metrics.hpp"
#include "objectives/aft.hpp"
#include "objectives/bound_objective.hpp"
#include "objectives/risk_sets.hpp"

// The survival objectives, and the metric that shares Cox's risk sets.
namespace kermes::detail {
namespace {

/// Sum 0 adds up the weighted logs of the bounds that are not open, and sum 1 their weights.
struct LogBounds {
  float const* bounds;
  RowWeights weights;
  std::int64_t rows;

  KOKKOS_INLINE_FUNCTION double operator()(int sum, std::int64_t row) const {
    return of(sum, bounds[row]) * weights(row) + of(sum, bounds[rows + row]) * weights(row);
  }
  KOKKOS_INLINE_FUNCTION static double of(int sum, float bound) {
    if (bound == 0 || !is_finite(bound)) return 0;
    return sum == 0 ? log(double(bound)) : 1;
  }
};

template <class Exec>
class Aft final : public BoundObjective<Exec> {
 public:
  using BoundObjective<Exec>::BoundObjective;

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    AftLoss const loss{this->settings().aft};
    auto const bounds = this->targets().labels;
    RowWeights const weights = this->targets().weights();
    for_each<true>(
        exec, "kermes::aft_gradients", this->targets().rows, KOKKOS_LAMBDA(std::int64_t row) {
          out(0, row) = weighted(loss.gradient(margins(0, row), bounds(0, row), bounds(1, row)), weights(row));
        });
  }

 private:
  std::vector<double> estimate(Exec const& exec) override {
    auto const& targets = this->targets();
    auto const sums = ExactSums<Exec>(exec, targets.ranks, 2)(
        exec, "kermes::log_bounds", targets.rows, LogBounds{targets.labels.data(), targets.weights(), targets.rows});
    return this->newton_step(exec, {sums[1] > 0 ? sums[0] / sums[1] : 0});
  }
};

template <class Exec>
class Cox final : public BoundObjective<Exec> {
 public:
  Cox(Exec const& exec, LossSettings const& settings, Targets<Exec> const& targets)
      : BoundObjective<Exec>(settings, targets, 1),
        risks_(exec, targets, settings.name),
        exposures_(make_table<double>(exec, "kermes::exposures", 2, targets.rows)) {}

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    float const* const labels = this->targets().labels.data();
    RowWeights const weights = this->targets().weights();
    auto const risks = risks_.queue(exec, margins.data());
    double* const inverses = exposures_.data();  // of the risk sets of the events so far
    double* const squares = inverses + risks.rows;
    for_each(
        exec, "kermes::event_terms", risks.rows, KOKKOS_LAMBDA(std::int64_t sorted_index) {
          std::int64_t const row = risks.row_of[sorted_index];
          double const inverse = labels[row] > 0 && weights(row) > 0 ? 1 / risks.at_risk(sorted_index) : 0;
          inverses[sorted_index] = weights(row) * inverse;
          squares[sorted_index] = inverses[sorted_index] * inverse;
        });
    risks_.accumulate(exec, inverses);
    risks_.accumulate(exec, squares);
    for_each(
        exec, "kermes::cox_gradients", risks.rows, KOKKOS_LAMBDA(std::int64_t sorted_index) {
          std::int64_t const row = risks.row_of[sorted_index];
          std::int64_t const last = risks.last_tied(sorted_index);  // a row is at risk at all events of its own time
          double const own = weights(row) * hazard(margins(0, row));
          double const expected = own * inverses[last];
          out(0, row) = {float(expected - (labels[row] > 0 ? weights(row) : 0)),
                         float(max(expected - own * own * squares[last], 0.0))};
        });
  }

 private:
  std::vector<double> estimate(Exec const& exec) override { return this->newton_step(exec, this->zeros()); }

  RiskSets<Exec> risks_;
  Table<double, Exec> exposures_;
};

template <class Exec>
class CoxLikelihood final : public Metric<Exec> {
 public:
  CoxLikelihood(Exec const& exec, std::string const& name, Targets<Exec> const& targets)
      : targets_(targets), risks_(exec, targets, name), sums_(exec, {}, 2) {}

  bool higher_is_better() const override { return false; }

  double evaluate(Exec const& exec, Table<float const, Exec> const& margins) override {
    float const* const labels = targets_.labels.data();
    RowWeights const weights = targets_.weights();
    auto const risks = risks_.queue(exec, margins.data());
    auto const sums = sums_(
        exec, "kermes::cox_likelihood", risks.rows, KOKKOS_LAMBDA(int sum, std::int64_t sorted_index) {
          std::int64_t const row = risks.row_of[sorted_index];
          if (labels[row] <= 0 || weights(row) == 0) return 0.0;
          return weights(row) * (sum == 0 ? log(risks.at_risk(sorted_index)) - log(hazard(margins(0, row))) : 1.0);
        });
    return sums[1] > 0 ? sums[0] / sums[1] : not_a_number();
  }

 private:
  Targets<Exec> targets_;
  RiskSets<Exec> risks_;
  ExactSums<Exec> sums_;
};

}  // namespace

template <class Exec>
auto Objectives<Exec>::survival(Exec const& exec, Loss loss, LossSettings const& settings, Targets<Exec> const& targets)
    -> Made {
  if (loss == Loss::cox) return std::make_unique<Cox<Exec>>(exec, settings, targets);
  check_intervals(exec, targets, settings.name);
  return std::make_unique<Aft<Exec>>(settings, targets, 1);
}

template <class Exec>
auto Metrics<Exec>::cox(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& targets) -> Made {
  return std::make_unique<CoxLikelihood<Exec>>(exec, choice.settings.name, targets);
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_OBJECTIVES(Exec, survival) KERMES_INSTANTIATE_METRICS(Exec, cox)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
