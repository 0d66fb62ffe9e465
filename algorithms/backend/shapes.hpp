#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// How many of `rows` each team should take, so that there are a few teams for each processor. A host thread gets only
/// one team while its rows are few: ending a team means meeting the other threads' caches.
template <class Exec>
int rows_per_team(Exec const& exec, std::int64_t rows, int min_rows, int max_rows) {
  std::int64_t const threads = exec.concurrency();
  std::int64_t const teams = on_host<Exec> ? threads * min<std::int64_t>(1 + rows / (threads * 32768), 4)
                                           : max<std::int64_t>(threads / 256, 1);
  return int(min<std::int64_t>(max<std::int64_t>(divide_up(rows, teams), min_rows), max_rows));
}

/// Into how many bands of columns sparse rows are cut, at most. A host thread takes a band of all of a node's rows,
/// and so needs no atomics. Its cache likes narrow bands, but a row should keep a few entries in each.
template <class Exec>
int bands_for(Exec const& exec, std::int64_t entries_per_row) {
  if (!on_host<Exec>) return 1;
  std::int64_t const threads = exec.concurrency(), wanted = threads * max<std::int64_t>(16 / threads, 1);
  return int(max<std::int64_t>(min(wanted, entries_per_row / 2), 1));
}

/// Whether the bands alone keep enough threads busy.
template <class Exec>
bool bands_suffice(Exec const& exec, int bands) {
  return on_host<Exec> && 4 * bands > exec.concurrency();
}

/// How many of a group's `features` one team of the split search takes, when there are `groups` to search.
/// A host's vectors span them all. A device cuts few groups finely, to wait less, and many coarsely, to do less.
template <class Exec>
int features_per_team(Exec const& exec, std::int64_t groups, int features) {
  if (on_host<Exec>) return features;
  int taken = 1;
  while (taken < features && groups * features / taken > exec.concurrency() / 1024) taken *= 2;
  return taken;
}

/// How many sorted entries one thread sweeps. A host takes whole columns if they are enough for its threads.
template <class Exec>
std::int64_t entries_per_sweep(Exec const& exec, std::int64_t entries, int columns) {
  if (on_host<Exec> && columns >= exec.concurrency()) return entries + 1;
  return max<std::int64_t>(entries / (on_host<Exec> ? 2 * exec.concurrency() : exec.concurrency()), 256);
}

/// The team shares the calls body(row, feature). Adjacent device threads, or a host's inner loop, take adjacent
/// features.
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void team_for_cells(Team const& team, int rows, int features, Body const& body) {
  if constexpr (Team::is_host) {
    for (int row = 0; row < rows; ++row)
      for (int feature = 0; feature < features; ++feature) body(row, feature);
  } else {
    for (int cell = team.rank(); cell < rows * features; cell += Team::size) body(cell / features, cell % features);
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

}  // namespace kermes::detail
