#pragma once

#include <kermes/backend/platform.hpp>

namespace kermes::detail {

/// How many of `rows` each team should take, so that there are a few teams for each processor.
template <class Exec>
int rows_per_team(Exec const& exec, std::int64_t rows, int fewest, int most) {
  std::int64_t const teams = on_host<Exec> ? 4 * exec.concurrency() : greatest(exec.concurrency() / 256, 1);
  return int(least<std::int64_t>(greatest<std::int64_t>(divide_up(rows, teams), fewest), most));
}

/// The team shares the calls body(row, lane). Adjacent device threads, or a host's inner loop, take adjacent lanes.
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void share_cells(Team const& team, int rows, int lanes, Body const& body) {
  if constexpr (Team::is_host) {
    for (int row = 0; row < rows; ++row)
      for (int lane = 0; lane < lanes; ++lane) body(row, lane);
  } else {
    for (int cell = team.rank(); cell < rows * lanes; cell += Team::size) body(cell / lanes, cell % lanes);
  }
}

/// Calls body(lane) for independent lanes, as one vector on a host.
template <int Lanes, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_lane(Body const& body) {
#if defined(_OPENMP) && !defined(KERMES_DEVICE_PASS)
#pragma omp simd
#endif
  for (int lane = 0; lane < Lanes; ++lane) body(lane);
}

/// How a batch is laid over threads. On a device each thread has one row, with its keys in its own bank of
/// scratch, and walks several trees at once.
template <bool OnHost, int Threads>
struct WalkShape {
  static constexpr int threads = Threads, rows = 1, most_groups = 1, trees = 8;
  static constexpr std::int64_t scratch_keys = 10000;

  static constexpr std::int64_t keys_needed(std::int64_t slots) { return slots * Threads; }
  static constexpr int groups(int) { return 1; }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t* staged(std::uint32_t* scratch, int thread, int, int) {
    return scratch + thread;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void store(std::uint32_t* keys, int, int slot, std::uint32_t key) {
    keys[slot * Threads] = key;
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t load(std::uint32_t const* keys, int, std::uint32_t probe) {
    return keys[probe / 2 * Threads] + probe % 2;
  }
};

/// A host keeps one tree in its first cache while groups of rows pass. Each key is stored for both probes.
template <int Unused>
struct WalkShape<true, Unused> {
  static constexpr int threads = 1, rows = 8, most_groups = 8, trees = 1;
  static constexpr std::int64_t scratch_keys = 32768;

  static constexpr std::int64_t keys_needed(std::int64_t slots) { return slots * 2 * rows; }
  static constexpr int groups(int slots) {
    return int(least<std::int64_t>(most_groups, scratch_keys / keys_needed(greatest(slots, 1))));
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t* staged(std::uint32_t* scratch, int, int group, int slots) {
    return scratch + std::size_t(group) * slots * 2 * rows;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void store(std::uint32_t* keys, int row, int slot, std::uint32_t key) {
    keys[2 * slot * rows + row] = key;
    keys[(2 * slot + 1) * rows + row] = key + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t load(std::uint32_t const* keys, int row, std::uint32_t probe) {
    return keys[std::size_t(probe) * rows + row];
  }
};

}  // namespace kermes::detail
