#include "backend/host_threads.hpp"

namespace kermes::detail {
namespace {

thread_local int chosen_threads = 0;

}  // namespace

HostThreads::HostThreads([[maybe_unused]] int count) : before_(chosen_threads) {
#ifdef KOKKOS_ENABLE_OPENMP
  chosen_threads = min(count > 0 ? count : omp_get_max_threads(), Kokkos::OpenMP().concurrency());
#endif
}

HostThreads::~HostThreads() { chosen_threads = before_; }

int chosen_host_threads() { return max(chosen_threads, 1); }

void run_on_chosen_threads(void (*work)(void const*, int), void const* context) {
  int const threads = chosen_host_threads();
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel for num_threads(threads) schedule(static, 1)
#endif
  for (int thread = 0; thread < threads; ++thread) work(context, thread);
}

void release_host_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  omp_pause_resource(omp_pause_soft, omp_get_initial_device());
#endif
}

// Kokkos 5 aborts inside the caller's parallel region unless nesting is on, and Kokkos 3 takes OpenMP work only from
// the thread that initialised it.
template <class Exec>
bool can_launch_from_this_thread() {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
    if (omp_get_level() > (omp_get_max_active_levels() > 1 ? 1 : 0)) return false;
#if KOKKOS_VERSION < 30700
    if (Kokkos::Impl::t_openmp_instance == nullptr) return false;
#endif
    return chosen_threads == 0 || chosen_threads == Exec().concurrency();
  }
#endif
  return true;
}

#define KERMES_INSTANTIATE(Exec) template bool can_launch_from_this_thread<Exec>();
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
