#pragma once

#include <memory>
#include <optional>
#include "metrics/metric.hpp"
#include "objectives/settings.hpp"

namespace kermes::detail {

enum class Measure {
  rmse,
  rmsle,
  mae,
  mape,
  mphe,
  logloss,
  error,
  poisson,
  gamma,
  gamma_deviance,
  tweedie,
  quantile,
  expectile,
  merror,
  mlogloss,
  aft,
  interval_accuracy,
  cox,
  auc,
  aucpr,
  ams,
  ndcg,
  map,
  precision
};

/// A metric's name, parsed. The settings' link is the one to apply before measuring.
struct MetricChoice {
  Measure measure = Measure::rmse;
  std::optional<double> option;  // the number after '@'
  bool minus = false;
  LossSettings settings;
  OutputUnits units;
};

/// The makers of each family of metrics. They check the labels, and are collective.
template <class Exec>
struct Metrics {
  using Made = std::unique_ptr<Metric<Exec>>;
  using Maker = Made(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& targets);

  static Maker row_mean, cox, curve, ranking;
};

#define KERMES_INSTANTIATE_METRICS(Exec, family) \
  template Metrics<Exec>::Made Metrics<Exec>::family(Exec const&, MetricChoice const&, Targets<Exec> const&);

}  // namespace kermes::detail
