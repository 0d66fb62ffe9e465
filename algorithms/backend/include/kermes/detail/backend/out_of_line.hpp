#pragma once

#include <kermes/detail/backend/quad.hpp>

// For a large member function that a caller's kernel calls. Out of line, a device would first copy the whole object to
// each thread's memory. A host's compiler may choose.
#ifdef KERMES_DEVICE_PASS
#define KERMES_KERNEL_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define KERMES_KERNEL_INLINE KOKKOS_INLINE_FUNCTION
#endif

namespace kermes::detail {

/// On a device, the registers that a call in a tree walk must save are taken from the whole kernel, run or not.
#ifdef KERMES_DEVICE_PASS
constexpr bool walks_may_call = false;
#else
constexpr bool walks_may_call = true;
#endif

/// Runs call.run<Quad>() with the processor's own fused multiply-add. The library instantiates it for each kind of
/// call.
template <class Call>
[[gnu::noinline]] void run_in_library(Call const& call);

/// A device inlines the call. A host enters the library, since under the caller's default flags each fma would be a
/// call of its own, and the caller's files would all compile the work again.
template <class Call>
KOKKOS_FORCEINLINE_FUNCTION void run_compiled(Call const& call) {
#ifdef KERMES_DEVICE_PASS
  call.template run<Quad>();
#else
  run_in_library(call);
#endif
}

}  // namespace kermes::detail
