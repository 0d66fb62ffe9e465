#include "metrics/curve.hpp"
#include "metrics/linked_values.hpp"
#include "metrics/metrics.hpp"
#include "metrics/raw_labels.hpp"
#include "numerics/exact_sums.hpp"
#include "ranking/queries.hpp"

// Metrics that are the weighted mean of a score of each query. Every row adds its own part, so that no query,
// however long, falls to one thread.
namespace kermes::detail {
namespace {

/// The end of the run of equal keys that holds `sorted_index`.
KOKKOS_INLINE_FUNCTION std::int64_t end_of_run(std::uint32_t const* keys, std::int64_t sorted_index, std::int64_t end) {
  return first_not_below(keys, sorted_index, end, keys[sorted_index] + 1LL);
}

/// The term that counts a query's pairs with different labels, for rows in order of label.
struct WorseRows {
  QueryLayout queries;
  std::uint32_t const* label_keys;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t sorted_index) const {
    return queries.end(sorted_index) - end_of_run(label_keys, sorted_index, queries.end(sorted_index));
  }
};

/// Sum 0 adds up the weighted scores of the queries, and sum 1 the weights of those that have one.
struct QueryScore {
  Measure measure;
  int cutoff;
  bool exponential;
  double when_nothing_is_relevant;
  QueryLayout queries;
  float const* labels;
  RowWeights weights;
  ArrayView<std::uint32_t const> rows;  // in order of score; for AUC, of label and then score
  std::uint32_t const* score_keys;
  std::uint32_t const* label_keys;  // for AUC
  std::int64_t const* counts;       // running sums of relevant rows; for AUC, of WorseRows
  ArrayView<double const> discounts;
  ArrayView<double const> ideal_gains;

  KOKKOS_INLINE_FUNCTION double operator()(int sum, std::int64_t sorted_index) const {
    std::int64_t const begin = queries.begin(sorted_index);
    std::int64_t const end = queries.end(sorted_index);
    double const whole =
        measure == Measure::ndcg ? ideal_gains[queries.query_of[sorted_index]] : between(counts, begin, end);
    if (measure == Measure::auc || measure == Measure::aucpr) {
      // As in XGBoost, these two count all queries of some weight alike, and AUC leaves out those under 3 rows.
      bool const undefined = measure == Measure::auc ? end - begin < 3 : whole == double(end - begin);
      if (whole == 0 || undefined || weights(sorted_index) == 0) return 0;
      if (sum == 1) return sorted_index == begin;
      return (measure == Measure::auc ? pairs_won(sorted_index, end) : step_area(sorted_index, begin, end)) / whole;
    }
    if (sum == 1) return sorted_index == begin ? weights(sorted_index) : 0;
    if (whole == 0 && measure != Measure::precision)
      return sorted_index == begin ? weights(sorted_index) * when_nothing_is_relevant : 0;
    return sorted_index - begin < cutoff ? weights(sorted_index) * part_of_top(sorted_index, begin, end, whole) : 0;
  }

  KOKKOS_INLINE_FUNCTION double part_of_top(std::int64_t sorted_index, std::int64_t begin, std::int64_t end,
                                            double whole) const {
    float const label = labels[rows[sorted_index]];
    if (measure == Measure::ndcg) return gain_of(label, exponential) * discounts[sorted_index - begin] / whole;
    if (measure == Measure::precision) return label / min<double>(cutoff, double(end - begin));
    return label * between(counts, begin, sorted_index + 1) / double(sorted_index - begin + 1) /
           min<double>(cutoff, whole);
  }

  /// The rows with a worse label that score below this one, and half of those that tie.
  KOKKOS_INLINE_FUNCTION double pairs_won(std::int64_t sorted_index, std::int64_t end) const {
    std::int64_t halves = 0;
    for (std::int64_t first = end_of_run(label_keys, sorted_index, end); first < end;) {
      std::int64_t const last = end_of_run(label_keys, first, end);
      halves += 2 * last - first_not_below(score_keys, first, last, score_keys[sorted_index]) -
                first_not_below(score_keys, first, last, score_keys[sorted_index] + 1LL);
      first = last;
    }
    return double(halves) / 2;
  }

  KOKKOS_INLINE_FUNCTION double step_area(std::int64_t sorted_index, std::int64_t begin, std::int64_t end) const {
    if (sorted_index > begin && score_keys[sorted_index - 1] == score_keys[sorted_index]) return 0;
    return precision_area(tally(begin, sorted_index), tally(sorted_index, end_of_run(score_keys, sorted_index, end)));
  }

  KOKKOS_INLINE_FUNCTION ClassWeights tally(std::int64_t begin, std::int64_t end) const {
    std::int64_t const relevant = counts[end] - counts[begin];
    return {relevant, end - begin - relevant, end - begin};
  }
};

template <class Exec>
class QueryMean final : public Metric<Exec> {
 public:
  QueryMean(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& targets)
      : choice_(choice),
        targets_(targets),
        queries_(exec, targets, choice.settings.name),
        sums_(exec, targets.ranks, 2) {
    if (choice.measure == Measure::ndcg) ideal_gains_ = queries_.ideal_gains(exec, labels(), cutoff(), exponential());
    if (choice.measure != Measure::auc) return;
    queries_.sort(exec, labels(), by_label_);
    queries_.running_sums(exec, counts_, WorseRows{queries_.layout(), by_label_.keys.data()});
  }

  bool higher_is_better() const override { return true; }

  double evaluate(Exec const& exec, Table<float const, Exec> const& margins) override {
    float const* const scores = linked_values(exec, choice_.settings.link, margins, values_);
    queries_.sort(exec, scores, order_);
    if (choice_.measure == Measure::auc)
      group_by_label(exec, scores);
    else if (choice_.measure != Measure::ndcg)
      queries_.running_sums(exec, counts_, Relevance{labels(), order_.rows});
    QueryScore const score{choice_.measure,    cutoff(),
                           exponential(),      choice_.minus ? 0.0 : 1.0,
                           queries_.layout(),  labels(),
                           targets_.weights(), order_.rows,
                           order_.keys.data(), by_label_.keys.data(),
                           counts_.data(),     queries_.discounts(),
                           ideal_gains_};
    auto const sums = sums_(exec, "kermes::query_scores", targets_.rows, score);
    return sums[1] > 0 ? min(sums[0] / sums[1], 1.0) : not_a_number();
  }

  /// Keeps the order of score within each label, and the keys of the scores.
  void group_by_label(Exec const& exec, float const* scores) {
    queries_.sort_again(exec, labels(), order_.rows.data(), order_);
    auto const order = order_;
    for_each(
        exec, "kermes::score_keys", targets_.rows, KOKKOS_LAMBDA(std::int64_t sorted_index) {
          order.keys(sorted_index) = ~key_of(scores[order.rows(sorted_index)]);
        });
  }

 private:
  float const* labels() const { return targets_.labels.data(); }
  int cutoff() const { return int(choice_.option.value_or(32)); }  // XGBoost's default
  bool exponential() const { return choice_.settings.ranking.exponential_gain; }

  MetricChoice choice_;
  Targets<Exec> targets_;
  Queries<Exec> queries_;
  ExactSums<Exec> sums_;
  Ordering<Exec> order_;
  Ordering<Exec> by_label_;
  Array<float, Exec> values_;
  Array<std::int64_t, Exec> counts_;
  Array<double, Exec> ideal_gains_;
};

}  // namespace

template <class Exec>
auto Metrics<Exec>::ranking(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& scaled) -> Made {
  auto const& settings = choice.settings;
  Targets<Exec> const targets = labels_to_rank_by(exec, choice, scaled);
  if (settings.margins != 1)
    fail(settings.name, " on query groups needs a model with one output, but this one has ", settings.margins);
  LabelRule rule = choice.measure == Measure::auc ? LabelRule() : LabelRule::binary();
  if (choice.measure == Measure::ndcg) rule = gain_rule(settings.ranking.exponential_gain);
  require_label_columns(targets, settings.name, 1);
  check_labels(exec, targets, settings.name, rule);
  return std::make_unique<QueryMean<Exec>>(exec, choice, targets);
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_METRICS(Exec, ranking)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
