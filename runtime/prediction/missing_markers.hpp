#pragma once

#include <cmath>
#include <kermes/detail/numerics/float_bits.hpp>
#include <vector>

namespace kermes::detail {

/// The wide keys of the values that count as missing. A marker such as -999.9 also stands for its float32.
inline std::vector<std::uint64_t> marker_keys(std::vector<double> const& missing_values) {
  std::vector<std::uint64_t> keys;
  for (double const value : missing_values) {
    keys.push_back(wide_key_of(value));
    if (float const rounded = narrow(value); rounded != value && std::isnormal(rounded))
      keys.push_back(wide_key_of(rounded));
  }
  return keys;
}

}  // namespace kermes::detail
