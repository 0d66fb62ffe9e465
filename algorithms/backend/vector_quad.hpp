#pragma once

#include <kermes/detail/backend/quad.hpp>
#include "backend/vector_isa.hpp"
#ifdef KERMES_TUNED_FOR_X86
#include <immintrin.h>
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
  run_with_plain_quads(call);
}

}  // namespace kermes::detail
