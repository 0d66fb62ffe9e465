#pragma once

#include <cmath>
#include <kermes/detail/backend/annotations.hpp>

namespace kermes {

/// What an output must meet, in its own units: an error of at most absolute + relative * |value|, and a value from
/// `min` to `max`.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  double min = -HUGE_VAL;
  double max = HUGE_VAL;

  /// The error that a value may have.
  KERMES_HOST_DEVICE double at(double value) const { return ::fma(relative, ::fabs(value), absolute); }
};

}  // namespace kermes
