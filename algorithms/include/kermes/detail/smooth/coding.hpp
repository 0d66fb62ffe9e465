#pragma once

#include <kermes/detail/inference/link.hpp>
#include <kermes/detail/smooth/polynomial.hpp>

// Between the caller's units and what smooth trees see.
namespace kermes::detail {

/// A category's place in the order that splits use; -1 if training did not see it.
KOKKOS_INLINE_FUNCTION int category_rank(std::int32_t const* ranks, int categories, double code) {
  return !is_nan(code) && code >= 0 && code < categories ? ranks[int(code)] : -1;
}

/// Writes the inputs as the trees see them. Returns false if one is missing, or an unknown category.
KOKKOS_FORCEINLINE_FUNCTION bool encode_inputs(PackedSmooth const& model, double const* raw, double* x) {
  for (int j = 0; j < model.axis_count; ++j) {
    PackedInput const& input = model.inputs[j];
    if (is_nan(raw[j])) return false;
    x[j] = min(max(input.is_scaled ? encode(input.scaling, raw[j]) : raw[j], input.min), input.max);
  }
  for (int j = model.axis_count; j < model.input_count; ++j) {
    x[j] = category_rank(model.category_ranks + model.inputs[j].first_rank, model.inputs[j].categories, raw[j]);
    if (x[j] < 0) return false;
  }
  return true;
}

/// The derivatives of a coded input, whose value is `x`, with respect to the raw one.
KOKKOS_INLINE_FUNCTION Jet input_jet(PackedInput const& input, double raw, double x) {
  if (x <= input.min || x >= input.max) return {x, 0, 0};
  if (!input.is_scaled) return {x, 1, 0};
  double const slope = encode_slope(input.scaling, raw);
  if (input.scaling.transform == Transform::none) return {x, slope, 0};
  double const bend = input.scaling.transform == Transform::log ? slope : slope * tanh(x);
  return {x, slope, quiet_fused(-bend, slope, 0)};
}

/// e^x for |x| up to 700. Estrin's scheme waits a third as long as Horner's, and a row has nothing else to do
/// meanwhile.
KOKKOS_FORCEINLINE_FUNCTION double prompt_exp(double x) {
  double const shifted = fused(x, 1 / ln2, 0x1.8p52), k = shifted - 0x1.8p52;
  double const r = fused(k, -ln2_remainder, fused(k, -ln2, x)), r2 = r * r, r4 = r2 * r2;
  auto const four = [&](double a, double b, double c, double d) { return fused(fused(d, r, c), r2, fused(b, r, a)); };
  double const tail =
      polynomial(r4, four(1. / 2, 1. / 6, 1. / 24, 1. / 120), four(1. / 720, 1. / 5040, 1. / 40320, 1. / 362880),
                 four(1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800));
  double const power = bits_as<double>((bits_as<std::uint64_t>(shifted) + 1023) << 52);
  return fused(fused(r2, tail, r), power, power);
}

KOKKOS_FORCEINLINE_FUNCTION bool is_past_ceiling(PackedOutput const& output, double margin) {
  return (output.scaling.transform == Transform::asinh ? magnitude(margin) : margin) > output.ceiling;
}

/// An output and its derivatives with respect to the margin. Past the ceiling it bends into a line, so that a value
/// grows at most linearly in the caller's units too.
KOKKOS_INLINE_FUNCTION Jet output_jet(PackedOutput const& output, double margin) {
  Scaling const& scaling = output.scaling;
  bool const is_past = is_past_ceiling(output, margin);
  double const at = is_past ? with_sign_of(output.ceiling, output.ceiling < 0 ? -1.0 : margin) : margin;
  double const slope = decode_slope(scaling, at);
  double const bend = scaling.transform == Transform::asinh ? tanh(at) : double(scaling.transform == Transform::log);
  if (!is_past) return {decode(scaling, at), slope, times(bend, slope)};
  double const t = margin - at, shrink = 1 / (1 + magnitude(t)), half_bend = 0.5 * bend;
  return {quiet_fused(fused(half_bend * t, t * shrink, t), slope, decode(scaling, at)),
          times(fused(half_bend * (t * shrink), 1 + shrink, 1.0), slope),
          times(bend * shrink * shrink * shrink, slope)};
}

KOKKOS_FORCEINLINE_FUNCTION double output_value(PackedOutput const& output, double margin) {
  Scaling const& scaling = output.scaling;
  // Packing has chosen the ceiling so that neither step can overflow.
  if (scaling.transform == Transform::log && margin <= output.ceiling && margin > -700)
    return fused(prompt_exp(margin), scaling.scale, scaling.offset);
  if (output.is_plain) return margin;
  return is_past_ceiling(output, margin) ? output_jet(output, margin).value : decode(scaling, margin);
}

}  // namespace kermes::detail
