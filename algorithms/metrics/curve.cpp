#include "metrics/curve.hpp"

#include <algorithm>

#include "collectives/combine.hpp"

namespace kermes::detail {
namespace {

struct RowSource {
  ScoredRows rows;

  KOKKOS_INLINE_FUNCTION std::uint32_t key(std::int64_t row) const { return ~key_of(rows.scores[row]); }
  KOKKOS_INLINE_FUNCTION ClassWeights tally(std::int64_t row) const {
    double const weight = rows.weights(row) * rows.weight_scale;
    double const share =
        rows.positive_class < 0 ? rows.labels[row] : float(int(rows.labels[row]) == rows.positive_class);
    return {std::int64_t(weight * share), std::int64_t(weight * (1 - share)), weight > 0};
  }
};

/// All of a rank's rows that have one score.
struct Step {
  std::int64_t key;
  ClassWeights tally;
};

struct StepSource {
  ArrayView<Step const> steps;

  KOKKOS_INLINE_FUNCTION std::uint32_t key(std::int64_t i) const { return std::uint32_t(steps[i].key); }
  KOKKOS_INLINE_FUNCTION ClassWeights tally(std::int64_t i) const { return steps[i].tally; }
};

template <class T>
void append(std::string& bytes, T const& value) {
  bytes.append(reinterpret_cast<char const*>(&value), sizeof value);
}

template <class T>
std::vector<T> joined(std::vector<std::string> const& messages) {
  std::string bytes;
  for (auto const& message : messages) bytes += message;
  std::vector<T> values(bytes.size() / sizeof(T));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(values.data()));
  return values;
}

template <class Exec>
std::vector<Step> steps_of(Exec const& exec, CurvePoints points) {
  auto const keys = to_host(exec, points.keys, points.count);
  auto const sums = to_host(exec, points.sums, 3 * (points.count + 1));
  points.keys = keys.data();
  points.sums = sums.data();
  std::vector<Step> steps;
  for (std::int64_t point = 0, first = 0; point < points.count; ++point) {
    if (!points.ends_step(point)) continue;
    steps.push_back({keys[point], points.before(point + 1) - points.before(first)});
    first = point + 1;
  }
  return steps;
}

/// A sample sort. The samples decide only which rank gets which scores, never the result.
std::vector<Step> deal_by_score(Communicator const& ranks, std::vector<Step> const& steps) {
  constexpr std::size_t samples_per_rank = 32;
  std::size_t const size = ranks.size();
  auto const total = std::size_t(combined(ranks, Combine::sum, std::int64_t(steps.size())));
  std::size_t const stride = total / (samples_per_rank * size) + 1;
  std::string mine;
  for (std::size_t i = stride * ranks.rank() / size; i < steps.size(); i += stride) append(mine, steps[i].key);
  auto samples = joined<std::int64_t>(Access::transport(ranks)->gather(mine));
  std::sort(samples.begin(), samples.end());

  std::vector<std::string> outgoing(size);
  std::size_t passed = 0;
  for (Step const& step : steps) {
    while (passed < samples.size() && samples[passed] < step.key) ++passed;
    append(outgoing[passed * size / (samples.size() + 1)], step);
  }
  return joined<Step>(Access::transport(ranks)->exchange(outgoing));
}

template <class Exec>
ClassWeights end_of(Exec const& exec, CurvePoints const& points) {
  auto const at = [&](std::int64_t place) { return std::uint64_t(to_host(exec, points.sums + place, 1)[0]); };
  std::uint64_t const first = at(points.count), second = at(2 * points.count + 1), third = at(3 * points.count + 2);
  return {std::int64_t(first), std::int64_t(second - first), std::int64_t(third - second)};
}

}  // namespace

template <class Exec>
template <class Source>
CurvePoints Curve<Exec>::sort(Exec const& exec, Source const& source, std::int64_t count) {
  make_room(exec, "kermes::curve_keys", keys_, count);
  make_room(exec, "kermes::curve_order", order_, count);
  make_room(exec, "kermes::curve_sums", sums_, 3 * (count + 1));
  auto const keys = keys_, order = order_;
  auto const sums = sums_;
  for_each(
      exec, "kermes::curve_keys", count, KOKKOS_LAMBDA(std::int64_t i) {
        keys[i] = source.key(i);
        order[i] = std::uint32_t(i);
      });
  sorter_.sort(exec, keys.data(), order.data(), count);
  for_each(
      exec, "kermes::curve_tallies", count + 1, KOKKOS_LAMBDA(std::int64_t point) {
        ClassWeights const tally = point < count ? source.tally(order[point]) : ClassWeights{0, 0, 0};
        sums[point] = tally.positive;
        sums[count + 1 + point] = tally.negative;
        sums[2 * (count + 1) + point] = tally.rows;
      });
  sorter_.exclusive_sum(exec, sums.data(), 3 * (count + 1));
  return {count, keys.data(), sums.data(), {0, 0, 0}};
}

template <class Exec>
CurvePoints Curve<Exec>::trace(Exec const& exec, ScoredRows const& rows, std::int64_t count) {
  CurvePoints points = sort(exec, RowSource{rows}, count);
  if (ranks_.size() > 1) {
    auto const steps = to_device(exec, "kermes::curve_steps", deal_by_score(ranks_, steps_of(exec, points)));
    points = sort(exec, StepSource{steps}, std::int64_t(steps.size()));
    wait_for(exec);
  }
  // One rank's total depends on the labels alone, and reading it would wait for the device.
  auto const [known, is_new] = totals_.try_emplace({rows.labels, rows.positive_class});
  total_ = known->second;
  if (!is_new && ranks_.size() == 1) return points;
  ClassWeights const mine = end_of(exec, points);
  std::vector<std::int64_t> all{mine.positive, mine.negative, mine.rows};
  auto const lower = sum_over_lower_ranks(ranks_, all);
  combine(ranks_, Combine::sum, all.data(), all.size());
  points.start = {lower[0], lower[1], lower[2]};
  total_ = known->second = {all[0], all[1], all[2]};
  return points;
}

#define KERMES_INSTANTIATE(Exec) template class Curve<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
