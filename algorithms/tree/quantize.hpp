#pragma once

#include "backend/atomics.hpp"
#include "tree/gradient_units.hpp"
#include "tree/row_blocks.hpp"

namespace kermes::detail {

// Exponents are counted in four tables: of gradients and of hessians, first for uncertain rows and then for settled
// ones.
constexpr int exponents = 256, exponent_counts = 4 * exponents;

/// A settled row, such as one whose class is beyond doubt, has a small gradient because it has little left to teach.
KOKKOS_FORCEINLINE_FUNCTION bool is_settled(Gradient x, float weight) { return x.h < weight / 256; }

/// The stored exponent, except that only zero gets 0.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t exponent_of(float x) {
  std::uint32_t const magnitude = bits_as<std::uint32_t>(x) << 1;
  return max<std::uint32_t>(magnitude >> 24, magnitude != 0);
}

/// Counts each gradient column's gradients and hessians by exponent: all that the units depend on.
struct CountExponents {
  static constexpr int threads = 256, copies = 4;  // several copies, as most rows hit the same counter
  struct Scratch {
    std::uint32_t counts[exponent_counts][copies];
  };
  RowBlocks blocks;
  Gradient const* gradients;
  RowWeights weights;
  ArrayView<std::int64_t> counts;  // (gradient column, table, exponent)

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const block = blocks[team.index()];
    team_for(team, 0, exponent_counts * copies, [&](int i) { scratch.counts[i / copies][i % copies] = 0; });
    team.barrier();
    Gradient const* const mine = gradients + block.gradient_column * blocks.rows;
    team_for(team, block.begin, block.end, [&](std::int64_t row) {
      Gradient const x = mine[row];
      std::uint32_t const first = is_settled(x, weights(row)) ? 2 * exponents : 0;
      team_add(team, &scratch.counts[first + exponent_of(x.g)][row & (copies - 1)], 1);
      team_add(team, &scratch.counts[first + exponents + exponent_of(x.h)][row & (copies - 1)], 1);
    });
    team.barrier();
    team_for(team, 0, exponent_counts, [&](int i) {
      std::int64_t count = 0;
      for (std::uint32_t const part : scratch.counts[i]) count += part;
      if (count) add_atomically(&counts[block.gradient_column * exponent_counts + i], count);
    });
  }
};

/// Sets a gradient column's units from its counts, and clears those for the next tree.
struct ChooseUnits {
  static constexpr int threads = 64;
  struct Scratch {
    std::int64_t counts[2][exponents], uncertain[2][exponents];
  };
  ArrayView<std::int64_t> counts;
  bool fit_16_bits;
  ArrayView<Units> units;
  ArrayView<Sums> totals;
  ArrayView<std::int32_t> saw_non_finite;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const gradient_column = team.index();
    team_for(team, 0, 2 * exponents, [&](int i) {
      std::int64_t &uncertain = counts(gradient_column * exponent_counts + i),
                   &settled = counts(gradient_column * exponent_counts + 2 * exponents + i);
      scratch.uncertain[i / exponents][i % exponents] = uncertain;
      scratch.counts[i / exponents][i % exponents] = uncertain + settled;
      uncertain = settled = 0;
    });
    team.barrier();
    team_for(team, 0, 2, [&](int is_hessian) {
      Units& mine = units[gradient_column];
      choose(scratch.counts[is_hessian], scratch.uncertain[is_hessian], is_hessian ? mine.h : mine.g,
             is_hessian ? mine.fine_h : mine.fine_g);
      if (is_hessian) totals[gradient_column] = {0, 0};
    });
  }

  KOKKOS_INLINE_FUNCTION void choose(std::int64_t const* count, std::int64_t const* uncertain, Unit& coarse,
                                     Unit& fine) const {
    constexpr int bits = 15, bias = 126;  // a float with stored exponent e is below 2^(e - bias)
    if (count[exponents - 1]) saw_non_finite(0) = 1;
    std::int64_t nonzero = 0;
    double bound = 0;
    int bulk = 1;
    for (int e = 1; e < exponents; ++e) {
      nonzero += count[e];
      if (count[e]) bulk = e;
      bound += as_double(count[e]) * power_of_two(e - bias);
    }
    // A few rows may lie above the bulk. They take a slower path, and do not coarsen the others.
    std::int64_t spare = max(nonzero / 1024, min<std::int64_t>(nonzero - 1, 8));

    while (bulk > 1 && count[bulk] <= spare) spare -= count[bulk--];
    int const above_all_sums = nonzero ? int(bits_as<std::uint64_t>(bound) >> 52) - 1022 : 0;
    int const finest = above_all_sums - 50;
    int size = fit_16_bits ? max(bulk - bias - bits, finest) : finest;

    // If many rows would round to nothing, they get the 16 bits, and the bulk takes a further digit.
    auto const blinds_many = [&] {
      std::int64_t blinded = 0;
      for (int e = 1; e <= min(size - 3 + bias, exponents - 1); ++e) blinded += uncertain[e];
      return blinded > max<std::int64_t>(nonzero / 512, 8);
    };
    while (size > finest && blinds_many()) size = max(size - 16, finest);
    coarse = {power_of_two(size), power_of_two(-size)};
    fine = {power_of_two(above_all_sums - 61), power_of_two(61 - above_all_sums)};
  }
};

/// Writes each row's packed gradient, and adds up each gradient column.
struct Quantize {
  static constexpr int threads = 256;
  using Scratch = Sums;
  RowBlocks blocks;
  GradientColumns gradient_columns;
  ArrayView<Sums> totals;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& total) const {
    auto const block = blocks[team.index()];
    if (team.rank() == 0) total = {0, 0};
    team.barrier();
    with_widest_vectors([&] {
      Units const units = gradient_columns.units[block.gradient_column];
      Gradient const* const gradients = gradient_columns.gradients + block.gradient_column * blocks.rows;
      PackedGradient* const packed = gradient_columns.packed + block.gradient_column * blocks.rows;
      std::uint64_t g = 0, h = 0;  // unsigned, as gradients that are not finite are only reported later
      team_for(team, block.begin, block.end, [&](std::int64_t row) {
        Sums const x = units.coarse(gradients[row]);
        packed[row] = pack(x);
        g += x.g;
        h += x.h;
      });
      team_add(team, &total.g, std::int64_t(g));
      team_add(team, &total.h, std::int64_t(h));
    });
    team.barrier();
    if (team.rank() > 0) return;
    add_atomically(&totals[block.gradient_column].g, total.g);
    add_atomically(&totals[block.gradient_column].h, total.h);
  }
};

}  // namespace kermes::detail
