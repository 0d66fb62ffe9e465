#pragma once

#include <atomic>
#include <thread>

#include "backend/atomics.hpp"

// A tile holds 32-bit sums for 256 bins of 16 features, in a team's scratch.
namespace kermes::detail {

constexpr int tile_bins = 256, tile_features = 16;
constexpr int max_rows_in_tile = 65536;  // so that 16-bit values cannot overflow a counter

struct alignas(16) Tile {
  std::uint32_t counters[tile_bins * tile_features * 2];  // (bin, feature, hessian or gradient)
};

/// Adds a 16-bit gradient and hessian, packed in `packed`, to one cell.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void add_to_cell(Team const& team, Tile& tile, NativeIndex bin, int in_group,
                                             std::uint32_t packed) {
  std::uint32_t* const cell = tile.counters + (bin * tile_features + in_group) * 2;
  auto const g = std::uint32_t(std::int32_t(packed) >> 16), h = packed & 0xffff;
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

/// Adds a row of one-byte bins, of which the first `Features` matter.
template <int Features, class Team, class Slice>
KOKKOS_FORCEINLINE_FUNCTION void add_to_tile(Team const& team, Tile& tile, Slice const& slice, std::uint32_t packed) {
#ifdef KERMES_CUDA_PASS
  // Thread t visits feature step ^ t, and half of a warp adds the gradient first, so its 32 adds meet 32 banks.
  int const thread = team.rank(), side = thread >> 4 & 1;
  auto const row = bits_as<uint4>(slice);
  std::uint32_t const a = thread & 4 ? row.y : row.x, b = thread & 4 ? row.x : row.y;
  std::uint32_t const c = thread & 4 ? row.w : row.z, d = thread & 4 ? row.z : row.w;
  std::uint32_t const words[4] = {thread & 8 ? c : a, thread & 8 ? d : b, thread & 8 ? a : c, thread & 8 ? b : d};
  auto const g = std::uint32_t(std::int32_t(packed) >> 16), h = packed & 0xffff;
  std::uint32_t const first = side ? g : h, second = side ? h : g;
  KERMES_UNROLL
  for (int step = 0; step < tile_features; ++step) {
    std::uint32_t const bin = __byte_perm(words[step / 4], 0, 0x4440 | ((step ^ thread) & 3));
    std::uint32_t const at = bin * 32 + ((step ^ thread) & 15) * 2 + side;
    atomicAdd(tile.counters + at, first);
    atomicAdd(tile.counters + (at ^ 1), second);
  }
#else
  KERMES_UNROLL
  for (int in_group = 0; in_group < Features; ++in_group)
    add_to_cell(team, tile, slice.bin[in_group], in_group, packed);
#endif
}

/// Guards the 64-bit sums that tiles are flushed to. Devices add atomically. A host is faster with locks, one for each
/// stripe of the bins, so that several threads can flush to one histogram at a time.
struct SumGuard {
  struct alignas(64) Lock {
    std::atomic<bool> held{false};
  };
  static constexpr int lock_count = 512, stripes = 16;
  Lock* locks;

  /// Covers `bins` bins of the histogram `key` with calls work(first bin, end bin). `shared` says if others may too.
  template <class Team, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void by_stripes([[maybe_unused]] Team const& team, [[maybe_unused]] std::uint32_t key,
                                              int bins, [[maybe_unused]] bool shared, Work const& work) const {
#ifndef KERMES_DEVICE_PASS
    if (shared) {
      for (std::uint32_t left = (1U << stripes) - 1, turn = team.index(), misses = 0; left; ++turn) {
        int const stripe = int(turn * 7 % stripes);
        if (!(left >> stripe & 1)) continue;
        std::atomic<bool>& held = locks[(key * stripes + stripe) % lock_count].held;
        if (held.load(std::memory_order_relaxed) || held.exchange(true, std::memory_order_acquire)) {
          if (++misses % 1024 == 0) std::this_thread::yield();
          continue;
        }
        work(bins * stripe / stripes, bins * (stripe + 1) / stripes);
        held.store(false, std::memory_order_release);
        left ^= 1U << stripe;
      }
      return;
    }
#endif
    work(0, bins);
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
