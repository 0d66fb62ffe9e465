#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "backend/atomics.hpp"
#include "tree/gradient_units.hpp"
#include "tree/row_blocks.hpp"

// Gradient-based sampling keeps a row with probability min(1, size / threshold) and weights it by the inverse.
namespace kermes::detail {

struct GradientSizes {
  static constexpr int buckets = 2048, shift = 20;  // eight buckets an octave
  Gradient const* gradients;
  std::int64_t rows;
  int margins;

  KOKKOS_INLINE_FUNCTION float operator()(std::int64_t row) const {
    double squares = 0;
    for (int k = 0; k < margins; ++k) {
      Gradient const x = gradients[k * rows + row];
      squares += double(x.g) * x.g + 0.1 * x.h * x.h;
    }
    return narrow(::sqrt(squares));
  }
};

struct CountSizes {
  static constexpr int threads = 256;
  struct Scratch {
    std::uint32_t counts[GradientSizes::buckets];
  };
  RowBlocks blocks;
  GradientSizes size;
  ArrayView<std::int64_t> counts;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    constexpr int buckets = GradientSizes::buckets;
    auto const block = blocks[team.index()];
    team_for(team, 0, buckets, [&](int i) { scratch.counts[i] = 0; });
    team.barrier();
    team_for(team, block.begin, block.end, [&](std::int64_t row) {
      team_add(team, &scratch.counts[(bits_as<std::uint32_t>(size(row)) >> GradientSizes::shift) % buckets], 1);
    });
    team.barrier();
    team_for(team, 0, buckets, [&](int i) {
      if (scratch.counts[i]) add_atomically(&counts[i], scratch.counts[i]);
    });
  }
};

/// Finds the threshold at which `wanted` rows are expected, taking each size as the middle of its bucket.
struct ChooseSizeThreshold {
  ArrayView<std::int64_t const> counts;
  double wanted;
  ArrayView<double> threshold;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t) const {
    constexpr int finite_buckets = GradientSizes::buckets - 8;
    double above = 0, sum_below = 0;
    for (int b = 1; b < finite_buckets; ++b) above += double(counts[b]);
    threshold(0) = 0;
    for (int b = 1; b < finite_buckets; ++b) {
      double const size = bits_as<float>(std::uint32_t(2 * b + 1) << (GradientSizes::shift - 1));
      if (above < wanted && sum_below <= size * (wanted - above)) break;
      above -= double(counts[b]);
      sum_below += size * double(counts[b]);
    }
    if (above < wanted) threshold(0) = sum_below / (wanted - above);
  }
};

/// Copies the gradients of the sampled rows, and zeros for the rest.
struct SampleRows {
  GradientSizes size;
  RowIds ids;
  Random random;
  double fraction;
  double const* size_threshold;  // null for uniform sampling
  Gradient* sampled;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    double chance = fraction;
    if (size_threshold) chance = size(row) < *size_threshold ? size(row) / *size_threshold : 1;
    bool const kept = random.uniform(ids(row)) < chance;
    double const factor = kept && size_threshold ? 1 / chance : 1;
    for (int k = 0; k < size.margins; ++k) {
      Gradient const x = size.gradients[k * size.rows + row];
      sampled[k * size.rows + row] = kept ? Gradient{narrow(x.g * factor), narrow(x.h * factor)} : Gradient{0, 0};
    }
  }
};

/// The same for even chances and one margin, without a branch.
struct SampleRowsEvenly {
  SampleRows rows;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    bool const kept = rows.random.uniform(rows.ids(row)) < rows.fraction;
    Gradient const x = rows.size.gradients[row];
    rows.sampled[row] = {kept ? x.g : 0, kept ? x.h : 0};
  }
};

}  // namespace kermes::detail
