#pragma once

#include <kermes/detail/numerics/random.hpp>

#include "backend/atomics.hpp"
#include "objectives/bound_objective.hpp"
#include "ranking/queries.hpp"

// The pairs of documents that LambdaRank compares, and what each pair adds to their gradients.
namespace kermes::detail {

/// A row in its sorted place. Swapping two changes the query's metric by the gap of their gains times the gap of their
/// worths: of `worth_in_order` if the better one is ahead, else of `worth_reversed`.
struct alignas(16) Document {
  float score;
  float gain;
  float worth_in_order;
  float worth_reversed;
};

/// How likely a relevant, and an irrelevant, document is to be seen at a position. Both are 0 where it is not tracked.
struct alignas(8) Bias {
  float relevant;
  float irrelevant;
};

/// What is the same for all pairs of a query.
struct QueryTerms {
  float score_gap_factor;  // a pair's weight is divided by factor * |score gap| + offset
  float score_gap_offset;
  bool unit_change;  // every swap counts alike
  double scale;      // of the integer sums

  /// The pair's weight. It is 0 where the gains are equal.
  KOKKOS_FORCEINLINE_FUNCTION float weight(Document const& a, Document const& b, bool a_is_ahead) const {
    float const gain_gap = a.gain - b.gain;
    bool const in_order = a_is_ahead != has_sign(gain_gap);
    float const worth_gap = choose(in_order, a.worth_in_order - b.worth_in_order, a.worth_reversed - b.worth_reversed);
    float const change = choose(unit_change & exceeds(gain_gap, 0.F), 1.F, magnitude(gain_gap * worth_gap));
    return change / (score_gap_factor * magnitude(a.score - b.score) + score_gap_offset);
  }

  /// Hessians round up, so that a small one stays positive.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t fixed(float value, bool up = false) const {
    return std::int64_t(value * scale) + (up & exceeds(value, 0.F));
  }
};

/// What a pair of this weight gives to `a`. To `b` it gives the opposite gradient.
KOKKOS_FORCEINLINE_FUNCTION Gradient pair_gradient(Document const& a, Document const& b, float weight) {
  bool const a_is_worse = has_sign(a.gain - b.gain);
  float const lead = choose(a_is_worse, b.score - a.score, a.score - b.score);
  float const upset = sigmoid(-lead);
  return {choose(a_is_worse, upset, -upset) * weight, 2 * at_least(upset * (1 - upset), min_hessian) * weight};
}

KOKKOS_FORCEINLINE_FUNCTION float debiased(float weight, bool a_is_worse, Bias a, Bias b) {
  float const seen = choose(a_is_worse, b.relevant * a.irrelevant, a.relevant * b.irrelevant);
  return weight / choose(exceeds(seen, 0.F), seen, 1.F);
}

/// The documents of all queries, and the integer sums that their pairs add to.
struct PairData {
  QueryLayout queries;
  QueryTerms const* terms;
  Document const* documents;
  Bias const* biases;  // one a document, or null
  std::int64_t* g;     // one a document
  std::int64_t* h;
  std::int64_t* pull;  // one a query: the sum of |gradient| over both ends of its pairs
};

/// Some neighbouring documents of a query, each to be compared with a run of partners.
struct PairTile {
  static constexpr int width = 32;
  static constexpr int max_partners = 512;

  std::uint32_t first;
  std::uint32_t first_partner;
  std::uint16_t partners;
  bool shares_documents;  // with another tile
};

/// Pairs in which one document is among the first `top`. Each pair is worked out at both of its ends, which costs
/// less than sending a result to the other end. A host thread takes a whole tile in its vectors; a device thread, one
/// document. Either adds up a document's partners in the same order.
template <int Lanes, bool Debiased>
struct TopPairs {
  PairData data;
  PairTile const* tiles;
  int top;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    constexpr int items_per_tile = PairTile::width / Lanes;
    PairTile const tile = tiles[item / items_per_tile];
    std::int64_t const first = tile.first + item % items_per_tile * Lanes;
    if (first < data.queries.end(tile.first)) with_widest_vectors([&] { run(tile, first); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(PairTile const& tile, std::int64_t first) const {
    std::int64_t const begin = data.queries.begin(first);
    int const used = int(min<std::int64_t>(Lanes, data.queries.end(first) - first));
    QueryTerms const terms = data.terms[data.queries.query_of[first]];
    float mine[6][Lanes];  // one array a member, for the vectors
    for (int lane = 0; lane < Lanes; ++lane) {
      std::int64_t const sorted_index = first + min(lane, used - 1);
      mine[0][lane] = data.documents[sorted_index].score;
      mine[1][lane] = data.documents[sorted_index].gain;
      mine[2][lane] = data.documents[sorted_index].worth_in_order;
      mine[3][lane] = data.documents[sorted_index].worth_reversed;
      mine[4][lane] = Debiased ? data.biases[sorted_index].relevant : 0;
      mine[5][lane] = Debiased ? data.biases[sorted_index].irrelevant : 0;
    }

    float g[Lanes] = {};
    float h[Lanes] = {};
    float pull[Lanes] = {};
    int const first_place = int(first - begin);
    for (std::int64_t sorted_index = tile.first_partner; sorted_index < tile.first_partner + tile.partners;
         ++sorted_index) {
      Document const partner = data.documents[sorted_index];
      Bias const partner_bias = Debiased ? data.biases[sorted_index] : Bias{};
      int const partner_place = int(sorted_index - begin);
      for (int lane = 0; lane < Lanes; ++lane) {
        Document const document{mine[0][lane], mine[1][lane], mine[2][lane], mine[3][lane]};
        int const place = first_place + lane;
        float weight =
            choose(min(place, partner_place) < top, terms.weight(document, partner, place < partner_place), 0.F);
        if (Debiased)
          weight =
              debiased(weight, has_sign(document.gain - partner.gain), {mine[4][lane], mine[5][lane]}, partner_bias);
        Gradient const gradient = pair_gradient(document, partner, weight);
        g[lane] += gradient.g;
        h[lane] += gradient.h;
        pull[lane] += magnitude(gradient.g);
      }
    }

    std::int64_t total_pull = 0;
    for (int lane = 0; lane < used; ++lane) {
      add(tile, data.g + first + lane, terms.fixed(g[lane]));
      add(tile, data.h + first + lane, terms.fixed(h[lane], true));
      total_pull += terms.fixed(pull[lane]);
    }
    add_atomically(data.pull + data.queries.query_of[first], total_pull);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(PairTile const& tile, std::int64_t* sum, std::int64_t value) {
    if (tile.shares_documents)
      add_atomically(sum, value);
    else
      *sum = value;
  }
};

/// Draws partners for a row among the rows of its query that have another label.
struct Partners {
  QueryLayout queries;
  float const* labels;
  std::uint32_t const* label_keys;
  std::uint32_t const* by_label;
  RowIds ids;
  Random random;
  int draws;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_of(std::int64_t row, Visit const& visit) const {
    std::int64_t const begin = queries.begin(row);
    std::int64_t const end = queries.end(row);
    std::int64_t const key = std::uint32_t(~key_of(labels[row]));
    std::int64_t const first_alike = first_not_below(label_keys, begin, end, key);
    std::int64_t const alike = first_not_below(label_keys, first_alike, end, key + 1) - first_alike;
    auto const others = std::uint64_t(end - begin - alike);
    Random const stream = random.of(ids(row));
    for (int draw = 0; draw < draws && others > 0; ++draw) {
      std::int64_t const drawn = begin + std::int64_t((stream.bits(draw) >> 32) * others >> 32);
      visit(by_label[drawn < first_alike ? drawn : drawn + alike]);
    }
  }
};

struct DrawnPairs {
  PairData data;
  Partners partners;
  std::uint32_t const* sorted_index_of;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    QueryTerms const terms = data.terms[data.queries.query_of[row]];
    partners.for_each_of(row, [&](std::int64_t partner) {
      std::uint32_t const sorted_index = sorted_index_of[row];
      std::uint32_t const other = sorted_index_of[partner];
      Document const a = data.documents[sorted_index];
      Document const b = data.documents[other];
      float weight = terms.weight(a, b, sorted_index < other);
      if (data.biases) weight = debiased(weight, a.gain < b.gain, data.biases[sorted_index], data.biases[other]);
      Gradient const gradient = pair_gradient(a, b, weight);
      add_atomically(data.g + sorted_index, terms.fixed(gradient.g));
      add_atomically(data.g + other, -terms.fixed(gradient.g));
      add_atomically(data.h + sorted_index, terms.fixed(gradient.h, true));
      add_atomically(data.h + other, terms.fixed(gradient.h, true));
    });
  }
};

}  // namespace kermes::detail
