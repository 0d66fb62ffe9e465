#include <kermes/detail/backend/caller_kernel.hpp>

namespace kermes::detail {

// Kokkos 5 aborts inside the caller's parallel region unless nesting is on, and Kokkos 3 takes OpenMP work only from
// the thread that initialised it.
template <class Exec>
bool can_launch_from_this_thread() {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
    if (omp_get_level() > (omp_get_max_active_levels() > 1 ? 1 : 0)) return false;
#if KOKKOS_VERSION < 30700
    return Kokkos::Impl::t_openmp_instance != nullptr;
#endif
  }
#endif
  return true;
}

#define KERMES_INSTANTIATE(Exec) template bool can_launch_from_this_thread<Exec>();
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
