#pragma once

#include <cmath>
#include <kermes/detail/numerics/float_bits.hpp>

// Elementary functions with the same bits on every backend, good to a few units in the last place.
// No product is left for a compiler to fuse with a sum, and no argument raises invalid, overflow or divide-by-zero.
// Those up to `softplus` have no branches, so loops over them vectorise.
namespace kermes::detail {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <class Real>
constexpr BitsOf<Real> sign_bit = BitsOf<Real>(1) << (8 * sizeof(Real) - 1);

/// `condition ? a : b` by masks: a compiler that respects traps will not vectorise the plain form.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real choose(bool condition, Real a, Real b) {
  using Bits = BitsOf<Real>;
  Bits const mask = Bits(0) - Bits(condition);
  return bits_as<Real>(Bits((bits_as<Bits>(a) & mask) | (bits_as<Bits>(b) & ~mask)));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool has_sign(Real x) {
  return bits_as<BitsOf<Real>>(x) >= sign_bit<Real>;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real magnitude(Real x) {
  return bits_as<Real>(bits_as<BitsOf<Real>>(x) & ~sign_bit<Real>);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real with_sign_of(Real x, Real sign) {
  using Bits = BitsOf<Real>;
  return bits_as<Real>(bits_as<Bits>(magnitude(x)) | (bits_as<Bits>(sign) & sign_bit<Real>));
}

/// Whether |x| is above `limit`, as NaN is.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool exceeds(Real x, Real limit) {
  using Signed = std::make_signed_t<BitsOf<Real>>;
  return bits_as<Signed>(magnitude(x)) > bits_as<Signed>(limit);
}

KOKKOS_FORCEINLINE_FUNCTION float fused(float a, float b, float c) { return ::fmaf(a, b, c); }
KOKKOS_FORCEINLINE_FUNCTION double fused(double a, double b, double c) { return ::fma(a, b, c); }
KOKKOS_FORCEINLINE_FUNCTION float square_root(float x) { return ::sqrtf(x); }
KOKKOS_FORCEINLINE_FUNCTION double square_root(double x) { return ::sqrt(x); }

/// Coefficients ascend from the constant.
template <class Real, class... Higher>
KOKKOS_FORCEINLINE_FUNCTION Real polynomial([[maybe_unused]] Real x, Real lowest, Higher... higher) {
  if constexpr (sizeof...(Higher) > 0) lowest = fused(polynomial(x, higher...), x, lowest);
  return lowest;
}

constexpr double ln2 = 0x1.62e42fefa39efp-1;
constexpr double ln2_remainder = 0x1.abc9e3b39803fp-56;

/// e^x as 2^k (1 + excess), for |x| up to about 709.
struct ReducedExp {
  std::uint64_t k_as_exponent;
  double excess;

  KOKKOS_FORCEINLINE_FUNCTION explicit ReducedExp(double x) {
    double const shifted = fused(x, 1 / ln2, 0x1.8p52);
    double const k = shifted - 0x1.8p52;
    double const r = fused(k, -ln2_remainder, fused(k, -ln2, x));
    k_as_exponent = bits_as<std::uint64_t>(shifted) << 52;
    excess = fused(r * r,
                   polynomial(r, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
                              1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800),
                   r);
  }
  KOKKOS_FORCEINLINE_FUNCTION double scaled(double x) const {
    return bits_as<double>(bits_as<std::uint64_t>(x) + k_as_exponent);
  }
};

/// 0 below -708: results are never subnormal.
KOKKOS_FORCEINLINE_FUNCTION double exp(double x) {
  bool const outside = exceeds(x, choose(has_sign(x), 708.0, 1024 * ln2));
  ReducedExp const reduced(choose(outside, 0.0, x));
  double const limit = choose(is_nan(x), x, choose(has_sign(x), 0.0, double(infinity())));
  return choose(outside, limit, reduced.scaled(1 + reduced.excess));
}

/// 0 below -87.
KOKKOS_FORCEINLINE_FUNCTION float exp(float x) {
  bool const outside = exceeds(x, choose(has_sign(x), 87.0F, 0x1.62e42ep6F));
  float const inside = choose(outside, 0.0F, x);
  float const shifted = fused(inside, float(1 / ln2), 0x1.8p23F);
  float const k = shifted - 0x1.8p23F;
  float const r = fused(k, float(float(ln2) - ln2), fused(k, -float(ln2), inside));
  float const near_one = polynomial(r, 1.F, 1.F, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040);
  float const limit = choose(is_nan(x), x, choose(has_sign(x), 0.0F, infinity()));
  return choose(outside, limit,
                bits_as<float>(bits_as<std::uint32_t>(near_one) + (bits_as<std::uint32_t>(shifted) << 23)));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real sigmoid(Real x) {
  Real const small = exp(-magnitude(x));
  return choose(has_sign(x), small, Real(1)) / (1 + small);
}

KOKKOS_FORCEINLINE_FUNCTION double log(double x) {
  constexpr std::uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ffULL << 52, fraction = (1ULL << 52) - 1;
  bool const regular = bits_as<std::uint64_t>(x) - 1 < (0x7ffULL << 52) - 1;
  bool const normal = exceeds(x, 0x1p-1022);
  auto const bits = bits_as<std::uint64_t>(choose(regular, x, 1.0) * choose(normal, 1.0, 0x1p54)) + (one - root_half);

  // x = 2^k (1 + f), and log(1 + f) = 2 atanh(s).
  double const k = bits_as<double>(bits >> 52 | 0x433ULL << 52) - choose(normal, 0x1p52 + 1023, 0x1p52 + 1077);
  double const f = bits_as<double>((bits & fraction) + root_half) - 1;
  double const s = f / (2 + f);
  double const series =
      polynomial(s * s, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21);
  double const result = fused(k, ln2, fused(k, ln2_remainder, fused(s, fused(s * s, series, -f), f)));

  double const limit = choose(exceeds(x, 0.0), choose(has_sign(x), double(not_a_number()), x), -double(infinity()));
  return choose(regular, result, limit);
}

KOKKOS_FORCEINLINE_FUNCTION double log1p(double x) {
  double const sum = 1 + x;
  double const small = choose(int(exceeds(x, 0x1p53)) | int(!exceeds(sum, 0.0)), 0.0, x);
  double const rounded = 1 + small;
  return log(sum) + (small - (rounded - 1)) / rounded;
}

/// log(1 + e^x)
KOKKOS_FORCEINLINE_FUNCTION double softplus(double x) {
  return choose(has_sign(x), 0.0, x) + log1p(exp(-magnitude(x)));
}

KOKKOS_INLINE_FUNCTION double expm1(double x) {
  if (exceeds(x, 40.0)) return exp(x) - 1;
  ReducedExp const reduced(x);
  double const scale = reduced.scaled(1);
  return fused(scale, reduced.excess, scale - 1);
}

KOKKOS_INLINE_FUNCTION double tanh(double x) {
  if (exceeds(x, 19.5)) return is_nan(x) ? x : with_sign_of(1.0, x);
  double const grown = expm1(magnitude(x + x));
  return with_sign_of(grown / (grown + 2), x);
}

KOKKOS_INLINE_FUNCTION double cosh(double x) {
  if (exceeds(x, 710.47)) return is_nan(x) ? x : double(infinity());
  double const root = exp(0.5 * magnitude(x));
  return fused(0.5 * root, root, 0.5 / root / root);
}

KOKKOS_INLINE_FUNCTION double sinh(double x) {
  if (exceeds(x, 20.0)) return with_sign_of(cosh(x), x);
  double const grown = expm1(magnitude(x));
  return with_sign_of(0.5 * (grown + grown / (grown + 1)), x);
}

KOKKOS_INLINE_FUNCTION double asinh(double x) {
  double const size = magnitude(x);
  if (exceeds(x, 0x1p28)) return with_sign_of(log(size) + ln2, x);
  return with_sign_of(log1p(size + x * x / (1 + square_root(fused(x, x, 1.0)))), x);
}

/// The exponent of a normal number; -1023 for zero and subnormals, 1024 for infinity and NaN.
KOKKOS_FORCEINLINE_FUNCTION int exponent_of(double x) { return int(bits_as<std::uint64_t>(x) << 1 >> 53) - 1023; }

}  // namespace kermes::detail
