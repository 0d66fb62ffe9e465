#pragma once

#include <memory>
#include "objectives/objective.hpp"
#include "objectives/settings.hpp"

namespace kermes::detail {

enum class Loss {
  custom,
  squared,
  squared_log,
  pseudo_huber,
  logistic,
  hinge,
  poisson,
  gamma,
  tweedie,
  softmax,
  absolute,
  quantile,
  expectile,
  aft,
  cox,
  rank_pairwise,
  rank_ndcg,
  rank_map
};

/// The makers of each family of objectives. They check the labels, and are collective.
template <class Exec>
struct Objectives {
  using Made = std::unique_ptr<Objective<Exec>>;
  using Maker = Made(Exec const& exec, Loss loss, LossSettings const& settings, Targets<Exec> const& targets);

  static Maker pointwise, huber, softmax, quantiles, survival, ranking;
};

#define KERMES_INSTANTIATE_OBJECTIVES(Exec, family)                                                \
  template Objectives<Exec>::Made Objectives<Exec>::family(Exec const&, Loss, LossSettings const&, \
                                                           Targets<Exec> const&);

}  // namespace kermes::detail
