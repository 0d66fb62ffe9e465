#pragma once

// For the few functions that kernels call but whose headers must not include Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define KERMES_HOST_DEVICE __host__ __device__
#else
#define KERMES_HOST_DEVICE
#endif
