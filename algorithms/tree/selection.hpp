#pragma once

#include "backend/atomics.hpp"
#include "backend/launch.hpp"

// Choosing among a few items in one team, with a result that does not depend on timing.
namespace kermes::detail {

constexpr int shaping_threads = 256;

struct ShapingScratch {
  std::uint32_t counts[shaping_threads];
};

/// Calls visit(i, number) for each i from `begin` up to `end` that is `chosen`, numbering them in order.
/// Returns how many there are.
template <class Team, class Chosen, class Visit>
KOKKOS_INLINE_FUNCTION int enumerate(Team const& team, ShapingScratch& scratch, int begin, int end,
                                     Chosen const& chosen, Visit const& visit) {
  int const length = max(divide_up(end - begin, int(Team::size)), 1);
  int const busy = min(divide_up(end - begin, length), int(Team::size));
  int const first = min(begin + team.rank() * length, end), last = min(first + length, end);
  int mine = 0, number = 0, total = 0;
  for (int i = first; i < last; ++i) mine += chosen(i);
  scratch.counts[team.rank()] = mine;
  team.barrier();
  for (int thread = 0; thread < busy; ++thread) {
    total += int(scratch.counts[thread]);
    if (thread < team.rank()) number = total;
  }
  for (int i = first; i < last; ++i)
    if (chosen(i)) visit(i, number++);
  team.barrier();
  return total;
}

/// The key that stands at `place`, from 0, if key(0) up to key(count) are sorted downwards; 0 past their end.
/// It begins with a barrier.
template <class Team, class Key>
KOKKOS_INLINE_FUNCTION std::uint64_t nth_largest(Team const& team, ShapingScratch& scratch, int count,
                                                 std::uint32_t place, Key const& key) {
  constexpr int bits = 4, digits = 1 << bits;
  std::uint64_t found = 0;
  team.barrier();
  team_for(team, 0, digits * 64 / bits, [&](int i) { scratch.counts[i] = 0; });
  team.barrier();
  for (int shift = 64 - bits; shift >= 0; shift -= bits) {
    std::uint32_t* const counts = scratch.counts + shift / bits * digits;
    team_for(team, 0, count, [&](int i) {
      std::uint64_t const digit = (key(i) ^ found) >> shift;
      if (digit > 0 && digit < digits) team_add(team, counts + digit, 1);
    });
    team.barrier();
    std::uint64_t digit = digits - 1;
    for (; digit > 0 && counts[digit] <= place; --digit) place -= counts[digit];
    found |= digit << shift;
  }
  return found;
}

}  // namespace kermes::detail
