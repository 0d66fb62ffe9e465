#pragma once

namespace kermes::detail {

/// For hosts that know nothing of Kokkos. What it starts is stopped at exit.
void start_kokkos_unless_running();

}  // namespace kermes::detail
