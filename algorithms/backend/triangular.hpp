#pragma once

#include "backend/views.hpp"
#ifdef KERMES_KOKKOS_KERNELS
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBatched_Trsv_Serial_Impl.hpp>
#endif

namespace kermes::detail {

/// Solves with the lower or upper triangle of a square matrix whose columns lie `stride` apart, in place, on one
/// thread. Without Kokkos Kernels, a twin takes the same steps.
template <bool Lower>
KOKKOS_FORCEINLINE_FUNCTION void solve_triangle(double* matrix, int stride, int size, double* b) {
#ifdef KERMES_KOKKOS_KERNELS
  namespace batched = KokkosBatched;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  Kokkos::View<double**, Kokkos::LayoutStride, Kokkos::AnonymousSpace, Unmanaged> const triangle(
      matrix, Kokkos::LayoutStride(size, 1, size, stride));
  ArrayView<double> const right(b, size);
  batched::SerialTrsv<std::conditional_t<Lower, batched::Uplo::Lower, batched::Uplo::Upper>,
                      batched::Trans::NoTranspose, batched::Diag::NonUnit,
                      batched::Algo::Trsv::Unblocked>::invoke(1.0, triangle, right);
#else
  for (int step = 0; step < size; ++step) {
    int const j = Lower ? step : size - 1 - step;
    b[j] /= matrix[j * stride + j];
    for (int i = Lower ? j + 1 : 0; i < (Lower ? size : j); ++i) b[i] -= matrix[j * stride + i] * b[j];
  }
#endif
}

}  // namespace kermes::detail
