#pragma once

#include <kermes/detail/numerics/elementary.hpp>
#include <map>

#include "backend/sort.hpp"
#include "objectives/targets.hpp"

namespace kermes::detail {

/// The rows at or above a threshold. The weights are in fixed point.
struct ClassWeights {
  std::int64_t positive;
  std::int64_t negative;
  std::int64_t rows;

  KOKKOS_FORCEINLINE_FUNCTION ClassWeights operator+(ClassWeights const& other) const {
    return {positive + other.positive, negative + other.negative, rows + other.rows};
  }
  KOKKOS_FORCEINLINE_FUNCTION ClassWeights operator-(ClassWeights const& other) const {
    return {positive - other.positive, negative - other.negative, rows - other.rows};
  }
};

/// One score for each row, and how far each row is positive.
struct ScoredRows {
  float const* scores;
  float const* labels;
  int positive_class;  // -1 where the label is the row's positive share
  RowWeights weights;
  double weight_scale;
};

/// This rank's stretch of the curve that the tally traces as the threshold falls. Points of one score are adjacent.
struct CurvePoints {
  std::int64_t count;
  std::uint32_t const* keys;
  std::int64_t const* sums;  // running sums over three arrays of count + 1, one after the other
  ClassWeights start;

  KOKKOS_FORCEINLINE_FUNCTION ClassWeights before(std::int64_t point) const {
    KOKKOS_ASSERT(point >= 0 && point <= count);
    auto const part = [&](int i) {
      return std::int64_t(std::uint64_t(sums[i * (count + 1) + point]) - std::uint64_t(sums[i * (count + 1)]));
    };
    return start + ClassWeights{sums[point], part(1), part(2)};
  }
  KOKKOS_FORCEINLINE_FUNCTION bool ends_step(std::int64_t point) const {
    return point + 1 == count || keys[point + 1] != keys[point];
  }
};

/// Orders rows by score over all ranks. Each rank ends with a range of the scores, and about as many as any other.
template <class Exec>
class Curve {
 public:
  explicit Curve(Communicator ranks) : ranks_(std::move(ranks)) {}

  /// Collective. The points hold until the next call. The labels and weights must not change between calls.
  CurvePoints trace(Exec const& exec, ScoredRows const& rows, std::int64_t count);
  ClassWeights total() const { return total_; }

  /// Sorts the points source.key(i), source.tally(i).
  template <class Source>
  CurvePoints sort(Exec const& exec, Source const& source, std::int64_t count);

 private:
  Communicator ranks_;
  Sorter<Exec> sorter_;
  Array<std::uint32_t, Exec> keys_;
  Array<std::uint32_t, Exec> order_;
  Array<std::int64_t, Exec> sums_;
  ClassWeights total_{};
  std::map<std::pair<float const*, int>, ClassWeights> totals_;  // by labels and class
};

/// The area under precision, over the positives of one step, which it takes to come evenly mixed with its negatives.
KOKKOS_INLINE_FUNCTION double precision_area(ClassWeights const& before, ClassWeights const& step) {
  if (step.positive == 0) return 0;
  auto const gained = double(step.positive);
  auto const passed = double(before.positive + before.negative);
  double const precision = gained / double(step.positive + step.negative);
  if (passed == 0) return precision * gained;
  double const surplus = double(before.positive) - precision * passed;
  return precision * (gained + surplus * log1p(double(step.positive + step.negative) / passed));
}

}  // namespace kermes::detail
