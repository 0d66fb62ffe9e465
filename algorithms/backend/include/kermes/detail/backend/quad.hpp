#pragma once

#include <cmath>
#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// Four doubles, as separate numbers. The library has a twin for hosts that keeps them in one vector register.
struct Quad {
  double lanes[4];

  KOKKOS_FORCEINLINE_FUNCTION void load(double const* from) {
    KERMES_UNROLL
    for (int i = 0; i < 4; ++i) lanes[i] = from[i];
  }

  /// One step of Horner's rule in each lane.
  KOKKOS_FORCEINLINE_FUNCTION void multiply_add(double factor, double const* addends) {
    KERMES_UNROLL
    for (int i = 0; i < 4; ++i) lanes[i] = ::fma(lanes[i], factor, addends[i]);
  }
};

}  // namespace kermes::detail
