#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// A host gains from a second copy of a walk that leaves out a test. A device would only get larger kernels.
#ifdef KERMES_DEVICE_PASS
constexpr bool specializes_walks = false;
#else
constexpr bool specializes_walks = true;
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
