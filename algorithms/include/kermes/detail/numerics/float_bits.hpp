#pragma once

#include <kermes/detail/backend/platform.hpp>

// Tests and comparisons by bits raise no floating-point exception and survive -ffast-math.
namespace kermes::detail {

KOKKOS_FORCEINLINE_FUNCTION bool is_nan(float x) { return bits_as<std::uint32_t>(x) << 1 > 0xff000000U; }
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(double x) { return bits_as<std::uint64_t>(x) << 1 > 0xffeULL << 52; }
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(float x) { return bits_as<std::uint32_t>(x) << 1 < 0xff000000U; }
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(double x) { return bits_as<std::uint64_t>(x) << 1 < 0xffeULL << 52; }

KOKKOS_FORCEINLINE_FUNCTION float not_a_number() { return bits_as<float>(0x7fc00000U); }
KOKKOS_FORCEINLINE_FUNCTION float infinity() { return bits_as<float>(0x7f800000U); }

/// Rounds to float, to infinity where it must, without raising overflow.
KOKKOS_FORCEINLINE_FUNCTION float narrow(double x) {
  constexpr std::uint64_t first_to_overflow = 0x47effffff0000000, exponent = 0x7ffULL << 52, sign = 1ULL << 63;
  auto const bits = bits_as<std::uint64_t>(x);
  bool const overflows = (bits & ~sign) - first_to_overflow < exponent - first_to_overflow;
  return float(bits_as<double>(overflows ? (bits & sign) | exponent : bits));
}
KOKKOS_FORCEINLINE_FUNCTION float narrow(float x) { return x; }

constexpr std::uint32_t missing_key = 0xffffffff;

/// An integer that orders as the float does. Both zeros have one key, and NaN has `missing_key`.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t key_of(float x) {
  auto const bits = bits_as<std::uint32_t>(x);
  std::uint32_t const negative = 0U - (bits >> 31);
  return ((bits ^ (negative | 0x80000000U)) - negative) | (0U - is_nan(x));
}

KOKKOS_FORCEINLINE_FUNCTION float value_of_key(std::uint32_t key) {
  return bits_as<float>(key >> 31 ? key & 0x7fffffffU : 0U - key);
}

/// The same for a double that is not NaN.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t wide_key_of(double x) {
  auto const bits = bits_as<std::uint64_t>(x);
  std::uint64_t const negative = 0ULL - (bits >> 63);
  return (bits ^ (negative | 1ULL << 63)) - negative;
}

KOKKOS_FORCEINLINE_FUNCTION double value_of_key(std::uint64_t key) {
  return bits_as<double>(std::uint64_t(key >> 63 ? key & ~(1ULL << 63) : 0ULL - key));
}

/// 2 to the power of `exponent`, from -1022 to 1023.
KOKKOS_FORCEINLINE_FUNCTION double power_of_two(int exponent) {
  return bits_as<double>(std::uint64_t(exponent + 1023) << 52);
}

}  // namespace kermes::detail
