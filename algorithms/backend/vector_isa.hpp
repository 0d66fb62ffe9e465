#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

#ifdef KERMES_TUNED_FOR_X86
template <class Work>
__attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,fma,bmi2"), flatten)) void run_avx512(Work const& work) {
  work();
}

template <class Work>
__attribute__((target("avx2,fma,bmi2"), flatten)) void run_avx2(Work const& work) {
  work();
}
#endif

/// Runs `work` compiled for the widest vectors that this processor has. Contraction is off, so the bits are the same.
template <class Work>
inline void with_widest_host_vectors(Work const& work) {
#ifdef KERMES_TUNED_FOR_X86
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) return run_avx512(work);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_avx2(work);
#endif
  work();
}

/// The same inside a kernel that may run on a device.
template <class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_widest_vectors(Work const& work) {
#ifdef KERMES_DEVICE_PASS
  work();
#else
  with_widest_host_vectors(work);
#endif
}

}  // namespace kermes::detail
