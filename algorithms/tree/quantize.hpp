#pragma once

#include "backend/atomics.hpp"
#include "tree/gradient_units.hpp"
#include "tree/row_blocks.hpp"

namespace kermes::detail {

constexpr int exponents = 256;

/// The stored exponent, except that only zero gets 0.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t exponent_of(float x) {
  std::uint32_t const magnitude = bits_as<std::uint32_t>(x) << 1;
  return greatest<std::uint32_t>(magnitude >> 24, magnitude != 0);
}

/// Counts each channel's gradients and hessians by exponent: all that the units depend on.
struct CountExponents {
  static constexpr int threads = 256, copies = 4;  // several copies, as most rows hit the same counter
  struct Scratch {
    std::uint32_t counts[2 * exponents][copies];
  };
  RowBlocks blocks;
  Gradient const* gradients;
  std::int64_t* counts;  // (channel, g or h, exponent)

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const block = blocks[team.index()];
    share(team, 0, 2 * exponents * copies, [&](int i) { scratch.counts[i / copies][i % copies] = 0; });
    team.barrier();
    Gradient const* const mine = gradients + block.channel * blocks.rows;
    share(team, block.begin, block.end, [&](std::int64_t row) {
      Gradient const x = mine[row];
      team_add(team, &scratch.counts[exponent_of(x.g)][row & (copies - 1)], 1);
      team_add(team, &scratch.counts[exponents + exponent_of(x.h)][row & (copies - 1)], 1);
    });
    team.barrier();
    share(team, 0, 2 * exponents, [&](int i) {
      std::int64_t count = 0;
      for (std::uint32_t const part : scratch.counts[i]) count += part;
      if (count) add_atomically(&counts[block.channel * 2 * exponents + i], count);
    });
  }
};

/// Sets a channel's units from its counts, and clears those for the next tree.
struct ChooseUnits {
  static constexpr int threads = 64;
  struct Scratch {
    std::int64_t counts[2][exponents];
  };
  std::int64_t* counts;
  bool fit_16_bits;
  Units* units;
  Sums* totals;
  std::int32_t* saw_non_finite;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const channel = team.index();
    share(team, 0, 2 * exponents, [&](int i) {
      scratch.counts[i / exponents][i % exponents] = counts[channel * 2 * exponents + i];
      counts[channel * 2 * exponents + i] = 0;
    });
    team.barrier();
    share(team, 0, 2, [&](int is_hessian) {
      Units& mine = units[channel];
      choose(scratch.counts[is_hessian], is_hessian ? mine.h : mine.g, is_hessian ? mine.fine_h : mine.fine_g);
      if (is_hessian) totals[channel] = {0, 0};
    });
  }

  KOKKOS_INLINE_FUNCTION void choose(std::int64_t const* count, Unit& coarse, Unit& fine) const {
    constexpr int bits = 15, bias = 126;  // a float with stored exponent e is below 2^(e - bias)
    if (count[exponents - 1]) *saw_non_finite = 1;
    std::int64_t nonzero = 0;
    double bound = 0;
    int bulk = 1;
    for (int e = 1; e < exponents; ++e) {
      nonzero += count[e];
      if (count[e]) bulk = e;
      bound += as_double(count[e]) * power_of_two(e - bias);
    }
    // A few rows may lie above the bulk. They take a slower path, and do not coarsen the others.
    std::int64_t spare = greatest(nonzero / 1024, least<std::int64_t>(nonzero - 1, 8));

    while (bulk > 1 && count[bulk] <= spare) spare -= count[bulk--];
    int const above_all_sums = nonzero ? int(bits_as<std::uint64_t>(bound) >> 52) - 1022 : 0;
    int const finest = above_all_sums - 50, size = fit_16_bits ? greatest(bulk - bias - bits, finest) : finest;
    coarse = {power_of_two(size), power_of_two(-size)};
    fine = {power_of_two(above_all_sums - 61), power_of_two(61 - above_all_sums)};
  }
};

/// Writes each row's pair, and adds up each channel.
struct Quantize {
  static constexpr int threads = 256;
  using Scratch = Sums;
  RowBlocks blocks;
  Channels channels;
  Sums* totals;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& total) const {
    auto const block = blocks[team.index()];
    if (team.rank() == 0) total = {0, 0};
    team.barrier();
    with_widest_vectors([&] {
      Units const units = channels.units[block.channel];
      Gradient const* const gradients = channels.gradients + block.channel * blocks.rows;
      Pair* const pairs = channels.pairs + block.channel * blocks.rows;
      std::uint64_t g = 0, h = 0;  // unsigned, as gradients that are not finite are only reported later
      share(team, block.begin, block.end, [&](std::int64_t row) {
        Sums const x = units.coarse(gradients[row]);
        pairs[row] = pair_of(x);
        g += x.g;
        h += x.h;
      });
      team_add(team, &total.g, std::int64_t(g));
      team_add(team, &total.h, std::int64_t(h));
    });
    team.barrier();
    if (team.rank() > 0) return;
    add_atomically(&totals[block.channel].g, total.g);
    add_atomically(&totals[block.channel].h, total.h);
  }
};

}  // namespace kermes::detail
