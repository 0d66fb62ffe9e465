#pragma once

#include "ranking/queries.hpp"

namespace kermes::detail {

/// Replaces `count` values by their running sums. The blocks are fixed, so every backend adds in the same order.
/// `spare` has room for count / 32 values.
template <class Exec>
void accumulate_in_order(Exec const& exec, double* values, std::int64_t count, double* spare) {
  constexpr std::int64_t block = 256;
  std::int64_t const blocks = divide_up(count, block);
  for_each(
      exec, "kermes::accumulate_blocks", blocks, KOKKOS_LAMBDA(std::int64_t b) {
        std::int64_t const end = b + 1 == blocks ? count : (b + 1) * block;
        for (std::int64_t i = b * block + 1; i < end; ++i) values[i] += values[i - 1];
        if (b + 1 < blocks) spare[b] = values[end - 1];
      });
  if (blocks <= 1) return;
  accumulate_in_order(exec, spare, blocks - 1, spare + blocks - 1);
  for_each(
      exec, "kermes::join_blocks", count - block,
      KOKKOS_LAMBDA(std::int64_t i) { values[block + i] += spare[i / block]; });
}

/// Held where its square, and that of a weighted sum, is still a normal double.
KOKKOS_INLINE_FUNCTION double hazard(float margin) { return exp(max(-250.0, min(double(margin), 250.0))); }

/// Cox's model: the rows in order of time, and for each the weighted hazard of those that live at least as long.
/// A label is the time of an event or, if not positive, minus the time of censoring.
template <class Exec>
class RiskSets {
 public:
  /// For kernels. Sorted indices run from the shortest time to the longest.
  struct Sums {
    std::int64_t rows;
    std::uint32_t const* keys;
    std::uint32_t const* row_of;
    double const* from_longest;

    KOKKOS_INLINE_FUNCTION double at_risk(std::int64_t sorted_index) const {
      bool const tied = sorted_index > 0 && keys[sorted_index - 1] == keys[sorted_index];
      return from_longest[rows - 1 -
                          (tied ? first_not_below(keys, 0, sorted_index, keys[sorted_index]) : sorted_index)];
    }

    KOKKOS_INLINE_FUNCTION std::int64_t last_tied(std::int64_t sorted_index) const {
      bool const tied = sorted_index + 1 < rows && keys[sorted_index + 1] == keys[sorted_index];
      return tied ? first_not_below(keys, sorted_index, rows, keys[sorted_index] + 1LL) - 1 : sorted_index;
    }
  };

  RiskSets(Exec const& exec, Targets<Exec> targets, std::string const& user)
      : rows_(targets.rows),
        weights_(targets.weight_values),
        hazards_(make_array<double>(exec, "kermes::hazards", rows_)),
        spare_(make_array<double>(exec, "kermes::block_sums", rows_ / 32)) {
    if (targets.ranks.size() > 1)
      fail(user, " needs all rows on one rank; for rows split over ranks, use survival:aft");
    require_label_columns(targets, user, 1);
    check_labels(exec, targets, user, {});
    targets.group_offsets = {};
    sort_by_time(exec, targets, user);
  }

  void sort_by_time(Exec const& exec, Targets<Exec> const& targets, std::string const& user) {
    auto const earliness = make_array<float>(exec, "kermes::earliness", rows_);
    float const* const labels = targets.labels.data();
    for_each(
        exec, "kermes::earliness", rows_,
        KOKKOS_LAMBDA(std::int64_t row) { earliness(row) = -magnitude(labels[row]); });
    Queries<Exec> all(exec, targets, user);
    all.sort(exec, earliness.data(), by_time_);
    wait_for(exec);
  }

  Sums queue(Exec const& exec, float const* margins) {
    Sums const sums{rows_, by_time_.keys.data(), by_time_.rows.data(), hazards_.data()};
    double* const hazards = hazards_.data();
    RowWeights const weights{weights_.size() > 0 ? weights_.data() : nullptr};
    for_each(
        exec, "kermes::hazards", rows_, KOKKOS_LAMBDA(std::int64_t sorted_index) {
          std::int64_t const row = sums.row_of[sorted_index];
          hazards[sums.rows - 1 - sorted_index] = weights(row) * hazard(margins[row]);
        });
    accumulate(exec, hazards);
    return sums;
  }

  /// Replaces a value for each sorted index by the running sums.
  void accumulate(Exec const& exec, double* values) { accumulate_in_order(exec, values, rows_, spare_.data()); }

 private:
  std::int64_t rows_;
  Array<float, Exec> weights_;
  Ordering<Exec> by_time_;
  Array<double, Exec> hazards_;
  Array<double, Exec> spare_;
};

}  // namespace kermes::detail
