#pragma once

#include "backend/shapes.hpp"
#include "tree/histograms.hpp"

namespace kermes::detail {

/// Accumulates one group's filled bins, and subtracts them from the parent's in `other`, if there is one. A bin that
/// turns out to be empty is no longer filled. One thread takes all features.
KOKKOS_FORCEINLINE_FUNCTION void accumulate_filled(GroupSums const& mine, GroupSums const& other, int bins,
                                                   std::int64_t const* bins_of_feature) {
  BinSums sum{}, parent{}, rest{};
  auto const keep = [&](GroupSums const& to, int bin, BinSums& last, auto const& next) {
    std::int64_t differences[features_per_group], any = bin == 0 || bin == bins - 1;
    for_each_lane<features_per_group>([&](int j) {
      Sums const sums = next(j);
      differences[j] = (sums.g ^ last.g[j]) | (sums.h ^ last.h[j]);
      to.bins[bin].g[j] = last.g[j] = sums.g;
      to.bins[bin].h[j] = last.h[j] = sums.h;
    });
    for (std::int64_t const difference : differences) any |= difference;
    to.filled[bin] = any != 0;
  };
  // The processor cannot foresee scattered bins.
  for (GroupSums const& sums : {mine, other})
    for (int bin = 0; sums.bins && bin < bins; ++bin)
      for (int j = 0; sums.filled[bin] && j < features_per_group; j += 8) {
        prefetch(sums.bins[bin].g + j);
        prefetch(sums.bins[bin].h + j);
      }
  for (int bin = 0; bin < bins; ++bin) {
    bool const in_mine = mine.filled[bin], in_parent = other.bins && other.filled[bin];
    if (in_mine)
      keep(mine, bin, sum, [&](int j) {
        std::int64_t const mask = -std::int64_t(bin < bins_of_feature[j]);
        return sum[j] + Sums{mine.bins[bin].g[j] & mask, mine.bins[bin].h[j] & mask};
      });
    if (in_parent) parent = other.bins[bin];
    if (in_parent || (in_mine && other.bins)) keep(other, bin, rest, [&](int j) { return parent[j] - sum[j]; });
  }
}

}  // namespace kermes::detail
