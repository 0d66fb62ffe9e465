#include "metrics/linked_values.hpp"
#include "metrics/metrics.hpp"
#include "metrics/raw_labels.hpp"
#include "numerics/exact_sums.hpp"
#include "objectives/aft.hpp"
#include "objectives/labels.hpp"

// Metrics that are the weighted mean of a loss of each row.
namespace kermes::detail {
namespace {

KOKKOS_INLINE_FUNCTION double square(double x) { return x * x; }
KOKKOS_INLINE_FUNCTION double positive(double mean) { return mean > 0 ? mean : 1e-16; }
KOKKOS_INLINE_FUNCTION double surprise(double share, double chance) {
  return share == 0 ? 0 : -share * log(max(chance, 1e-16));
}

/// The integral of x^(power - 1), up to a constant.
KOKKOS_INLINE_FUNCTION double power_term(double log_x, double power) {
  return power == 0 ? log_x : exp(power * log_x) / power;
}

struct RowLoss {
  Measure measure;
  double option;  // the threshold, slope or power
  double const* alphas;
  AftLoss aft;
  float const* values;
  float const* labels;
  RowWeights weights;
  std::int64_t rows;
  int margins;
  Scaling const* scalings;  // null if labels and values are already in the user's units
  double const* raw_labels;
  double unit;  // of residuals that are squared, so that those of any size stay in range

  KOKKOS_INLINE_FUNCTION double operator()(int /*sum*/, std::int64_t row) const {
    return weights(row) == 0 ? 0 : weights(row) * of_row(row);
  }

  KOKKOS_INLINE_FUNCTION double of_row(std::int64_t row) const {
    float const label = labels[row];
    switch (measure) {
      case Measure::merror: return best_class(row) != int(label);
      case Measure::mlogloss: return surprise(1, values[int(label) * rows + row]);
      case Measure::aft: return aft(values[row], label, labels[rows + row]);
      case Measure::interval_accuracy: {
        double const time = exp(double(values[row]));
        return time >= label && time <= labels[rows + row];
      }
      default: break;
    }
    double sum = 0;
    for (int k = 0; k < margins; ++k) {
      std::int64_t const at = k * rows + row, label_at = alphas ? row : at;
      sum += scalings ? of_value(k, decode(scalings[k], values[at]), raw_labels[label_at])
                      : of_value(k, values[at], labels[label_at]);
    }
    return sum / margins;
  }

  KOKKOS_INLINE_FUNCTION int best_class(std::int64_t row) const {
    int best = 0;
    for (int k = 1; k < margins; ++k)
      if (key_of(values[k * rows + row]) > key_of(values[best * rows + row])) best = k;
    return best;
  }

  KOKKOS_INLINE_FUNCTION double of_value(int k, double value, double label) const {
    double const residual = value - label;
    switch (measure) {
      case Measure::rmsle: return square(log1p(value) - log1p(label));
      case Measure::mae: return magnitude(residual);
      case Measure::mape: return label == 0 ? infinity() : magnitude(residual / label);
      case Measure::mphe:
        return exceeds(residual, 0x1p60 * option) ? magnitude(residual) * option
                                                  : square(residual) / (square_root(1 + square(residual / option)) + 1);
      case Measure::logloss: return surprise(label, value) + surprise(1 - label, 1 - value);
      case Measure::error: return value > float(option) ? 1 - label : label;
      case Measure::poisson: return log_gamma(label + 1) + positive(value) - label * log(positive(value));
      case Measure::gamma: return label / positive(value) + log(positive(value));
      case Measure::gamma_deviance: {
        double const ratio = label > 0 ? label / positive(value) : 1e-6 / (value + 1e-6);
        return 2 * (ratio - 1 - log(ratio));
      }
      case Measure::tweedie: return power_term(log(value), 2 - option) - label * power_term(log(value), 1 - option);
      case Measure::quantile: return residual * (residual > 0 ? 1 - alphas[k] : -alphas[k]);
      case Measure::expectile: return square(residual) * (residual > 0 ? 1 - alphas[k] : alphas[k]);
      default: return square(residual / unit);
    }
  }
};

template <class Exec>
class RowMean final : public Metric<Exec> {
 public:
  RowMean(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& targets, RawLabels<Exec> raw_labels)
      : choice_(choice),
        targets_(targets),
        raw_labels_(std::move(raw_labels)),
        scalings_(to_device(exec, "kermes::output_scalings", choice.units.scalings)),
        alphas_(to_device(exec, "kermes::alphas", choice.settings.alphas)),
        sum_(exec, targets.ranks, 1),
        total_weight_(total_weight(exec, targets)) {}

  bool higher_is_better() const override { return choice_.measure == Measure::interval_accuracy; }

  double evaluate(Exec const& exec, Table<float const, Exec> const& margins) override {
    auto const& settings = choice_.settings;
    RowLoss const loss{choice_.measure,
                       choice_.option.value_or(choice_.measure == Measure::error ? 0.5 : settings.huber_slope),
                       alphas_.size() > 0 ? alphas_.data() : nullptr,
                       {settings.aft},
                       linked_values(exec, settings.link, margins, values_),
                       targets_.labels.data(),
                       targets_.weights(),
                       targets_.rows,
                       settings.margins,
                       scalings_.size() > 0 ? scalings_.data() : nullptr,
                       raw_labels_.values.data(),
                       raw_labels_.unit};
    double const sum = sum_(exec, "kermes::row_losses", targets_.rows, loss)[0];
    double const mean = total_weight_ > 0 ? sum / total_weight_ : not_a_number();
    if (choice_.measure == Measure::rmse) return square_root(mean) * raw_labels_.unit;
    return choice_.measure == Measure::rmsle ? square_root(mean) : mean;
  }

 private:
  MetricChoice choice_;
  Targets<Exec> targets_;
  RawLabels<Exec> raw_labels_;
  Array<Scaling, Exec> scalings_;
  Array<double, Exec> alphas_;
  Array<float, Exec> values_;
  ExactSums<Exec> sum_;
  double total_weight_;
};

LabelRule rule_of(MetricChoice const& choice) {
  switch (choice.measure) {
    case Measure::rmsle: return LabelRule::above_minus_one();
    case Measure::logloss:
    case Measure::error: return LabelRule::probability();
    case Measure::poisson:
    case Measure::gamma:
    case Measure::gamma_deviance:
    case Measure::tweedie: return LabelRule::not_negative();
    case Measure::merror:
    case Measure::mlogloss: return LabelRule::classes(choice.settings.margins);
    default: return {};
  }
}

}  // namespace

template <class Exec>
auto Metrics<Exec>::row_mean(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& targets) -> Made {
  auto const& settings = choice.settings;
  RawLabels<Exec> const raw(exec, choice.units, targets);
  if (choice.measure == Measure::aft || choice.measure == Measure::interval_accuracy) {
    check_intervals(exec, targets, settings.name);
  } else {
    bool const one_label =
        !settings.alphas.empty() || choice.measure == Measure::merror || choice.measure == Measure::mlogloss;
    require_label_columns(targets, settings.name, one_label ? 1 : settings.margins);
    check_labels(exec, raw.as_floats, settings.name, rule_of(choice));
  }
  return std::make_unique<RowMean<Exec>>(exec, choice, raw.as_floats, raw);
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_METRICS(Exec, row_mean)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
