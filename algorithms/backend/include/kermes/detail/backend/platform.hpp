#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define KERMES_DEVICE_PASS
#endif

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__NVCOMPILER) && !defined(KERMES_DEVICE_PASS) && \
    !defined(KERMES_PORTABLE_KERNELS)
#define KERMES_TUNED_FOR_X86
#endif

#if defined(KOKKOS_ENABLE_CUDA) && !defined(KERMES_PORTABLE_KERNELS)
#define KERMES_TUNED_FOR_CUDA
#endif

#if defined(KERMES_DEVICE_PASS)
#define KERMES_UNROLL _Pragma("unroll")
#elif defined(__clang__)
#define KERMES_UNROLL _Pragma("unroll 16")
#elif defined(__CUDACC__)
#define KERMES_UNROLL
#else
#define KERMES_UNROLL _Pragma("GCC unroll 16")
#endif

// Applies a macro to each execution space that the library is compiled for.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define KERMES_FOR_EACH_SPACE(apply) apply(Kokkos::DefaultExecutionSpace) apply(Kokkos::DefaultHostExecutionSpace)
#else
#define KERMES_FOR_EACH_SPACE(apply) apply(Kokkos::DefaultExecutionSpace)
#endif

namespace kermes::detail {

/// The index type that addresses without a conversion.
#ifdef KERMES_DEVICE_PASS
using NativeIndex = std::uint32_t;
#else
using NativeIndex = std::size_t;
#endif

template <class Exec>
constexpr bool on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

template <class T, class Exec>
using Array = Kokkos::View<T*, typename Exec::memory_space>;

/// Rows of equal length, each contiguous: typically one an output, with an entry for each data row.
template <class T, class Exec>
using Table = Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>;

#if KOKKOS_VERSION >= 40100
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Exec>
void wait_for(Exec const& exec) {
#if KOKKOS_VERSION >= 30500
  exec.fence("kermes::wait");
#else
  exec.fence();
#endif
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To bits_as(From const& from) {
  static_assert(sizeof(To) == sizeof(From), "bits_as converts between types of one size");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T divide_up(T a, T b) {
  return (a + b - 1) / b;
}

KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] void const* address) {
#ifndef KERMES_DEVICE_PASS
  __builtin_prefetch(address);
#endif
}

}  // namespace kermes::detail
