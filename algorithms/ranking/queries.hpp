#pragma once

#include <kermes/detail/numerics/elementary.hpp>

#include "backend/sort.hpp"
#include "objectives/labels.hpp"
#include "objectives/targets.hpp"

namespace kermes::detail {

/// A rank's query groups, as kernels see them. `sorted_index` counts the rows once each query has been
/// sorted.
struct QueryLayout {
  ArrayView<std::int64_t const> offsets;
  ArrayView<std::uint32_t const> query_of;  // a row or sorted index

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t begin(std::int64_t sorted_index) const {
    return offsets[query_of[sorted_index]];
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t end(std::int64_t sorted_index) const {
    return offsets[query_of[sorted_index] + 1];
  }
};

/// The rows of each query in descending order of a value. Equal values are in the order of the rows' identities.
template <class Exec>
struct Ordering {
  Array<std::uint32_t, Exec> keys;  // ascending: the complement of the value's key
  Array<std::uint32_t, Exec> rows;
};

/// The first index from `begin` up to `end` whose key is not below `key`.
template <class Key>
KOKKOS_INLINE_FUNCTION std::int64_t first_not_below(Key const* keys, std::int64_t begin, std::int64_t end,
                                                    std::int64_t key) {
  while (begin < end) {
    std::int64_t const middle = begin + (end - begin) / 2;
    if (std::int64_t(keys[middle]) < key)
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

/// The exponent of the least power of two above `x`, which is positive.
KOKKOS_FORCEINLINE_FUNCTION int bits_above(double x) { return exponent_of(x) + 1; }

KOKKOS_FORCEINLINE_FUNCTION float gain_of(float label, bool exponential) {
  return exponential ? float(power_of_two(int(label)) - 1) : label;
}

inline LabelRule gain_rule(bool exponential) {
  return exponential ? LabelRule{"whole labels from 0 to 31, unless ndcg_exp_gain=false", 0, 31, true}
                     : LabelRule::not_negative();
}

/// Whether any rank was given query groups. Collective.
template <class Exec>
bool has_queries(Targets<Exec> const& targets);

/// Sorts and sums within query groups. Rows without groups are one query, which only a single rank can hold.
template <class Exec>
class Queries {
 public:
  Queries(Exec const& exec, Targets<Exec> const& targets, std::string const& user);

  std::int64_t count() const { return std::int64_t(offsets_.size()) - 1; }
  QueryLayout layout() const { return {offsets_, query_of_}; }
  /// The rows of each query in the order of their identities.
  Array<std::uint32_t, Exec> const& by_identity() const { return by_identity_; }
  /// For each place in a query, 1 / log2(place + 2).
  Array<double, Exec> const& discounts() const { return discounts_; }
  /// The rows of this rank's longest query.
  std::int64_t longest() const { return std::int64_t(discounts_.size()); }

  /// Allocates only where `order` is still empty.
  void sort(Exec const& exec, float const* values, Ordering<Exec>& order) {
    sort_again(exec, values, by_identity_.data(), order);
  }

  /// The same, but equal values keep the order of `unsorted`, which may be that of `order` itself.
  void sort_again(Exec const& exec, float const* values, std::uint32_t const* unsorted, Ordering<Exec>& order);

  /// Queues the sums of term(sorted_index) over all earlier sorted indices, one entry more than there are rows. They
  /// wrap around, so only differences within a query need fit.
  template <class Term>
  void running_sums(Exec const& exec, Array<std::int64_t, Exec>& sums, Term const& term) {
    make_room(exec, "kermes::running_sums", sums, rows_ + 1);
    for_each(exec, "kermes::running_terms", rows_ + 1, Store<Term>{term, rows_, sums});
    sorter_.exclusive_sum(exec, sums.data(), rows_ + 1);
  }

  /// For each query, the discounted gain of its best `cutoff` labels.
  Array<double, Exec> ideal_gains(Exec const& exec, float const* labels, int cutoff, bool exponential);

  template <class Term>
  struct Store {
    Term term;
    std::int64_t rows;
    ArrayView<std::int64_t> sums;

    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t sorted_index) const {
      sums[sorted_index] = sorted_index < rows ? term(sorted_index) : 0;
    }
  };

 private:
  std::int64_t rows_;
  Array<std::int64_t, Exec> offsets_;
  Array<std::uint32_t, Exec> query_of_;
  Array<std::uint32_t, Exec> by_identity_;
  Array<double, Exec> discounts_;
  Sorter<Exec> sorter_;
};

/// The sum of the terms from `begin` up to `end`, given their running sums.
KOKKOS_FORCEINLINE_FUNCTION double between(std::int64_t const* sums, std::int64_t begin, std::int64_t end) {
  return double(std::int64_t(std::uint64_t(sums[end]) - std::uint64_t(sums[begin])));
}

/// The term that counts relevant rows, for labels of 0 or 1.
struct Relevance {
  float const* labels;
  ArrayView<std::uint32_t const> rows;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::int64_t sorted_index) const {
    return labels[rows[sorted_index]] > 0;
  }
};

}  // namespace kermes::detail
