#pragma once

#include <kermes/detail/numerics/float_bits.hpp>

namespace kermes::detail {

/// The values that stand for a missing one. Each is a wide key, a count, and that many features which it spares.
struct MissingMarkers {
  std::int32_t count = 0;  // of words
  std::uint64_t const* words = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int feature, double raw) const {
    for (int at = 0; at < count; at += 2 + int(words[at + 1])) {
      if (words[at] != wide_key_of(raw)) continue;
      for (int i = 0; i < int(words[at + 1]); ++i)
        if (int(words[at + 2 + i]) == feature) return raw;
      return not_a_number();
    }
    return raw;
  }
};

}  // namespace kermes::detail
