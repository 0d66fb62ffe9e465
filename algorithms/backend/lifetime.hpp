#pragma once

#include <sched.h>
#include <unistd.h>

#include "backend/gpu_runtime.hpp"

namespace kermes::detail {

/// Kokkos cannot start a second time. Old versions do not tell, and allow it.
inline bool kokkos_has_stopped() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

/// The cores that this process was given. With OMP_PROC_BIND, OpenMP has already tied the first thread to one of them.
inline int usable_cores() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_num_procs();
#else
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : int(sysconf(_SC_NPROCESSORS_CONF));
#endif
}

/// An instance with a stream of its own on the device of `beside`, and otherwise that one.
template <class Exec>
Exec separate_instance(Exec const& beside = Exec()) {
#if KOKKOS_VERSION >= 30700
  if constexpr (!std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>)
    return Kokkos::Experimental::partition_space(beside, 1, 1)[0];
  else
#endif
    return beside;
}

/// An instance on a stream of the caller's. The default instance is ordered with stream 0.
inline Kokkos::DefaultExecutionSpace instance_on_stream([[maybe_unused]] std::uintptr_t stream) {
#ifdef KERMES_GPU
  if (stream != 0) return Kokkos::DefaultExecutionSpace(reinterpret_cast<KERMES_GPU(Stream_t)>(stream));
#endif
  return {};
}

}  // namespace kermes::detail
