#pragma once

#include <mutex>

#include "backend/atomics.hpp"

// A tile holds 32-bit sums for 256 bins of 16 features, in a team's scratch.
namespace kermes::detail {

constexpr int tile_bins = 256, tile_lanes = 16;
constexpr int most_rows_in_tile = 65536;  // so that 16-bit values cannot overflow a counter

struct alignas(16) Tile {
  std::uint32_t counters[tile_bins * tile_lanes * 2];  // (bin, lane, hessian or gradient)
};

/// Adds a 16-bit gradient and hessian, packed in `pair`, to one cell.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void add_to_cell(Team const& team, Tile& tile, NativeIndex bin, int lane,
                                             std::uint32_t pair) {
  std::uint32_t* const cell = tile.counters + (bin * tile_lanes + lane) * 2;
  auto const g = std::uint32_t(std::int32_t(pair) >> 16), h = pair & 0xffff;
  if constexpr (Team::is_host) {
    std::uint32_t const halves[2] = {h, g};
    std::uint64_t both;
    memcpy(&both, cell, sizeof both);
    both += bits_as<std::uint64_t>(halves);
    memcpy(cell, &both, sizeof both);
  } else {
    team_add(team, cell, h);
    team_add(team, cell + 1, g);
  }
}

/// Adds a row of one-byte bins, of which the first `Lanes` matter.
template <int Lanes, class Team, class Slice>
KOKKOS_FORCEINLINE_FUNCTION void add_to_tile(Team const& team, Tile& tile, Slice const& slice, std::uint32_t pair) {
#ifdef KERMES_CUDA_PASS
  // Thread t visits lane step ^ t, and half of a warp adds the gradient first, so its 32 adds meet 32 banks.
  int const thread = team.rank(), side = thread >> 4 & 1;
  auto const row = bits_as<uint4>(slice);
  std::uint32_t const a = thread & 4 ? row.y : row.x, b = thread & 4 ? row.x : row.y;
  std::uint32_t const c = thread & 4 ? row.w : row.z, d = thread & 4 ? row.z : row.w;
  std::uint32_t const words[4] = {thread & 8 ? c : a, thread & 8 ? d : b, thread & 8 ? a : c, thread & 8 ? b : d};
  auto const g = std::uint32_t(std::int32_t(pair) >> 16), h = pair & 0xffff;
  std::uint32_t const first = side ? g : h, second = side ? h : g;
  KERMES_UNROLL
  for (int step = 0; step < tile_lanes; ++step) {
    std::uint32_t const bin = __byte_perm(words[step / 4], 0, 0x4440 | ((step ^ thread) & 3));
    std::uint32_t const at = bin * 32 + ((step ^ thread) & 15) * 2 + side;
    atomicAdd(tile.counters + at, first);
    atomicAdd(tile.counters + (at ^ 1), second);
  }
#else
  KERMES_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) add_to_cell(team, tile, slice.bin[lane], lane, pair);
#endif
}

/// Guards the 64-bit sums that tiles are flushed to. Devices add atomically; a host is faster with a lock.
struct SumGuard {
  static constexpr int lock_count = 256;
  std::mutex* locks;

  template <class Team, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void hold(Team const&, [[maybe_unused]] std::uint32_t key, Work const& work) const {
#ifndef KERMES_DEVICE_PASS
    std::lock_guard const lock(locks[key % lock_count]);
#endif
    work();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Team const&, std::int64_t& sum, std::int64_t value) {
    if constexpr (Team::is_host)
      sum += value;
    else if (value != 0)
      add_atomically(&sum, value);
  }
};

}  // namespace kermes::detail
