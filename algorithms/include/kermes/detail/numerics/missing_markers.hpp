#pragma once

#include <kermes/detail/numerics/float_bits.hpp>

namespace kermes::detail {

/// The values that stand for a missing one, as wide keys.
struct MissingMarkers {
  std::int32_t count = 0;
  std::uint64_t const* keys = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(double raw) const {
    for (int i = 0; i < count; ++i)
      if (keys[i] == wide_key_of(raw)) return not_a_number();
    return raw;
  }
};

}  // namespace kermes::detail
