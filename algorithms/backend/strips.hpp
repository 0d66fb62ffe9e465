#pragma once

#include "backend/shapes.hpp"

namespace kermes::detail {

/// Dense work in doubles. A host thread takes a strip of adjacent entries, enough to keep its vector units busy;
/// a device thread takes one entry.
template <class Exec>
struct Strips {
  static constexpr int length = on_host<Exec> ? 32 : 1;
  static constexpr int vector = on_host<Exec> ? 4 : 1;
  /// The rows of a tile in scratch, and the distance between its lines, which on a device spreads them over the banks.
  static constexpr int tile_rows = on_host<Exec> ? 32 : 16;
  static constexpr int tile_stride = on_host<Exec> ? 32 : 17;
  /// Work arrays should fit a host's cache, but be enough to fill a device.
  static constexpr std::int64_t batch_bytes = on_host<Exec> ? 8 << 20 : 256 << 20;
};

/// A thread's own work arrays, as a member of the team's scratch. A host keeps them there, since its stack may be
/// small. A device thread declares a `Local` and keeps them in that.
template <class Exec, class T, bool OnHost = on_host<Exec>>
struct ThreadArrays {
  using Local = T;
  KOKKOS_FORCEINLINE_FUNCTION T& get(Local& local) { return local; }
};

template <class Exec, class T>
struct ThreadArrays<Exec, T, true> {
  struct Local {};
  KOKKOS_FORCEINLINE_FUNCTION T& get(Local&) { return arrays; }
  alignas(64) T arrays;
};

/// The threads of a team that has `DeviceThreads` on a device.
template <class Exec, int DeviceThreads>
constexpr int team_size = on_host<Exec> ? 1 : DeviceThreads;

/// Takes factors[n] * lines[n * line_step + i] from sums[i], with one fma for each n from 0 up to `count`, in that
/// order. The sums stay in registers.
template <int Length>
KOKKOS_FORCEINLINE_FUNCTION void subtract_lines(double* sums, int count, double const* factors, double const* lines,
                                                int line_step) {
  double held[Length];
  for_each_lane<Length>([&](int i) { held[i] = sums[i]; });
  for (int n = 0; n < count; ++n) {
    double const factor = -factors[n];
    double const* const line = lines + n * line_step;
    for_each_lane<Length>([&](int i) { held[i] = ::fma(factor, line[i], held[i]); });
  }
  for_each_lane<Length>([&](int i) { sums[i] = held[i]; });
}

}  // namespace kermes::detail
