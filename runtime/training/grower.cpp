#include "training/grower.hpp"

#include "tree/agree_on_splits.hpp"
#include "tree/follow_trees.hpp"
#include "tree/spend_leaves.hpp"

namespace kermes::detail {

template <class Exec>
Grower<Exec>::Grower(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int margins)
    : rows_(rows),
      parameters_(parameters),
      is_exact_(parameters.tree_method == "exact"),
      margins_(margins),
      leaf_outputs_(parameters.multi_strategy == "multi_output_tree" ? margins : 1),
      max_depth_(parameters.max_depth > 0 ? parameters.max_depth : limits::depth),
      finder_(is_exact_ ? make_exact_finder(exec, rows) : make_histogram_finder(exec, rows, parameters, margins)),
      over_rows_(rows.targets.ranks) {
  Communicator const& ranks = rows.given.communicator;
  plan_batches();
  ranks.together([&] { constraints_ = {exec, parameters, int(rows.features.size())}; });
  if (is_exact_) constraints_.rule.gamma = 0;  // it prunes afterwards instead
  finder_->plan(trees_at_once_, constraints_.filter);
  over_features_ = DeviceCombiner<Exec>(finder_->deals_features() ? ranks : ranks.over_columns());
  ranks.together([&] {
    // With few leaves, the levels are narrow however deep they go.
    std::int64_t const histograms =
        max_leaves_ > 0 ? std::min(widest_level_, std::int64_t(4) * max_leaves_) : widest_level_;
    finder_->allocate(exec, trees_at_once_, leaf_outputs_, histograms);
    sampler_.emplace(exec, rows.targets, rows.memory, parameters, margins);
    quantizer_.emplace(exec, rows.targets, rows.memory, trees_at_once_ * leaf_outputs_, !is_exact_);
    nodes_ = {leaf_outputs_, finder_->set_words(), finder_->pages()};
    log_ = {leaf_outputs_, finder_->set_words()};
    std::int64_t const usual_nodes = std::int64_t(trees_at_once_)
                                     << (counts_levels_ ? std::min(max_depth_, 10) + 1 : max_depth_ + 1);
    nodes_.reserve(exec, usual_nodes);
    log_.reserve(exec, usual_nodes);
    queues_ = make_array<std::int32_t>(exec, "kermes::leaf_queues", std::size_t(trees_at_once_) * max_leaves_);
    child_count_ = make_array<std::int32_t>(exec, "kermes::child_count", 1);
  });
}

/// None of this changes the trees.
template <class Exec>
void Grower<Exec>::plan_batches() {
  constexpr int deepest_uncounted = 10;
  Communicator const& ranks = rows_.given.communicator;
  std::int64_t const full_level = std::int64_t(1) << std::min(max_depth_ - 1, 40);
  if (parameters_.max_leaves < std::min(2 * full_level, rows_.targets.global_rows))
    max_leaves_ = parameters_.max_leaves;
  counts_levels_ = !Tuning<Exec>::waits_for_counts || ranks.size() > 1 || max_depth_ > deepest_uncounted ||
                   finder_->trees_that_fit(leaf_outputs_, full_level) == 0;
  widest_level_ = counts_levels_ ? std::min(full_level, rows_.targets.global_rows) : full_level;

  std::int64_t const rows_at_once = Tuning<Exec>::rows_of_all_trees, nodes_at_once = 1 << 11;
  std::int64_t const fit =
      std::min({std::int64_t(margins_ / leaf_outputs_), finder_->trees_that_fit(leaf_outputs_, widest_level_),
                rows_at_once / std::max<std::int64_t>(rows_.targets.rows, 1), nodes_at_once / (2 * widest_level_)});
  trees_at_once_ = int(-combined(ranks, Combine::max, -std::max<std::int64_t>(fit, 1)));
}

template <class Exec>
void Grower<Exec>::grow_round(Exec const& exec, Gradient const* gradients, int round, float* margins) {
  auto const seed = std::uint64_t(parameters_.seed);
  for (int member = 0; member < parameters_.num_parallel_tree; ++member) {
    Gradient const* const sampled = (*sampler_)(exec, gradients, Random(seed, round, Purpose::rows).of(member));
    for (int output = 0; output < margins_; output += trees_at_once_ * leaf_outputs_) {
      std::int64_t const first = output * rows_.targets.rows;
      grow(exec, sampled + first, std::min(trees_at_once_, (margins_ - output) / leaf_outputs_), output,
           Random(seed, round, Purpose::columns).of(member), margins ? margins + first : nullptr);
    }
  }
}

template <class Exec>
void Grower<Exec>::grow(Exec const& exec, Gradient const* gradients, int trees, int first_output, Random columns,
                        float* margins) {
  Region const region("kermes::grow_trees");
  SearchContext context{nodes_.trees(trees), {0, 0, trees},       (*quantizer_)(exec, gradients, trees * leaf_outputs_),
                        constraints_.rule,   constraints_.filter, rows_.first_feature};
  context.filter.random = columns;
  context.filter.first_output = first_output;
  bool const repeats = !counts_levels_ && !is_exact_ && context.filter.by_node == context.filter.features &&
                       trees * leaf_outputs_ == margins_;
  if (repeats)
    levels_.run(exec, gradients, [&] { grow_levels(exec, context); });
  else
    grow_levels(exec, context);
  context.trees = nodes_.trees(trees);
  context.level = last_level_;
  finish_leaves(exec, context, first_output, margins);
}

template <class Exec>
void Grower<Exec>::grow_levels(Exec const& exec, SearchContext context) {
  for_each(exec, "kermes::start_roots", context.trees.count * leaf_outputs_,
           StartRoots{context.trees, quantizer_->totals()});
  while (context.level.depth < max_depth_) {
    constraints_.draw_features(exec, context);
    in_region("kermes::find_splits", [&] { finder_->find_splits(exec, context); });
    agree_on_splits(exec, context);
    Level const children = branch(exec, context);
    if (children.count == 0) break;
    context.level = children;
    if (children.depth == max_depth_) finder_->route_rows(exec, context);
  }
  last_level_ = context.level;
}

template <class Exec>
void Grower<Exec>::agree_on_splits(Exec const& exec, SearchContext const& context) {
  Communicator const& ranks = over_features_.ranks();
  if (ranks.size() == 1) return;
  Region const region("kermes::agree_on_splits");
  std::int64_t const nodes = context.level.count, offer_words = nodes * ranks.size() * sizeof(Offer) / 8;
  std::int64_t const winner_words = nodes * PassWinners::words_per_node(context.trees);
  make_room(exec, "kermes::offered_splits", offered_, offer_words + winner_words);
  OfferScores const offers{context.trees, context.level, ranks.rank(), ranks.size(),
                           reinterpret_cast<Offer*>(offered_.data())};
  std::int64_t* const winners = offered_.data() + offer_words;
  for_each(exec, "kermes::offer_scores", nodes * ranks.size(), offers);
  over_features_(exec, Combine::sum, offered_.data(), offer_words);
  for_each(exec, "kermes::pass_winners", nodes, PassWinners{offers, winners, false});
  over_features_(exec, Combine::sum, winners, winner_words);
  for_each(exec, "kermes::pass_winners", nodes, PassWinners{offers, winners, true});
}

template <class Exec>
Level Grower<Exec>::branch(Exec const& exec, SearchContext& context) {
  Region const region("kermes::branch");
  Level const& level = context.level;
  nodes_.reserve(exec, level.end() + 2 * std::int64_t(level.count));
  context.trees = nodes_.trees(context.trees.count);
  Units const* const units = context.gradient_columns.units;
  if (max_leaves_ > 0)
    for_each_team(exec, "kermes::spend_leaves", context.trees.count,
                  SpendLeaves{context.trees, level, units, context.rule, max_leaves_,
                              parameters_.grow_policy == "lossguide", queues_});
  for_each_team(exec, "kermes::branch", 1,
                Branch{context.trees, level, units, context.rule, max_leaves_ > 0, child_count_});
  int const children = counts_levels_ ? read_value(exec, child_count_.data()) : 2 * level.count;
  return {level.depth + 1, level.end(), children};
}

template <class Exec>
void Grower<Exec>::finish_leaves(Exec const& exec, SearchContext const& context, int first_output, float* margins) {
  Region const region("kermes::finish_leaves");
  Trees const& trees = context.trees;
  std::int64_t const rows = context.gradient_columns.rows;
  int const nodes = context.level.end(), max_leaves = (nodes + trees.count) / 2;
  std::int32_t const* const node_of_row = context.level.depth > 0 ? finder_->node_of_row() : nullptr;
  Sums* const leaf_sums = nodes_.spare_sums();
  for_each_team(exec, "kermes::number_leaves", 1,
                NumberLeaves{trees, nodes, is_exact_ ? parameters_.gamma : 0, max_leaves, leaf_sums});

  RowBlocks const blocks =
      RowBlocks::of(exec, rows, trees.count * leaf_outputs_, Tuning<Exec>::min_summed_rows, 1 << 20);
  for_each_team(
      exec, "kermes::sum_leaves", blocks.teams(),
      SumLeaves{
          blocks, context.gradient_columns, {trees.nodes, node_of_row, rows}, leaf_outputs_, max_leaves, leaf_sums});
  over_rows_(exec, Combine::sum, &leaf_sums->g, 2 * std::size_t(max_leaves) * leaf_outputs_);

  Records const records = log_.append(exec, nodes, trees.count, first_output);
  double const step = parameters_.eta / parameters_.num_parallel_tree;
  for_each(exec, "kermes::record_nodes", nodes,
           RecordNodes{trees, context.gradient_columns.units, context.rule, step, leaf_sums, records});
  if (margins)
    for_each(exec, "kermes::add_leaves", rows,
             AddLeaves{node_of_row, rows, trees.count, leaf_outputs_, records.values, margins});
  for (auto const& [x, their_margins] : followers_) {
    constexpr int at_once = Tuning<Exec>::template vector_width<8>;
    for_each(exec, "kermes::follow_trees", divide_up<std::int64_t>(x.raw.rows, at_once),
             FollowTrees<at_once>{x, records, trees.count, leaf_outputs_, trees.set_words,
                                  their_margins + first_output * x.raw.rows});
  }
}

template <class Exec>
void Grower<Exec>::add_follower(Matrix const& x, float* margins) {
  followers_.emplace_back(rows_.x, margins).first.raw = x;
}

template <class Exec>
std::vector<Tree> Grower<Exec>::take_trees(Exec const& exec) {
  quantizer_->require_finite(exec);
  return log_.take(exec);
}

#define KERMES_INSTANTIATE(Exec) template class Grower<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
