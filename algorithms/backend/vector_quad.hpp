#pragma once

#include <kermes/detail/backend/quad.hpp>
#include "backend/vector_isa.hpp"
#ifdef KERMES_TUNED_FOR_X86
#include <immintrin.h>
#elif defined(__aarch64__) && !defined(__CUDACC__) && !defined(KERMES_DEVICE_PASS) && !defined(KERMES_PORTABLE_KERNELS)
#define KERMES_TUNED_FOR_NEON
#include <arm_neon.h>
#endif

namespace kermes::detail {

#ifdef KERMES_TUNED_FOR_X86
/// Compilers do not find this form on their own.
struct VectorQuad {
  __m256d lanes;

  __attribute__((target("avx2,fma"))) void load(double const* from) { lanes = _mm256_loadu_pd(from); }
  __attribute__((target("avx2,fma"))) void multiply_add(double factor, double const* addends) {
    lanes = _mm256_fmadd_pd(lanes, _mm256_set1_pd(factor), _mm256_loadu_pd(addends));
  }
};

template <class Call>
__attribute__((target("avx2,fma,bmi2"), flatten)) void run_with_vector_quads(Call const& call) {
  call.template run<VectorQuad>();
}
#elif defined(KERMES_TUNED_FOR_NEON)
struct VectorQuad {
  struct {
    float64x2_t low, high;
    double operator[](int i) const { return i < 2 ? low[i % 2] : high[i % 2]; }
  } lanes;

  void load(double const* from) { lanes = {vld1q_f64(from), vld1q_f64(from + 2)}; }
  void multiply_add(double factor, double const* addends) {
    lanes = {vfmaq_n_f64(vld1q_f64(addends), lanes.low, factor),
             vfmaq_n_f64(vld1q_f64(addends + 2), lanes.high, factor)};
  }
};

template <class Call>
__attribute__((flatten)) void run_with_vector_quads(Call const& call) {
  call.template run<VectorQuad>();
}
#endif

template <class Call>
[[gnu::noinline]] void run_with_plain_quads(Call const& call) {
  call.template run<Quad>();
}

/// Runs call.run<Quad>() on the host, with the processor's own fused multiply-add and vectors where it has them.
template <class Call>
void with_best_quads(Call const& call) {
#ifdef KERMES_TUNED_FOR_X86
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_with_vector_quads(call);
#endif
#ifdef KERMES_TUNED_FOR_NEON
  run_with_vector_quads(call);
#else
  run_with_plain_quads(call);
#endif
}

}  // namespace kermes::detail
