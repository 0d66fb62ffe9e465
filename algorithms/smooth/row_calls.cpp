#include <kermes/detail/smooth/row_calls.hpp>
#include <kermes/detail/surrogate/guard_calls.hpp>

#include "backend/vector_quad.hpp"

namespace kermes::detail {

template <class Call>
void run_in_library(Call const& call) {
  with_best_quads(call);
}

template void run_in_library(SmoothValues const&);
template void run_in_library(PlaneValues const&);
template void run_in_library(SmoothDerivatives const&);
template void run_in_library(SmoothErrors const&);
template void run_in_library(GuardedValues const&);
template void run_in_library(OfferedRow const&);

}  // namespace kermes::detail
