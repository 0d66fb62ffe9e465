#pragma once

#include "backend/portable_sort.hpp"

namespace kermes::detail {

/// Sorts a short segment in one pass: an entry's place is the number of those that go before it.
template <class Key>
struct SortByCounting {
  static constexpr int threads = 128, longest = 1024;
  struct Scratch {
    Key keys[longest];
    std::uint32_t values[longest];
  };
  Pairs<Key> pairs;
  std::int64_t const* offsets;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    constexpr int vector = 16;
    std::int64_t const begin = offsets[team.index()];
    auto const size = int(offsets[team.index() + 1] - begin), padded = divide_up(size, vector) * vector;
    Pairs<Key> const unsorted{scratch.keys, pairs.values ? scratch.values : nullptr};
    team_for(team, 0, size, [&](int i) { unsorted.put(i, pairs, begin + i); });
    team_for(team, size, padded, [&](int i) { scratch.keys[i] = ~Key(0); });
    team.barrier();
    with_widest_vectors([&] {
      team_for(team, 0, size, [&](int i) {
        Key const key = scratch.keys[i];
        int place = 0;
        for (int j = 0; j < padded; ++j) place += (scratch.keys[j] < key) | ((scratch.keys[j] == key) & (j < i));
        pairs.put(begin + place, unsorted, i);
      });
    });
  }
};

}  // namespace kermes::detail
