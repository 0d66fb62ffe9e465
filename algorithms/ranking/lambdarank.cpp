#include "ranking/position_bias.hpp"

namespace kermes::detail {
namespace {

constexpr double precision_scale = 0x1p56;  // a query's sum of 1 / place is under 2^5

/// The term of the running sum of 1 / place over relevant documents.
struct ReciprocalPlace {
  QueryLayout queries;
  Relevance relevance;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t sorted_index) const {
    return relevance(sorted_index) * (std::int64_t(precision_scale) / (sorted_index - queries.begin(sorted_index) + 1));
  }
};

/// Writes each row's document and clears its sums.
struct PlaceDocuments {
  Loss loss;
  bool exponential;
  PairData data;
  float const* scores;
  float const* labels;
  ArrayView<std::uint32_t const> by_score;
  ArrayView<double const> discounts;
  ArrayView<double const> ideal_gains;
  std::int64_t const* hits;
  std::int64_t const* reciprocals;
  ArrayView<Document> documents;
  ArrayView<std::uint32_t> sorted_index_of;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t sorted_index) const {
    std::uint32_t const row = by_score[sorted_index];
    std::int64_t const begin = data.queries.begin(sorted_index);
    Document document{scores[row], labels[row] + 0.F, 0, 0};
    if (loss == Loss::rank_ndcg) {
      double const ideal = ideal_gains[data.queries.query_of[sorted_index]];
      document.gain = ideal > 0 ? float(gain_of(document.gain, exponential) / ideal) : 0;
      document.worth_in_order = document.worth_reversed = float(discounts[sorted_index - begin]);
    } else if (loss == Loss::rank_map) {
      double const relevant = max(between(hits, begin, data.queries.end(sorted_index)), 1.0);
      auto const place = double(sorted_index - begin + 1);
      double const worth = between(hits, begin, sorted_index + 1) / place -
                           between(reciprocals, begin, sorted_index + 1) / precision_scale;
      document.worth_in_order = float(worth / relevant);
      document.worth_reversed = float((worth + 1 / place) / relevant);
    }
    documents[sorted_index] = document;
    sorted_index_of[row] = std::uint32_t(sorted_index);
    data.g[sorted_index] = data.h[sorted_index] = 0;
  }
};

struct PlaceBiases {
  QueryLayout queries;
  ArrayView<std::uint32_t const> by_identity;
  ArrayView<std::uint32_t const> sorted_index_of;
  ArrayView<Bias const> of_position;
  int positions;
  ArrayView<Bias> of_sorted_index;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t shown) const {
    std::int64_t const position = shown - queries.begin(shown);
    of_sorted_index[sorted_index_of[by_identity[shown]]] = position < positions ? of_position[position] : Bias{0, 0};
  }
};

struct PrepareQueries {
  RankingSettings settings;
  bool unit_change;
  PairData data;
  ArrayView<Bias const> biases;
  int positions;
  ArrayView<QueryTerms> terms;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t query) const {
    std::int64_t const begin = data.queries.offsets[query];
    std::int64_t const size = data.queries.offsets[query + 1] - begin;
    if (size == 0) return;
    bool const by_gap =
        settings.normalise_scores && data.documents[begin].score != data.documents[begin + size - 1].score;
    double min_relevant = 1;
    double min_irrelevant = 1;
    for (int position = 0; position < positions && position < size; ++position) {
      if (biases[position].relevant > 0) min_relevant = min<double>(min_relevant, biases[position].relevant);
      if (biases[position].irrelevant > 0) min_irrelevant = min<double>(min_irrelevant, biases[position].irrelevant);
    }
    // A swap changes a metric by 1 at most, and the gap of the scores makes that 100 at most.
    double const pairs =
        double(size) * (settings.top_pairs ? min<double>(settings.pairs, double(size)) : settings.pairs);
    double const bound = 2 * pairs * 100 / (min_relevant * min_irrelevant);
    terms[query] = {by_gap ? 1.F : 0.F, by_gap ? 0.01F : 1.F, unit_change, power_of_two(62 - bits_above(bound))};
    data.pull[query] = 0;
  }
};

/// Works out what turns a query's integer sums into gradients.
struct QueryFactors {
  RankingSettings settings;
  PairData data;
  RowWeights weights;
  double mean_weight;
  ArrayView<double> factors;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t query) const {
    std::int64_t const begin = data.queries.offsets[query];
    if (begin == data.queries.offsets[query + 1]) return;
    double const pull = double(data.pull[query]) / data.terms[query].scale;
    double factor = weights(begin) / mean_weight / data.terms[query].scale;
    if (settings.normalise_queries && !settings.top_pairs) factor /= settings.pairs;
    if (settings.normalise_queries && pull > 0) factor *= log1p(pull) / ln2 / pull;
    factors[query] = factor;
  }
};

struct WriteGradients {
  PairData data;
  ArrayView<double const> factors;
  ArrayView<std::uint32_t const> by_score;
  TableView<Gradient> out;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t sorted_index) const {
    double const factor = factors[data.queries.query_of[sorted_index]];
    out(0, by_score[sorted_index]) = {float(double(data.g[sorted_index]) * factor),
                                      float(double(data.h[sorted_index]) * factor)};
  }
};

/// Sum 0 counts the queries that have rows, and sum 1 weighs them.
struct QueryWeight {
  std::int64_t const* offsets;
  RowWeights weights;

  KOKKOS_INLINE_FUNCTION double operator()(int sum, std::int64_t query) const {
    if (offsets[query] == offsets[query + 1]) return 0;
    float const weight = weights(offsets[query]);
    return sum == 0 ? float(weight > 0) : weight;
  }
};

std::vector<PairTile> make_tiles(std::vector<std::int64_t> const& offsets, int top) {
  std::vector<PairTile> tiles;
  for (std::size_t query = 0; query + 1 < offsets.size(); ++query) {
    std::int64_t const begin = offsets[query];
    for (std::int64_t first = begin; first < offsets[query + 1]; first += PairTile::width) {
      std::int64_t const end = first - begin < top ? offsets[query + 1] : begin + top;
      for (std::int64_t partner = begin; partner < end; partner += PairTile::max_partners)
        tiles.push_back({std::uint32_t(first), std::uint32_t(partner),
                         std::uint16_t(min<std::int64_t>(end - partner, PairTile::max_partners)),
                         end - begin > PairTile::max_partners});
    }
  }
  return tiles;
}

template <class Exec>
class LambdaRank final : public BoundObjective<Exec> {
 public:
  LambdaRank(Exec const& exec, Loss loss, LossSettings const& settings, Targets<Exec> const& targets)
      : BoundObjective<Exec>(settings, targets, 1),
        loss_(loss),
        ranking_(settings.ranking),
        queries_(exec, targets, settings.name),
        positions_(tracked_positions()),
        documents_(make_array<Document>(exec, "kermes::documents", targets.rows)),
        sorted_index_of_(make_array<std::uint32_t>(exec, "kermes::slot_of", targets.rows)),
        sums_(make_array<std::int64_t>(exec, "kermes::pair_sums", 2 * targets.rows + queries_.count())),
        terms_(make_array<QueryTerms>(exec, "kermes::query_terms", queries_.count())),
        factors_(make_array<double>(exec, "kermes::query_factors", queries_.count())),
        position_biases_(make_array<Bias>(exec, "kermes::position_biases", positions_)),
        sorted_biases_(make_array<Bias>(exec, "kermes::slot_biases", positions_ > 0 ? targets.rows : 0)),
        position_costs_(exec, targets.ranks, 2 * positions_) {
    std::int64_t const* const offsets = queries_.layout().offsets.data();
    auto const totals = ExactSums<Exec>(exec, targets.ranks, 2)(exec, "kermes::query_weights", queries_.count(),
                                                                QueryWeight{offsets, targets.weights()});
    mean_weight_ = totals[1] > 0 ? totals[1] / totals[0] : 1;
    fill(exec, position_biases_, Bias{1, 1});
    if (loss == Loss::rank_ndcg)
      ideal_gains_ = queries_.ideal_gains(exec, labels(), ranking_.top_pairs ? ranking_.pairs : INT32_MAX,
                                          ranking_.exponential_gain);
    if (ranking_.top_pairs)
      tiles_ = to_device(exec, "kermes::pair_tiles",
                         make_tiles(to_host(exec, offsets, queries_.count() + 1), ranking_.pairs));
    else
      queries_.sort(exec, labels(), by_label_);
    order_by(exec, labels());  // makes all the room that a round needs
  }

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int round,
                 Table<Gradient, Exec> const& out) override {
    auto const& targets = this->targets();
    order_by(exec, margins.data());
    place_documents(exec, margins.data());
    add_pairs(exec, round);
    for_each(exec, "kermes::query_factors", queries_.count(),
             QueryFactors{ranking_, data(), targets.weights(), mean_weight_, factors_});
    for_each(exec, "kermes::ranking_gradients", targets.rows, WriteGradients{data(), factors_, by_score_.rows, out});
    if (positions_ > 0) update_biases(exec, round);
  }

  std::vector<double> state(Exec const& exec) const override {
    std::vector<double> state;
    for (Bias const bias : to_host(exec, position_biases_)) state.insert(state.end(), {bias.relevant, bias.irrelevant});
    return state;
  }

  void restore(Exec const& exec, std::vector<double> const& state) override {
    for (double const bias : state)
      if (is_nan(bias) || (bias != 0 && (bias < 0.5e-16 || bias > 2e16)))
        fail("the model holds a position bias of ", bias, ", which training cannot have made");
    std::vector<Bias> biases(positions_, Bias{1, 1});
    for (std::size_t i = 0; i < min(biases.size(), state.size() / 2); ++i)
      biases[i] = {float(state[2 * i]), float(state[2 * i + 1])};
    position_biases_ = to_device(exec, "kermes::position_biases", biases);
  }

 private:
  /// A pair's two gradients cancel, so no constant is better than another.
  std::vector<double> estimate(Exec const& /*exec*/) override { return this->zeros(); }

  int tracked_positions() const {
    if (!ranking_.unbiased) return 0;
    std::int64_t const longest = combined(this->targets().ranks, Combine::max, queries_.longest());
    return int(min<std::int64_t>(longest, ranking_.top_pairs ? ranking_.pairs : 32));
  }

  float const* labels() const { return this->targets().labels.data(); }

  PairData data() const {
    std::int64_t const rows = this->targets().rows;
    return {queries_.layout(),      terms_.data(),
            documents_.data(),      positions_ > 0 ? sorted_biases_.data() : nullptr,
            sums_.data(),           sums_.data() + rows,
            sums_.data() + 2 * rows};
  }

  Partners partners(int round) const {
    return {queries_.layout(),     labels(),
            by_label_.keys.data(), by_label_.rows.data(),
            this->targets().ids(), Random(ranking_.seed, round, Purpose::ranking_pairs),
            ranking_.pairs};
  }

  void order_by(Exec const& exec, float const* scores) {
    queries_.sort(exec, scores, by_score_);
    if (loss_ != Loss::rank_map) return;
    Relevance const relevance{labels(), by_score_.rows};
    queries_.running_sums(exec, hits_, relevance);
    queries_.running_sums(exec, reciprocals_, ReciprocalPlace{queries_.layout(), relevance});
  }

  void place_documents(Exec const& exec, float const* scores) {
    std::int64_t const rows = this->targets().rows;
    for_each(
        exec, "kermes::place_documents", rows,
        PlaceDocuments{loss_, ranking_.exponential_gain, data(), scores, labels(), by_score_.rows, queries_.discounts(),
                       ideal_gains_, hits_.data(), reciprocals_.data(), documents_, sorted_index_of_});
    for_each(exec, "kermes::place_biases", positions_ > 0 ? rows : 0,
             PlaceBiases{queries_.layout(), queries_.by_identity(), sorted_index_of_, position_biases_, positions_,
                         sorted_biases_});
    for_each(exec, "kermes::prepare_queries", queries_.count(),
             PrepareQueries{ranking_, loss_ == Loss::rank_pairwise, data(), position_biases_, positions_, terms_});
  }

  void add_pairs(Exec const& exec, int round) {
    constexpr int lanes = Tuning<Exec>::template vector_width<PairTile::width>;
    std::int64_t const items = std::int64_t(tiles_.size()) * (PairTile::width / lanes);
    if (!ranking_.top_pairs)
      for_each<true>(exec, "kermes::drawn_pairs", this->targets().rows,
                     DrawnPairs{data(), partners(round), sorted_index_of_.data()});
    else if (positions_ > 0)
      for_each(exec, "kermes::top_pairs", items, TopPairs<lanes, true>{data(), tiles_.data(), ranking_.pairs});
    else
      for_each(exec, "kermes::top_pairs", items, TopPairs<lanes, false>{data(), tiles_.data(), ranking_.pairs});
  }

  void update_biases(Exec const& exec, int round) {
    PositionCost const cost{data(),
                            partners(round),
                            this->targets().weights(),
                            queries_.by_identity(),
                            sorted_index_of_,
                            positions_,
                            ranking_.top_pairs ? ranking_.pairs : 0};
    double const* const costs = position_costs_.queue(exec, "kermes::position_costs", queries_.count(), cost);
    for_each(exec, "kermes::update_biases", positions_,
             UpdateBias{costs, 1 / (1 + ranking_.bias_norm), position_biases_});
  }

  Loss loss_;
  RankingSettings ranking_;
  Queries<Exec> queries_;
  int positions_;
  double mean_weight_ = 1;
  Ordering<Exec> by_score_;
  Ordering<Exec> by_label_;
  Array<PairTile, Exec> tiles_;
  Array<double, Exec> ideal_gains_;
  Array<std::int64_t, Exec> hits_;
  Array<std::int64_t, Exec> reciprocals_;
  Array<Document, Exec> documents_;
  Array<std::uint32_t, Exec> sorted_index_of_;
  Array<std::int64_t, Exec> sums_;
  Array<QueryTerms, Exec> terms_;
  Array<double, Exec> factors_;
  Array<Bias, Exec> position_biases_;
  Array<Bias, Exec> sorted_biases_;
  ExactSums<Exec> position_costs_;
};

}  // namespace

template <class Exec>
auto Objectives<Exec>::ranking(Exec const& exec, Loss loss, LossSettings const& settings, Targets<Exec> const& targets)
    -> Made {
  LabelRule rule{"labels from -1e30 to 1e30", -1e30F, 1e30F};
  if (loss == Loss::rank_ndcg) rule = gain_rule(settings.ranking.exponential_gain);
  if (loss == Loss::rank_map) rule = LabelRule::binary();
  require_label_columns(targets, settings.name, 1);
  check_labels(exec, targets, settings.name, rule);
  return std::make_unique<LambdaRank<Exec>>(exec, loss, settings, targets);
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_OBJECTIVES(Exec, ranking)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
