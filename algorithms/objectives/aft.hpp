#pragma once

#include "numerics/special.hpp"
#include "objectives/settings.hpp"
#include "objectives/targets.hpp"

namespace kermes::detail {

/// The accelerated failure time model: log(time) = margin + scale * noise, for a time between two bounds.
struct AftLoss {
  AftSettings settings;

  /// The noise's density at a point, and the first two derivatives of its log.
  struct Density {
    double value;
    double slope;
    double bend;
  };

  KOKKOS_INLINE_FUNCTION double operator()(float margin, float lower, float upper) const {
    double const from = standardised(lower, margin);
    constexpr double min_likelihood = 1e-300;
    if (lower != upper) return -log(max(mass(from, standardised(upper, margin)), min_likelihood));
    return log(settings.scale * lower) - log(max(density(from).value, min_likelihood));
  }

  KOKKOS_INLINE_FUNCTION Gradient gradient(float margin, float lower, float upper) const {
    double const from = standardised(lower, margin);
    double const to = standardised(upper, margin);
    double const between = lower == upper ? 0 : mass(from, to);
    double const reach = 2 + max(0.0, max(from, -to));
    if (between < 1e-280) {  // an exact time, or so far out that only the nearer bound counts
      Density const at = density(from > 0 ? from : to);
      return clipped(at.slope, -at.bend, reach);
    }
    Density const first = density(from);
    Density const last = density(to);
    double const slope = (last.value - first.value) / between;
    return clipped(slope, slope * slope - (last.value * last.slope - first.value * first.slope) / between, reach);
  }

  /// Held where every density has vanished, which makes open bounds ordinary ones.
  KOKKOS_INLINE_FUNCTION double standardised(float time, float margin) const {
    return max(-1e3, min((log(double(time)) - margin) / settings.scale, 1e3));
  }

  KOKKOS_INLINE_FUNCTION Density density(double z) const {
    if (settings.noise == Noise::normal) return {normal_density(z), -z, -1};
    if (settings.noise == Noise::logistic) {
      double const value = sigmoid(z) * sigmoid(-z);
      return {value, sigmoid(-z) - sigmoid(z), -2 * value};
    }
    double const grown = exp(min(z, 100.0));
    return {grown * exp(-grown), 1 - grown, -grown};
  }

  /// The chance of noise above z, or below it.
  KOKKOS_INLINE_FUNCTION double tail(double z, bool above) const {
    if (settings.noise == Noise::normal) return normal_tail(above ? z : -z);
    if (settings.noise == Noise::logistic) return sigmoid(above ? -z : z);
    return above ? exp(-exp(z)) : -expm1(-exp(z));
  }

  /// From the smaller tails, which do not cancel.
  KOKKOS_INLINE_FUNCTION double mass(double from, double to) const {
    return magnitude(tail(from, from > 0) - tail(to, from > 0));
  }

  /// A far tail may have no curvature, so the hessian is held where the row's step is within `reach` scales.
  KOKKOS_INLINE_FUNCTION Gradient clipped(double first, double second, double reach) const {
    double const g = max(-15.0, min(first / settings.scale, 15.0));
    double const h = max(1e-16, min(second / (settings.scale * settings.scale), 15.0));
    return {float(g), float(max(h, magnitude(g) / (reach * settings.scale)))};
  }
};

}  // namespace kermes::detail
