#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// One row's keys, by probe. A device saves memory; a host stores each key for both probes, and saves instructions.
template <int UsedFeatures>
struct RowKeys {
#ifdef KERMES_DEVICE_PASS
  std::uint32_t keys[UsedFeatures];

  KOKKOS_FORCEINLINE_FUNCTION void store(int used_feature, std::uint32_t key) { keys[used_feature] = key; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load(std::uint32_t probe) const { return keys[probe / 2] + probe % 2; }
#else
  std::uint32_t keys[2 * UsedFeatures];

  KOKKOS_FORCEINLINE_FUNCTION void store(int used_feature, std::uint32_t key) {
    keys[2 * used_feature] = key;
    keys[2 * used_feature + 1] = key + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load(std::uint32_t probe) const { return keys[probe]; }
#endif
};

/// The most keys that one row keeps if it has more than a few. A host's stack is fast, and a device's is scarce.
#ifdef KERMES_DEVICE_PASS
constexpr int max_row_keys = 64;
#else
constexpr int max_row_keys = 1024;
#endif

}  // namespace kermes::detail
