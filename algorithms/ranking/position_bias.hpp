#pragma once

#include "ranking/pairs.hpp"

// Unbiased LambdaMART (Hu, Wang, Peng and Li, 2019), as XGBoost has it. A row's position is its place in the query
// as it was shown, which is the order of the identities.
namespace kermes::detail {

/// The term of sum 2 p + 0 or 1: what a query's pairs cost at position p, where that is the better or the worse end.
struct PositionCost {
  PairData data;
  Partners partners;
  RowWeights weights;
  ArrayView<std::uint32_t const> by_identity;
  ArrayView<std::uint32_t const> sorted_index_of;
  int positions;
  int top;  // 0 where pairs are drawn

  KOKKOS_INLINE_FUNCTION double operator()(int sum, std::int64_t query) const {
    std::int64_t const begin = data.queries.offsets[query];
    std::int64_t const end = min(data.queries.offsets[query + 1], begin + positions);
    if (begin + sum / 2 >= end || weights(begin) == 0) return 0;
    std::int64_t const row = by_identity[begin + sum / 2];
    double total = 0;
    auto const add = [&](std::int64_t other) {
      total += cost(data.terms[query], sorted_index_of[row], sorted_index_of[other], sum % 2 != 0);
    };
    for (std::int64_t shown = begin; shown < end; ++shown) {
      std::int64_t const other = by_identity[shown];
      if (top == 0)
        partners.for_each_of(other, [&](std::int64_t drawn) {
          if (other == row || drawn == row) add(other == row ? drawn : other);
        });
      else if (min(sorted_index_of[row], sorted_index_of[other]) - begin < top)
        add(other);
    }
    return total;
  }

  KOKKOS_INLINE_FUNCTION double cost(QueryTerms const& terms, std::uint32_t sorted_index, std::uint32_t other,
                                     bool as_worse) const {
    Document const a = data.documents[sorted_index];
    Document const b = data.documents[other];
    float const seen = as_worse ? data.biases[other].relevant : data.biases[other].irrelevant;
    if (seen == 0 || a.gain == b.gain || (a.gain < b.gain) != as_worse) return 0;
    return softplus(as_worse ? b.score - a.score : a.score - b.score) * terms.weight(a, b, sorted_index < other) / seen;
  }
};

/// Each position's bias is its cost relative to the first position's, to a power.
struct UpdateBias {
  double const* costs;
  double power;
  ArrayView<Bias> biases;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t position) const {
    if (costs[0] >= 1e-16) biases[position].relevant = of(costs[2 * position] / costs[0]);
    if (costs[1] >= 1e-16) biases[position].irrelevant = of(costs[2 * position + 1] / costs[1]);
  }

  KOKKOS_INLINE_FUNCTION float of(double ratio) const {
    double const bias = min(exp(power * log(ratio)), 1e16);
    return bias < 1e-16 ? 0 : float(bias);
  }
};

}  // namespace kermes::detail
