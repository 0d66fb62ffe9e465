#pragma once

#include <kermes/detail/numerics/elementary.hpp>
#include <kermes/transforms.hpp>

// From margins to values, and between raw values and what the trees see. Nothing here raises an exception that a host
// might trap, provided a Scaling has a normal, non-zero scale and an offset within 1e290.
namespace kermes::detail {

template <class Values>
KOKKOS_INLINE_FUNCTION void apply_softmax(Values const& values, int margins) {
  std::uint32_t largest = 0;
  for (int k = 0; k < margins; ++k) largest = max(largest, key_of(float(values(k))));
  double const shift = value_of_key(largest);
  double sum = 0;
  for (int k = 0; k < margins; ++k) {
    bool const is_largest = key_of(float(values(k))) == largest;  // so that infinity is not taken from itself
    float const share = exp(narrow(choose(is_largest, 0.0, double(values(k))) - choose(is_largest, 0.0, shift)));
    values(k) = share;
    sum += share;
  }
  for (int k = 0; k < margins; ++k) values(k) = float(values(k)) / float(sum);
}

template <class Values>
KOKKOS_INLINE_FUNCTION void apply_sort(Values const& values, int margins) {
  for (int k = 1; k < margins; ++k) {
    float const value = float(values(k));
    int place = k;
    for (; place > 0 && key_of(float(values(place - 1))) > key_of(value); --place) values(place) = values(place - 1);
    values(place) = value;
  }
}

constexpr double min_expectile_gap = 1e-6;

KOKKOS_INLINE_FUNCTION float next_expectile(float previous, float margin) {
  return is_finite(previous) ? narrow(previous + (min_expectile_gap + softplus(margin))) : previous;
}

/// The value of one margin, for the links that take each margin alone.
KOKKOS_INLINE_FUNCTION float linked(Link link, float margin) {
  switch (link) {
    case Link::sigmoid: return sigmoid(margin);
    case Link::exp: return exp(margin);
    case Link::step: return is_nan(margin) ? margin : float(key_of(margin) > key_of(0));
    case Link::softplus: return narrow(softplus(margin));
    case Link::signed_square: return narrow(double(margin) * magnitude(margin));
    default: return margin;
  }
}

/// Turns a row's margins into its values, in place. values(k) is a float& or double&, and holds a float before and
/// after. Link::argmax changes nothing.
template <class Values>
KOKKOS_INLINE_FUNCTION void apply_link(Link link, Values const& values, int margins) {
  switch (link) {
    case Link::identity:
    case Link::argmax: break;
    case Link::softmax: apply_softmax(values, margins); break;
    case Link::sorted: apply_sort(values, margins); break;
    case Link::expectiles:
      for (int k = 1; k < margins; ++k) values(k) = next_expectile(float(values(k - 1)), float(values(k)));
      break;
    default:
      for (int k = 0; k < margins; ++k) values(k) = linked(link, float(values(k)));
  }
}

/// Infinity with the sign of a * b, unless `a` is NaN.
KOKKOS_INLINE_FUNCTION double overflowed(double a, double b) {
  return is_nan(a) ? a : with_sign_of(double(infinity()), has_sign(b) ? -a : a);
}

/// a * b + c, for finite b and c. From about 1e307 it is infinite.
KOKKOS_INLINE_FUNCTION double quiet_fused(double a, double b, double c) {
  bool const overflows = !is_finite(a) || exponent_of(a) + exponent_of(b) > 1020;
  return choose(overflows, overflowed(a, b), fused(choose(overflows, 0.0, a), b, c));
}

/// a / b, for normal or infinite b. From about 1e307 it is infinite.
KOKKOS_INLINE_FUNCTION double quiet_quotient(double a, double b) {
  bool const overflows = !is_finite(a) || exponent_of(a) - exponent_of(b) > 1020;
  return choose(overflows, overflowed(a, b), choose(overflows, 0.0, a) / b);
}

/// Whether a log transform takes the value as it is.
KOKKOS_INLINE_FUNCTION bool has_log(double x) { return is_nan(x) || (!has_sign(x) && exponent_of(x) > -1023); }

/// What the trees see of a raw value. NaN stays NaN. The log of zero or less is that of the least normal double,
/// about -708.4: finite, and below that of every other value.
KOKKOS_INLINE_FUNCTION double encode(Scaling const& scaling, double raw) {
  double const x = quiet_quotient(raw - scaling.offset, scaling.scale);
  if (scaling.transform == Transform::log) return log(has_log(x) ? x : 0x1p-1022);
  return scaling.transform == Transform::asinh ? asinh(x) : x;
}

KOKKOS_INLINE_FUNCTION double decode(Scaling const& scaling, double coded) {
  if (scaling.transform == Transform::log) coded = exp(coded);
  if (scaling.transform == Transform::asinh) coded = sinh(coded);
  return quiet_fused(coded, scaling.scale, scaling.offset);
}

/// The derivative of `encode`; 0 where the log is held at its least value.
KOKKOS_INLINE_FUNCTION double encode_slope(Scaling const& scaling, double raw) {
  double const x = quiet_quotient(raw - scaling.offset, scaling.scale);
  double slope = 1;
  if (scaling.transform == Transform::log) slope = double(has_log(x)) / choose(has_log(x), x, 1.0);
  if (scaling.transform == Transform::asinh) {
    bool const large = exceeds(x, 0x1p28);
    double const small = choose(large, 0.0, x);
    slope = 1 / choose(large, magnitude(x), square_root(fused(small, small, 1.0)));
  }
  return quiet_quotient(slope, scaling.scale);
}

/// The derivative of `decode`.
KOKKOS_INLINE_FUNCTION double decode_slope(Scaling const& scaling, double coded) {
  if (scaling.transform == Transform::none) return scaling.scale;
  return quiet_fused(scaling.transform == Transform::log ? exp(coded) : cosh(coded), scaling.scale, 0);
}

}  // namespace kermes::detail
