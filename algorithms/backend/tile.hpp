#pragma once

#include <atomic>
#include <thread>

#include "backend/atomics.hpp"

// A tile holds 32-bit sums in a team's scratch: for 256 bins of 16 features, or for more bins of fewer.
namespace kermes::detail {

constexpr int tile_features = 16, max_wide_features = 4, tile_cells = 256 * tile_features;
constexpr int max_rows_in_tile = 65536;  // so that 16-bit values cannot overflow a counter

struct alignas(16) Tile {
  // (bin, feature, hessian or gradient). Two-byte bins have one bin more, for those outside the tile.
  std::uint32_t counters[(tile_cells + max_wide_features) * 2];
};

/// Adds a 16-bit gradient and hessian, packed in `packed`, to one cell.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void add_to_cell(Team const& team, Tile& tile, NativeIndex at, std::uint32_t packed) {
  std::uint32_t* const cell = tile.counters + at * 2;
  auto const g = std::uint32_t(std::int32_t(packed) >> 16), h = packed & 0xffff;
  if constexpr (Team::is_host) {
    std::uint32_t const halves[2] = {h, g};
    std::uint64_t both;
    memcpy(&both, cell, sizeof both);
    both += bits_as<std::uint64_t>(halves);
    memcpy(cell, &both, sizeof both);
  } else {
    int const side = team.rank() >> 4 & 1;  // twice as many banks at a time
    team_add(team, cell + side, side ? g : h);
    team_add(team, cell + 1 - side, side ? h : g);
  }
}

/// Adds a row's two-byte bins of `Features` features to a tile that covers `bins` bins from `first_bin` on.
template <int Features, class Team, class Slice>
KOKKOS_FORCEINLINE_FUNCTION void add_wide_to_tile(Team const& team, Tile& tile, Slice const& slice,
                                                  std::uint32_t first_bin, std::uint32_t bins, std::uint32_t packed) {
  std::uint64_t all = 0;
  for (int feature = 0; !Team::is_host && feature < Features; ++feature)
    all |= std::uint64_t(slice.bin[feature]) << 16 * feature;
  KERMES_UNROLL
  for (int step = 0; step < Features; ++step) {
    int const feature = (step + team.rank()) % Features;  // neighbouring threads then meet other banks
    std::uint32_t const bin = Team::is_host ? slice.bin[step] : std::uint16_t(all >> 16 * feature);
    add_to_cell(team, tile, NativeIndex(min(bin - first_bin, bins)) * Features + feature, packed);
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
    add_to_cell(team, tile, NativeIndex(slice.bin[in_group]) * tile_features + in_group, packed);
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

  /// Adds to a sum without a lock. `shared` says if other teams may too.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void add_unlocked(Team const&, bool shared, std::int64_t& sum,
                                                       std::int64_t value) {
    if (Team::is_host && !shared)
      sum += value;
    else
      add_atomically(&sum, value);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Team const&, std::int64_t& sum, std::int64_t value) {
    if constexpr (Team::is_host)
      sum = std::int64_t(std::uint64_t(sum) + std::uint64_t(value));
    else if (value != 0)
      add_atomically(&sum, value);
  }
};

}  // namespace kermes::detail
