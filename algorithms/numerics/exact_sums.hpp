#pragma once

#include <kermes/detail/numerics/elementary.hpp>

#include "backend/atomics.hpp"
#include "backend/launch.hpp"
#include "collectives/combine.hpp"

namespace kermes::detail {

/// A fixed-point number that spans every double, in digits of 32 bits with room for carries. After the digits come
/// the counts of terms that were +infinity and -infinity; NaN counts as both.
struct LongSum {
  static constexpr int digits = 68;
  static constexpr int words = digits + 2;
  static constexpr int lowest_exponent = -1075;

  /// Calls add(word, amount) for each part of `term`.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION static void split(double term, Add const& add) {
    if (!is_finite(term)) {
      add(digits, std::int64_t(is_nan(term) || !has_sign(term)));
      add(digits + 1, std::int64_t(is_nan(term) || has_sign(term)));
      return;
    }
    int const biased = exponent_of(term) + 1023;
    int const place = max(biased, 1);
    auto const size =
        std::int64_t((bits_as<std::uint64_t>(term) & ((1ULL << 52) - 1)) | std::uint64_t(biased > 0) << 52);
    std::int64_t const significand = has_sign(term) ? -size : size;
    std::int64_t const upper = significand >> (32 - place % 32);
    add(place / 32, std::int64_t(std::uint32_t(std::uint64_t(significand) << place % 32)));
    add(place / 32 + 1, std::int64_t(std::uint32_t(upper)));
    add(place / 32 + 2, upper >> 32);
  }
};

template <class Term, class Sizes>
struct SumKernel {
  static constexpr int threads = 256;
  static constexpr int copies = Sizes::sum_copies;
  static constexpr int batch = Sizes::template vector_width<256>;  // terms that a thread works out together
  struct Scratch {
    std::int64_t words[LongSum::words * copies];
  };

  Term term;
  std::int64_t count;
  int teams_per_sum;
  ArrayView<std::int64_t> totals;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const sum = team.index() / teams_per_sum;
    int const part = team.index() % teams_per_sum;
    std::int64_t const begin = count * part / teams_per_sum;
    std::int64_t const end = count * (part + 1) / teams_per_sum;
    team_for(team, 0, LongSum::words * copies, [&](int word) { scratch.words[word] = 0; });
    team.barrier();
    for (std::int64_t first = begin + team.rank(); first < end; first += batch * Team::size) {
      int const size = int(min(std::int64_t(batch), end - first));
      double terms[batch];
      with_widest_vectors([&] {
        for (int i = 0; i < size; ++i) terms[i] = term(sum, first + i);
      });
      for (int i = 0; i < size; ++i)
        LongSum::split(terms[i], [&](int word, std::int64_t amount) {
          team_add(team, scratch.words + word * copies + (team.rank() + i) % copies, amount);
        });
    }
    team.barrier();
    team_for(team, 0, LongSum::words, [&](int word) {
      std::int64_t total = 0;
      for (int lane = 0; lane < copies; ++lane) total += scratch.words[word * copies + lane];
      if (total == 0) return;
      std::int64_t const to = std::int64_t(sum) * LongSum::words + word;
      add_atomically(&totals(to), std::int64_t(std::uint32_t(total)));
      if (total >> 32 != 0) add_atomically(&totals(to + 1), total >> 32);
    });
  }
};

/// Sums over rows and ranks that round only once, at the end. So they depend on no order, lose nothing to an outlier,
/// and scale exactly with a power of two.
template <class Exec>
class ExactSums {
 public:
  ExactSums(Exec const& exec, Communicator const& ranks, int sums);

  /// Queues, for each sum k, the total of term(k, i) over all i below `count` on all ranks.
  /// Returns where the totals will be, in the memory of Exec.
  template <class Term>
  double const* queue(Exec const& exec, char const* label, std::int64_t count, Term const& term) {
    int const teams = int(min<std::int64_t>(divide_up<std::int64_t>(count, Tuning<Exec>::min_streamed_rows),
                                            Tuning<Exec>::max_sum_teams));
    fill(exec, words_, 0);
    for_each_team(exec, label, std::int64_t(teams) * std::int64_t(totals_.size()),
                  SumKernel<Term, Tuning<Exec>>{term, count, teams, words_});
    round_totals(exec);
    return totals_.data();
  }

  /// The same, waiting for the totals.
  template <class Term>
  std::vector<double> operator()(Exec const& exec, char const* label, std::int64_t count, Term const& term) {
    return to_host(exec, queue(exec, label, count, term), totals_.size());
  }

 private:
  void round_totals(Exec const& exec);

  Array<std::int64_t, Exec> words_;
  Array<double, Exec> totals_;
  DeviceCombiner<Exec> combiner_;
};

/// The power of two that takes a positive `total` to between 2^60 and 2^61, so that its parts can be integers.
KOKKOS_INLINE_FUNCTION double fixed_point_scale(double total) {
  return power_of_two(min(60 - exponent_of(total), 1000));
}

}  // namespace kermes::detail
