#pragma once

#include "numerics/exact_sums.hpp"
#include "objectives/labels.hpp"
#include "objectives/objectives.hpp"

namespace kermes::detail {

/// What objectives share: their rows and settings, and the ways to a starting margin.
template <class Exec>
class BoundObjective : public Objective<Exec> {
 public:
  BoundObjective(LossSettings settings, Targets<Exec> targets, int margins)
      : settings_(std::move(settings)), targets_(std::move(targets)), margins_(margins) {}

  int margins() const final { return margins_; }
  Link link() const final { return settings_.link; }
  std::vector<float> intercepts(Exec const& exec) final;

 protected:
  /// The intercepts where no base_score is given.
  virtual std::vector<double> estimate(Exec const& exec) = 0;

  /// The margins that give these values, as nearly as finite ones can.
  std::vector<double> margins_of(std::vector<double> values) const;

  /// The margins after one Newton step from `start`, over all rows.
  std::vector<double> newton_step(Exec const& exec, std::vector<double> start);
  std::vector<double> zeros() const { return std::vector<double>(margins_); }

  LossSettings const& settings() const { return settings_; }
  Targets<Exec> const& targets() const { return targets_; }

 private:
  LossSettings settings_;
  Targets<Exec> targets_;
  int margins_;
};

/// max(x, floor) for a positive floor, in a form that vectorises.
KOKKOS_FORCEINLINE_FUNCTION float at_least(float x, float floor) {
  return bits_as<float>(max(bits_as<std::int32_t>(x), bits_as<std::int32_t>(floor)));
}

/// A weight of 0 hides even a gradient that has overflowed.
KOKKOS_FORCEINLINE_FUNCTION Gradient weighted(Gradient gradient, float weight) {
  bool const counts = bits_as<std::int32_t>(weight) > 0;
  return {choose(counts, gradient.g, 0.F) * weight, choose(counts, gradient.h, 0.F) * weight};
}

constexpr float min_hessian = 1e-16F;

}  // namespace kermes::detail
