#pragma once

#include <kermes/detail/numerics/elementary.hpp>

namespace kermes::detail {

constexpr double log_root_two_pi = 0.918938533204672742;

/// log Gamma(x) for positive x, by Stirling's series once the recurrence has lifted x to 10.
KOKKOS_INLINE_FUNCTION double log_gamma(double x) {
  double lifted_by = 1;
  for (int step = 0; step < 10 && x < 10; ++step) lifted_by *= x++;
  double const series = polynomial(1 / (x * x), 1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188) / x;
  return (x - 0.5) * log(x) - x + log_root_two_pi + series - log(lifted_by);
}

KOKKOS_INLINE_FUNCTION double normal_density(double z) { return exp(-0.5 * z * z - log_root_two_pi); }

/// The chance that a standard normal variable is above z, to a relative 1e-12 far into the tail.
KOKKOS_INLINE_FUNCTION double normal_tail(double z) {
  double const size = magnitude(z);
  if (size < 3) {
    double series = 0;
    for (int n = 71; n > 0; n -= 2) series = (1 + series * z * z) / n;
    return 0.5 - normal_density(z) * z * series;
  }
  double fraction = size;  // Laplace's continued fraction
  for (int n = 40; n > 0; --n) fraction = size + n / fraction;
  double const tail = normal_density(z) / fraction;
  return z > 0 ? tail : 1 - tail;
}

}  // namespace kermes::detail
