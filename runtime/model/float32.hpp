#pragma once

#include <cfloat>
#include <cmath>

// Doubles beside the float32 values around them, on the host.
namespace kermes::detail {

inline bool is_float32(double value) {
  return std::isinf(value) || (std::abs(value) <= FLT_MAX && float(value) == value);
}

/// The lowest float32 that is not below `value`. A float32 lies below the one just if it lies below the other.
inline float float32_at_or_above(double value) {
  if (std::abs(value) > FLT_MAX) return value > 0 ? INFINITY : std::isinf(value) ? -INFINITY : -FLT_MAX;
  auto const nearest = float(value);
  return nearest < value ? std::nextafter(nearest, INFINITY) : nearest;
}

}  // namespace kermes::detail
