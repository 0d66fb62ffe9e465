#pragma once

#include <kermes/detail/smooth/polynomial.hpp>

namespace kermes::detail {

/// Where a function is zero between `low` and `high`; NaN if its sign is the same at both and at the guess.
/// at(x) gives its value and slope. Newton's steps are taken while they stay in the bracket and shrink quickly;
/// otherwise the bracket is halved, by the count of doubles in it once plain halving has had its turn.
template <class Function>
KOKKOS_FORCEINLINE_FUNCTION double find_root(Function const& at, double low, double high, double guess) {
  constexpr int plain_steps = 48, max_steps = plain_steps + 66;
  auto const ordinal = [](double x) {
    auto const size = bits_as<std::int64_t>(magnitude(x));
    return has_sign(x) ? -size : size;
  };
  auto const middle = [&](int step) {
    if (step < plain_steps) return fused(0.5, low, 0.5 * high);
    std::int64_t const half = (ordinal(low) >> 1) + (ordinal(high) >> 1) + (ordinal(low) & ordinal(high) & 1);
    return with_sign_of(bits_as<double>(half < 0 ? -half : half), double(half));
  };
  bool low_is_negative = false, high_is_negative = false;
  double x = low, last_move = double(infinity()), move_before = last_move;
  // The ends come first, as steps -2 and -1, so that the function is compiled once.
  for (int step = -2; step < max_steps; ++step) {
    Jet const f = at(x);
    if (is_nan(f.value)) return f.value;
    if (f.value == 0) return x;
    bool const is_negative = f.value < 0;
    if (step < 0) {
      (step == -2 ? low_is_negative : high_is_negative) = is_negative;
      x = step == -2 ? high : !is_nan(guess) && guess > low && guess < high ? guess : middle(0);
      continue;
    }
    if (is_negative == low_is_negative && is_negative == high_is_negative) return double(not_a_number());
    (is_negative == low_is_negative ? low : high) = x;
    high_is_negative = !low_is_negative;

    double next = middle(step);
    if (next <= low || next >= high) return x;
    if (step < plain_steps && is_finite(f.value) && is_finite(f.slope) && f.slope != 0 &&
        exponent_of(f.value) - exponent_of(f.slope) < 1000) {
      double const move = f.value / f.slope, newton = x - move;
      if (magnitude(move) <= 0x1p-50 * magnitude(x)) return min(max(newton, low), high);
      if (newton > low && newton < high && magnitude(move) < 0.5 * move_before) next = newton;
    }
    move_before = last_move;
    last_move = magnitude(next - x);
    x = next;
  }
  return x;
}

}  // namespace kermes::detail
