#include "backend/largest.hpp"
#include "collectives/combine.hpp"
#include "metrics/curve.hpp"
#include "metrics/linked_values.hpp"
#include "metrics/metrics.hpp"
#include "metrics/raw_labels.hpp"
#include "numerics/exact_sums.hpp"
#include "ranking/queries.hpp"

// Metrics of the curve that all rows trace together: the two areas, and the approximate median significance.
namespace kermes::detail {
namespace {

/// The tally before the points that share the score of `last`.
KOKKOS_INLINE_FUNCTION ClassWeights before_step(CurvePoints const& points, std::int64_t last) {
  bool const tied = last > 0 && points.keys[last - 1] == points.keys[last];
  return points.before(tied ? first_not_below(points.keys, 0, last, points.keys[last]) : last);
}

struct StepArea {
  CurvePoints points;
  bool under_precision;

  KOKKOS_INLINE_FUNCTION double operator()(int /*sum*/, std::int64_t point) const {
    if (!points.ends_step(point)) return 0;
    ClassWeights const before = before_step(points, point);
    ClassWeights const step = points.before(point + 1) - before;
    if (under_precision) return precision_area(before, step);
    return double(step.negative) * double(2 * before.positive + step.positive) / 2;
  }
};

/// The bits of the significance at a step, which order as it does. With `selected` rows, only the step that holds the
/// last of them counts, in proportion; with 0, every step but the one that selects all.
struct Significance {
  CurvePoints points;
  double weight_scale;
  std::int64_t selected;
  std::int64_t all_rows;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t point) const {
    if (!points.ends_step(point)) return 0;
    ClassWeights const before = before_step(points, point);
    ClassWeights const after = points.before(point + 1);
    if (selected == 0 ? after.rows == all_rows : selected <= before.rows || selected > after.rows) return 0;
    double const share = selected == 0 ? 1 : double(selected - before.rows) / double(after.rows - before.rows);
    double const signal = (double(before.positive) + share * double(after.positive - before.positive)) / weight_scale;
    double const background =
        10 + (double(before.negative) + share * double(after.negative - before.negative)) / weight_scale;
    return bits_as<std::int64_t>(
        square_root(max(0.0, 2 * ((signal + background) * log1p(signal / background) - signal))));
  }
};

template <class Exec>
class CurveMetric final : public Metric<Exec> {
 public:
  CurveMetric(Exec const& exec, MetricChoice choice, Targets<Exec> const& targets, bool by_class)
      : choice_(std::move(choice)),
        targets_(targets),
        by_class_(by_class),
        weight_scale_(fixed_point_scale(total_weight(exec, targets))),
        curve_(targets.ranks),
        sum_(exec, targets.ranks, 1) {}

  bool higher_is_better() const override { return true; }

  /// In AUC, classes count by their weight. Otherwise all margins count alike.
  double evaluate(Exec const& exec, Table<float const, Exec> const& margins) override {
    float const* const values = linked_values(exec, choice_.settings.link, margins, values_);
    double sum = 0;
    double weights = 0;
    for (int k = 0; k < choice_.settings.margins; ++k) {
      ScoredRows const rows{values + k * targets_.rows, targets_.labels.data() + (by_class_ ? 0 : k * targets_.rows),
                            by_class_ ? k : -1, targets_.weights(), weight_scale_};
      CurvePoints const points = curve_.trace(exec, rows, targets_.rows);
      double const weight = by_class_ && choice_.measure == Measure::auc ? double(curve_.total().positive) : 1;
      double const value = choice_.measure == Measure::ams ? significance(exec, points) : area(exec, points);
      if (weight == 0) continue;  // a class that these rows lack
      if (is_nan(value)) return value;
      sum += weight * value;
      weights += weight;
    }
    return weights > 0 ? sum / weights : not_a_number();
  }

 private:
  double area(Exec const& exec, CurvePoints const& points) {
    ClassWeights const total = curve_.total();
    if (total.positive == 0 || total.negative == 0) return not_a_number();
    bool const under_precision = choice_.measure == Measure::aucpr;
    double const sum = sum_(exec, "kermes::curve_area", points.count, StepArea{points, under_precision})[0];
    return min(sum / double(total.positive) / (under_precision ? 1 : double(total.negative)), 1.0);
  }

  double significance(Exec const& exec, CurvePoints const& points) {
    std::int64_t const rows = curve_.total().rows;
    auto const selected = std::int64_t(choice_.option.value_or(0) * double(rows));
    Significance const kernel{points, weight_scale_, selected < rows ? selected : 0, rows};
    return bits_as<double>(
        combined(targets_.ranks, Combine::max, largest_of(exec, "kermes::significance", points.count, kernel)));
  }

  MetricChoice choice_;
  Targets<Exec> targets_;
  bool by_class_;
  double weight_scale_;
  Array<float, Exec> values_;
  Curve<Exec> curve_;
  ExactSums<Exec> sum_;
};

}  // namespace

template <class Exec>
auto Metrics<Exec>::curve(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& scaled) -> Made {
  auto const& settings = choice.settings;
  if (choice.measure != Measure::ams && has_queries(scaled)) return ranking(exec, choice, scaled);
  Targets<Exec> const targets = labels_to_rank_by(exec, choice, scaled);
  bool const by_class = settings.margins > 1 && targets.labels.extent(0) == 1;
  require_label_columns(targets, settings.name, by_class ? 1 : settings.margins);
  LabelRule const rule = choice.measure == Measure::ams ? LabelRule::binary() : LabelRule::probability();
  check_labels(exec, targets, settings.name, by_class ? LabelRule::classes(settings.margins) : rule);
  return std::make_unique<CurveMetric<Exec>>(exec, choice, targets, by_class);
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_METRICS(Exec, curve)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
