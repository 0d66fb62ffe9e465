#pragma once

#include <kermes/detail/inference/link.hpp>
#include <kermes/detail/inference/packed_trees.hpp>
#include <kermes/detail/numerics/missing_markers.hpp>

// From the caller's value of a feature to the 32-bit key that the walk compares.
namespace kermes::detail {

template <class Raw>
KOKKOS_FORCEINLINE_FUNCTION float as_float(Raw raw) {
  if constexpr (std::is_same_v<Raw, float>)
    return raw;
  else if constexpr (std::is_floating_point_v<Raw>)
    return narrow(double(raw));
  else
    return float(raw);
}

/// Whether values of type Raw need no more than rounding to float32.
template <class Raw>
KOKKOS_FORCEINLINE_FUNCTION bool is_plain_for(Plain plain) {
  return std::is_same_v<Raw, float> ? plain != Plain::never : plain == Plain::always;
}

/// The key of the last of `count` (wide key, key) pairs that is not above `x`.
KOKKOS_INLINE_FUNCTION std::uint32_t key_among(std::uint64_t const* pairs, std::size_t count, double x) {
  std::uint64_t const key = wide_key_of(x);
  for (; count > 1; count -= count / 2) pairs += pairs[count / 2 * 2] <= key ? count / 2 * 2 : 0;
  return std::uint32_t(pairs[1]);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t prepare_key(Input const& input, std::uint64_t const* tables,
                                                      std::uint32_t used_feature, double raw) {
  MissingMarkers const unmarked{int(tables[tables[used_feature]]), tables + tables[used_feature] + 1};
  std::uint64_t const* const table = unmarked.words + unmarked.count;
  raw = unmarked(0, raw);
  double x = input.scaling.is_identity() ? raw : encode(input.scaling, raw);
  if (input.coding == Coding::high_word) return std::uint32_t(bits_as<std::uint64_t>(x) >> 32);
  if (input.coding == Coding::low_word) return std::uint32_t(bits_as<std::uint64_t>(x));
  if (input.coding == Coding::rounded) x = narrow(x);
  if (is_nan(x) || (input.zero_is_missing && wide_key_of(magnitude(x)) <= wide_key_of(1e-35F))) return missing_key;
  if (input.coding == Coding::searched)
    return key_among(table, std::size_t(tables + tables[used_feature + 1] - table) / 2, x);
  return key_of(narrow(input.coding == Coding::truncated ? ::trunc(x) : x));
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION std::uint32_t prepared_key(Input const& input, std::uint64_t const* tables,
                                                                    std::uint32_t used_feature, double raw) {
  return prepare_key(input, tables, used_feature, raw);
}

template <bool MayCall = true, class Raw>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t input_key(PackedTrees const& forest, std::uint32_t used_feature, Raw raw) {
  KOKKOS_ASSERT(int(used_feature) < forest.used_features);
  Input const& input = forest.inputs[used_feature];
  if (is_plain_for<Raw>(input.plain)) return key_of(as_float(raw));
  if constexpr (MayCall)
    return prepared_key(input, forest.input_tables, used_feature, double(raw));
  else
    return prepare_key(input, forest.input_tables, used_feature, double(raw));
}

/// The value that a term of a linear leaf multiplies.
template <class Keys>
KOKKOS_FORCEINLINE_FUNCTION double term_value(std::int32_t used_feature, Keys const& keys, int row) {
  // One probe for both cases: icpx 2025.3 miscompiles a branch that doubles each on its own.
  std::uint32_t const probe = 2 * std::uint32_t(max(used_feature, ~used_feature)), key = keys(row, probe);
  if (used_feature >= 0) return value_of_key(key);
  return bits_as<double>(std::uint64_t(key) << 32 | keys(row, probe + 2));
}

}  // namespace kermes::detail
