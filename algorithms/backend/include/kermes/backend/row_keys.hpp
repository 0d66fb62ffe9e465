#pragma once

#include <kermes/backend/platform.hpp>

namespace kermes::detail {

/// One row's keys, by probe. A device saves memory; a host stores each key for both probes, and saves instructions.
template <int Slots>
struct RowKeys {
#ifdef KERMES_DEVICE_PASS
  std::uint32_t keys[Slots];

  KOKKOS_FORCEINLINE_FUNCTION void store(int slot, std::uint32_t key) { keys[slot] = key; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load(std::uint32_t probe) const { return keys[probe / 2] + probe % 2; }
#else
  std::uint32_t keys[2 * Slots];

  KOKKOS_FORCEINLINE_FUNCTION void store(int slot, std::uint32_t key) {
    keys[2 * slot] = key;
    keys[2 * slot + 1] = key + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load(std::uint32_t probe) const { return keys[probe]; }
#endif
};

}  // namespace kermes::detail
