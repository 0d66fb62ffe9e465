#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// A host pays more for a branch that it cannot foresee than for doing both sides.
#ifdef KERMES_DEVICE_PASS
constexpr bool guesses_branches = false;
#else
constexpr bool guesses_branches = true;
#endif

/// The child of `node` in a heap: the right one if `key` is above `threshold`.
KOKKOS_FORCEINLINE_FUNCTION NativeIndex heap_child(NativeIndex node, std::uint32_t threshold, std::uint32_t key) {
#ifdef KERMES_TUNED_FOR_X86
  // Compilers spend four instructions on this, the innermost step of every prediction.
  __asm__("{cmp %2, %1|cmp %1, %2}\n\tadc %0, %0" : "+r"(node) : "r"(threshold), "r"(key) : "cc");
  return node;
#else
  return node + (node + (threshold < key));
#endif
}

}  // namespace kermes::detail
