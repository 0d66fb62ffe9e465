#pragma once

#include <algorithm>

#include "backend/launch.hpp"

namespace kermes::detail {

struct TeamSortScratch {
  static constexpr int capacity = 1024;
  std::uint64_t values[capacity];
};

/// A bitonic network in which every exchange ascends, so that places past the end need no padding.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void sort_by_network(Team const& team, std::uint64_t* values, int count) {
  for (int size = 2; size < 2 * count; size *= 2)
    for (int distance = size / 2; distance > 0; distance /= 2) {
      team_for(team, 0, count, [&](int i) {
        int const other = i ^ (distance == size / 2 ? size - 1 : distance);
        if (other < i || other >= count) return;
        std::uint64_t const a = values[i], b = values[other];
        values[i] = min(a, b);
        values[other] = max(a, b);
      });
      team.barrier();
    }
}

/// Puts at least the `ends` lowest and the `ends` highest of some distinct values in their sorted places.
/// It begins and ends with a barrier.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void sort_ends(Team const& team, [[maybe_unused]] TeamSortScratch& scratch,
                                           std::uint64_t* values, int count, [[maybe_unused]] int ends) {
  team.barrier();
  if constexpr (Team::is_host) {
#ifndef KERMES_DEVICE_PASS
    if (count <= 3 * std::int64_t(ends)) return std::sort(values, values + count);
    std::nth_element(values, values + ends, values + count);
    std::nth_element(values + ends, values + count - ends, values + count);
    std::sort(values, values + ends);
    std::sort(values + count - ends, values + count);
#endif
  } else if (count > TeamSortScratch::capacity) {
    sort_by_network(team, values, count);
  } else {
    team_for(team, 0, count, [&](int i) { scratch.values[i] = values[i]; });
    team.barrier();
    sort_by_network(team, scratch.values, count);
    team_for(team, 0, count, [&](int i) { values[i] = scratch.values[i]; });
    team.barrier();
  }
}

}  // namespace kermes::detail
