#pragma once

#include <kermes/backend/launch.hpp>
#include <kermes/numerics/float_bits.hpp>
#include <kermes/targets.hpp>

// Gradients as integers. A channel is one margin's gradients; each has its own units, all powers of two.
namespace kermes::detail {

struct alignas(16) Sums {
  std::int64_t g, h;

  KOKKOS_FORCEINLINE_FUNCTION Sums operator+(Sums other) const { return {g + other.g, h + other.h}; }
  KOKKOS_FORCEINLINE_FUNCTION Sums operator-(Sums other) const { return {g - other.g, h - other.h}; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_zero() const { return (g | h) == 0; }
};

// Adding this to a double below 2^51 leaves its nearest integer in the low bits. Unlike a cast, it vectorises.
constexpr double integer_shift = 0x1.8p52;
constexpr std::int64_t integer_shift_bits = 0x4338000000000000;

KOKKOS_FORCEINLINE_FUNCTION std::int64_t nearest_integer(double x) {
  return bits_as<std::int64_t>(x + integer_shift) - integer_shift_bits;
}
KOKKOS_FORCEINLINE_FUNCTION double as_double(std::int64_t small) {
  return bits_as<double>(small + integer_shift_bits) - integer_shift;
}

struct Unit {
  double size, inverse;
};

struct Units {
  // For split search: the bulk of the rows fit 16 bits, and no sum passes 2^51.
  Unit g, h;
  // For leaf values: no sum passes 2^62.
  Unit fine_g, fine_h;

  /// A positive hessian stays positive, and a negative one counts as 0.
  KOKKOS_FORCEINLINE_FUNCTION Sums coarse(Gradient x) const {
    std::int64_t const positive = bits_as<std::int32_t>(x.h) > 0;
    return {nearest_integer(x.g * g.inverse), greatest(nearest_integer(x.h * h.inverse), positive)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sums fine(Gradient x) const {
    std::int64_t const positive = bits_as<std::int32_t>(x.h) > 0;
    return {std::int64_t(x.g * fine_g.inverse), greatest(std::int64_t(x.h * fine_h.inverse), positive)};
  }
};

/// A row's coarse gradient in the upper half and hessian in the lower, unless they do not fit.
using Pair = std::uint32_t;
constexpr Pair oversized = 0x80000000;

KOKKOS_FORCEINLINE_FUNCTION Pair pair_of(Sums x) {
  bool const fits = (std::uint64_t(x.g + 32767) < 65535) & (x.h < 65536);
  return fits ? Pair(x.g) << 16 | Pair(x.h) : oversized;
}
KOKKOS_FORCEINLINE_FUNCTION Sums sums_of(Pair pair) { return {std::int32_t(pair) >> 16, pair & 0xffff}; }

/// The gradients of the trees that grow together, each table as (channel, row).
struct Channels {
  std::int64_t rows;
  Gradient const* gradients;
  Pair* pairs;
  Units* units;

  KOKKOS_FORCEINLINE_FUNCTION Sums coarse(int channel, std::int64_t row) const {
    return units[channel].coarse(gradients[channel * rows + row]);
  }
};

}  // namespace kermes::detail
