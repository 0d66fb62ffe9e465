#pragma once

#include <kermes/detail/numerics/float_bits.hpp>

#include "backend/launch.hpp"
#include "objectives/targets.hpp"

// Gradients as integers. A gradient column is one margin's gradients; each has its own units, all powers of two.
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
    return {nearest_integer(x.g * g.inverse), max(nearest_integer(x.h * h.inverse), positive)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sums fine(Gradient x) const {
    std::int64_t const positive = bits_as<std::int32_t>(x.h) > 0;
    return {std::int64_t(x.g * fine_g.inverse), max(std::int64_t(x.h * fine_h.inverse), positive)};
  }
};

/// A row's coarse gradient in the upper half and hessian in the lower, unless they do not fit.
using PackedGradient = std::uint32_t;
constexpr PackedGradient oversized = 0x80000000;

KOKKOS_FORCEINLINE_FUNCTION PackedGradient pack(Sums x) {
  bool const fits = (std::uint64_t(x.g + 32767) < 65535) & (x.h < 65536);
  return fits ? PackedGradient(x.g) << 16 | PackedGradient(x.h) : oversized;
}

KOKKOS_FORCEINLINE_FUNCTION Sums unpack(PackedGradient packed) { return {std::int32_t(packed) >> 16, packed & 0xffff}; }

/// The gradients of the trees that grow together, each table as (gradient column, row).
struct GradientColumns {
  std::int64_t rows;
  Gradient const* gradients;
  PackedGradient* packed;
  Units* units;

  /// The same tables, for rows that count from `row`.
  GradientColumns from_row(std::int64_t row) const { return {rows, gradients + row, packed + row, units}; }

  KOKKOS_FORCEINLINE_FUNCTION Sums coarse(int gradient_column, std::int64_t row) const {
    KOKKOS_ASSERT(row >= 0 && row < rows);
    return units[gradient_column].coarse(gradients[gradient_column * rows + row]);
  }
};

}  // namespace kermes::detail
