#include "objectives/labels.hpp"

#include "backend/largest.hpp"
#include "collectives/combine.hpp"
#include "numerics/exact_sums.hpp"

namespace kermes::detail {
namespace {

struct KeepsRule {
  std::uint32_t lowest;
  std::uint32_t highest;
  bool whole;

  KOKKOS_INLINE_FUNCTION bool operator()(float const* label) const {
    return key_of(*label) >= lowest && key_of(*label) <= highest && (!whole || float(int(*label)) == *label);
  }
};

struct BoundsTime {
  std::int64_t rows;

  KOKKOS_INLINE_FUNCTION bool operator()(float const* lower) const {
    float const upper = lower[rows];
    return is_finite(*lower) && !is_nan(upper) && *lower >= 0 && upper >= *lower && upper > 0;
  }
};

/// The first of `rows` labels that is not good, or `rows`.
template <class Exec, class IsGood>
std::int64_t first_bad_row(Exec const& exec, float const* labels, std::int64_t rows, IsGood is_good) {
  return rows - largest_of(
                    exec, "kermes::check_labels", rows,
                    KOKKOS_LAMBDA(std::int64_t row) { return is_good(labels + row) ? 0 : rows - row; });
}

/// Adds up the weights by the byte of the label's key that follows a known prefix.
struct WeighDigits {
  static constexpr int threads = 256;
  static constexpr int digits = 256;
  static constexpr std::int64_t rows_per_team = 16384;
  struct Scratch {
    std::int64_t weight[digits];
  };

  float const* labels;
  RowWeights weights;
  double scale;
  std::int64_t rows;
  ArrayView<std::int64_t> totals;
  std::uint32_t prefix = 0;
  int shift = 24;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    team_for(team, 0, int(digits), [&](int digit) { scratch.weight[digit] = 0; });
    team.barrier();
    std::int64_t const begin = team.index() * rows_per_team;
    team_for(team, begin, min(begin + rows_per_team, rows), [&](std::int64_t row) {
      std::uint32_t const leading = key_of(labels[row]) >> shift;
      if (leading / digits == prefix)
        team_add(team, scratch.weight + leading % digits, std::int64_t(weights(row) * scale));
    });
    team.barrier();
    team_for(team, 0, int(digits), [&](int digit) { add_atomically(&totals(digit), scratch.weight[digit]); });
  }
};

/// The least label at which the running weight, times `scale`, reaches `wanted`; or the last with any weight.
template <class Exec>
double select_label(Exec const& exec, Targets<Exec> const& targets, int column, double scale, std::int64_t wanted) {
  auto const totals = make_array<std::int64_t>(exec, "kermes::digit_weights", WeighDigits::digits);
  WeighDigits kernel{targets.labels.data() + column * targets.rows, targets.weights(), scale, targets.rows, totals};
  for (; kernel.shift >= 0; kernel.shift -= 8) {
    fill(exec, totals, 0);
    for_each_team(exec, "kermes::weigh_digits", divide_up(targets.rows, WeighDigits::rows_per_team), kernel);
    auto weight = to_host(exec, totals);
    combine(targets.ranks, Combine::sum, weight.data(), weight.size());
    while (weight.size() > 1 && weight.back() == 0) weight.pop_back();
    std::uint32_t digit = 0;
    for (; digit + 1 < weight.size() && weight[digit] < max<std::int64_t>(wanted, 1); ++digit) wanted -= weight[digit];
    kernel.prefix = kernel.prefix * WeighDigits::digits + digit;
  }
  return value_of_key(kernel.prefix);
}

}  // namespace

LabelRule LabelRule::classes(int count) {
  return {text("whole labels from 0 to ", count - 1), 0, float(count - 1), true};
}

template <class Exec>
void check_labels(Exec const& exec, Targets<Exec> const& targets, std::string const& user, LabelRule const& rule) {
  targets.ranks.together([&] {
    auto const columns = std::int64_t(targets.labels.extent(0));
    std::int64_t first = targets.rows;
    std::int64_t column = 0;
    for (std::int64_t k = 0; k < columns; ++k) {
      KeepsRule const keeps_rule{key_of(rule.lowest), key_of(rule.highest), rule.whole};
      std::int64_t const row = first_bad_row(exec, targets.labels.data() + k * targets.rows, first, keeps_rule);
      if (row < first) column = k;
      first = row;
    }
    if (first == targets.rows) return;
    fail("the label of row ", targets.first_row + first, columns > 1 ? text(", column ", column, ",") : "", " is ",
         to_host(exec, targets.labels.data() + column * targets.rows + first, 1)[0], ", but ", user, " needs ",
         rule.wording);
  });
}

template <class Exec>
void check_intervals(Exec const& exec, Targets<Exec> const& targets, std::string const& user) {
  require_label_columns(targets, user, 2);
  targets.ranks.together([&] {
    float const* const lower = targets.labels.data();
    std::int64_t const row = first_bad_row(exec, lower, targets.rows, BoundsTime{targets.rows});
    if (row == targets.rows) return;
    fail("the labels of row ", targets.first_row + row, " are ", to_host(exec, lower + row, 1)[0], " and ",
         to_host(exec, lower + targets.rows + row, 1)[0], ", but ", user,
         " needs a finite lower bound of 0 or more, then an upper bound that is above 0 and no smaller");
  });
}

template <class Exec>
void require_label_columns(Targets<Exec> const& targets, std::string const& user, int columns) {
  if (int(targets.labels.extent(0)) != columns)
    fail(user, " needs ", columns, columns == 1 ? " label column" : " label columns", ", but the data has ",
         targets.labels.extent(0));
}

template <class Exec>
double total_weight(Exec const& exec, Targets<Exec> const& targets) {
  RowWeights const weights = targets.weights();
  auto const rows = double(targets.rows);  // without weights, one term stands for all
  return ExactSums<Exec>(exec, targets.ranks, 1)(
      exec, "kermes::total_weight", weights.given ? targets.rows : 1,
      KOKKOS_LAMBDA(int, std::int64_t row) { return weights.given ? weights(row) : rows; })[0];
}

template <class Exec>
std::vector<double> label_means(Exec const& exec, Targets<Exec> const& targets) {
  RowWeights const weights = targets.weights();
  auto const labels = targets.labels;
  auto means = ExactSums<Exec>(exec, targets.ranks, int(labels.extent(0)))(
      exec, "kermes::label_sums", targets.rows,
      KOKKOS_LAMBDA(int k, std::int64_t row) { return double(weights(row)) * labels(k, row); });
  double const weight = total_weight(exec, targets);
  for (double& mean : means) mean = weight > 0 ? mean / weight : 0;
  return means;
}

template <class Exec>
std::vector<double> shifted_geometric_means(Exec const& exec, Targets<Exec> const& targets) {
  RowWeights const weights = targets.weights();
  auto const labels = targets.labels;
  auto means = ExactSums<Exec>(exec, targets.ranks, int(labels.extent(0)))(
      exec, "kermes::label_log_sums", targets.rows,
      KOKKOS_LAMBDA(int k, std::int64_t row) { return weights(row) * log1p(double(labels(k, row))); });
  double const weight = total_weight(exec, targets);
  for (double& mean : means) mean = weight > 0 ? expm1(mean / weight) : 0;
  return means;
}

template <class Exec>
std::vector<double> label_quantiles(Exec const& exec, Targets<Exec> const& targets, std::vector<double> const& shares,
                                    int column) {
  RowWeights const weights = targets.weights();
  bool const weighted = combined(targets.ranks, Combine::max,
                                 largest_of(
                                     exec, "kermes::is_weighted", targets.rows, KOKKOS_LAMBDA(std::int64_t row) {
                                       return weights(row) != 0 && weights(row) != 1;
                                     })) != 0;
  double const weight = total_weight(exec, targets);
  std::vector<double> quantiles(shares.size());
  for (std::size_t k = 0; k < shares.size() && weight > 0; ++k) {
    if (weighted) {
      double const scale = fixed_point_scale(weight);
      quantiles[k] = select_label(exec, targets, column, scale, std::int64_t(weight * scale * shares[k]));
    } else {
      double const place = shares[k] * (weight + 1);
      auto const before = std::int64_t(place);
      double const below = select_label(exec, targets, column, 1, before);
      quantiles[k] = below + (place - double(before)) * (select_label(exec, targets, column, 1, before + 1) - below);
    }
  }
  return quantiles;
}

template <class Exec>
int count_classes(Exec const& exec, Targets<Exec> const& targets) {
  float const* const labels = targets.labels.data();
  std::int64_t const largest = largest_of(
      exec, "kermes::largest_label", targets.rows, KOKKOS_LAMBDA(std::int64_t row) { return int(labels[row]); });
  return int(combined(targets.ranks, Combine::max, largest)) + 1;
}

#define KERMES_INSTANTIATE(Exec)                                                                                    \
  template void check_labels(Exec const&, Targets<Exec> const&, std::string const&, LabelRule const&);              \
  template void check_intervals(Exec const&, Targets<Exec> const&, std::string const&);                             \
  template void require_label_columns(Targets<Exec> const&, std::string const&, int);                               \
  template double total_weight(Exec const&, Targets<Exec> const&);                                                  \
  template std::vector<double> label_means(Exec const&, Targets<Exec> const&);                                      \
  template std::vector<double> label_quantiles(Exec const&, Targets<Exec> const&, std::vector<double> const&, int); \
  template std::vector<double> shifted_geometric_means(Exec const&, Targets<Exec> const&);                          \
  template int count_classes(Exec const&, Targets<Exec> const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
