#include "parameters/parameter_table.hpp"

#include <kermes/detail/smooth/packed_smooth.hpp>
#include <kermes/limits.hpp>

namespace kermes::detail {
namespace {

using P = Parameters;

Allowed any() { return {}; }
Allowed from(double low, double high = Allowed::unbounded) { return {low, high, false, false, {}}; }
Allowed above(double low, double high = Allowed::unbounded) { return {low, high, true, false, {}}; }
Allowed from_to_below(double low, double high) { return {low, high, false, true, {}}; }
Allowed one_of(std::vector<std::string> words) { return {0, 0, false, false, std::move(words)}; }

std::vector<ParameterEntry> control() {
  return {
      {"num_round",
       &P::num_round,
       from(0),
       "Rounds to add. Unless it is given, booster=smooth adds one.",
       {"num_boost_round", "n_estimators", "nrounds"}},
      {"early_stopping_rounds", &P::early_stopping_rounds, from(0),
       "Stop after this many rounds without a better last metric on the last validation set; 0 is off."},
      {"eval_metric", &P::eval_metric, any(),
       "Metrics to report, in place of the objective's own. Setting it again adds to the list."},
      {"missing", &P::missing, any(),
       "Values that mark a feature as missing, besides NaN, such as -999. The model keeps them, for prediction too. "
       "None holds for the code of a named category."},
      {"max_histogram_mib", &P::max_histogram_mib, from(1), "Memory for histograms, in MiB."},
      {"max_memory_mib", &P::max_memory_mib, from(0),
       "Memory for each rank's binned rows, in MiB; 0 is no limit. The rest is paged: to a GPU from the host, and to a "
       "CPU from a scratch file. On a CPU, the rows' labels, margins and gradients count too."},
      {"scratch_dir", &P::scratch_dir, any(), "The folder for scratch files. Unset, it is TMPDIR, or else /tmp."},
  };
}

std::vector<ParameterEntry> objective() {
  return {
      {"objective", &P::objective, any(), "The loss. With custom, a caller of the library gives the gradients."},
      {"num_class", &P::num_class, from(0, limits::outputs), "The number of classes, for the multi: objectives."},
      {"softmax_hessian", &P::softmax_hessian, one_of({"diagonal", "absolute"}),
       "The hessian of the multi: objectives: 2p(1 - p) as in XGBoost 3.4, or the gradient's size as in 3.5."},
      {"base_score", &P::base_score, any(),
       "The prediction before any tree: one value, or one for each output. Unset, it is estimated."},
      {"scale_pos_weight", &P::scale_pos_weight, from(0), "Multiplies the weight of rows whose label is 1."},
      {"huber_slope", &P::huber_slope, above(0), "The residual at which the pseudo-Huber loss turns linear."},
      {"tweedie_variance_power", &P::tweedie_variance_power, from_to_below(1, 2),
       "The power of the Tweedie loss: 1 is Poisson, and near 2 is gamma."},
      {"quantile_alpha", &P::quantile_alpha, from(0, 1), "The quantiles to fit, ascending."},
      {"expectile_alpha", &P::expectile_alpha, from(0, 1), "The expectiles to fit, ascending."},
      {"aft_loss_distribution", &P::aft_loss_distribution, one_of({"normal", "logistic", "extreme"}),
       "The distribution of the noise in survival:aft."},
      {"aft_loss_distribution_scale", &P::aft_loss_distribution_scale, above(0), "The scale of that distribution."},
  };
}

std::vector<ParameterEntry> ranking() {
  return {
      {"lambdarank_pair_method", &P::lambdarank_pair_method, one_of({"topk", "mean"}),
       "Pair the top rows of a query with all below them, or draw partners for every row."},
      {"lambdarank_num_pair_per_sample", &P::lambdarank_num_pair_per_sample, from(0),
       "The number of top rows, or of partners; 0 is 32 for topk and 1 for mean."},
      {"lambdarank_normalization", &P::lambdarank_normalization, any(), "Normalise the gradients of each query."},
      {"lambdarank_score_normalization", &P::lambdarank_score_normalization, any(),
       "Divide a pair's weight by the difference of its scores."},
      {"lambdarank_unbiased", &P::lambdarank_unbiased, any(), "Learn and remove the position bias of clicks."},
      {"lambdarank_bias_norm", &P::lambdarank_bias_norm, from(0), "Regularises the position bias."},
      {"ndcg_exp_gain", &P::ndcg_exp_gain, any(), "A label's gain is 2^label - 1, and not the label itself."},
  };
}

std::vector<ParameterEntry> trees() {
  return {
      {"tree_method", &P::tree_method, one_of({"auto", "hist", "approx", "exact"}),
       "Search splits between bins (hist, which auto means) or between all values (exact). With approx, the bins are "
       "weighted by the first round's hessians, and stay for all rounds."},
      {"grow_policy", &P::grow_policy, one_of({"depthwise", "lossguide"}),
       "Split level by level, or the leaf with the largest gain first."},
      {"multi_strategy", &P::multi_strategy, one_of({"one_output_per_tree", "multi_output_tree"}),
       "A tree for each output, or one tree with vector leaves."},
      {"eta", &P::eta, from(0), "Multiplies every leaf value.", {"learning_rate"}},
      {"earlier_eta", &P::earlier_eta, from(-1),
       "For refit: pairs of a number of rounds and the eta up to there, or -1 if unknown. Training adds a pair when it "
       "goes on with another eta."},
      {"max_depth", &P::max_depth, from(0, limits::depth), "The deepest level of a tree; 0 is no limit."},
      {"max_leaves", &P::max_leaves, from(0, limits::nodes_per_tree / 2.0), "The most leaves a tree; 0 is no limit."},
      {"max_bin", &P::max_bin, from(2, limits::bins), "The most bins for a numeric feature."},
      {"lambda", &P::lambda, from(0), "The L2 penalty on leaf values.", {"reg_lambda"}},
      {"alpha", &P::alpha, from(0), "The L1 penalty on leaf values.", {"reg_alpha"}},
      {"gamma", &P::gamma, from(0), "The least gain worth a split.", {"min_split_loss"}},
      {"min_child_weight", &P::min_child_weight, from(0), "The least sum of hessians in a child."},
      {"max_delta_step", &P::max_delta_step, from(0),
       "The largest leaf value before eta; 0 is off. Unset, it is 0.7 for count:poisson and otherwise 0."},
      {"max_cat_to_onehot", &P::max_cat_to_onehot, from(1),
       "With fewer categories than this, a split takes one against the rest."},
      {"max_cat_threshold", &P::max_cat_threshold, from(1), "Bounds the number of categories that a split picks."},
      {"num_parallel_tree", &P::num_parallel_tree, from(1), "Trees grown and averaged in each round, as a forest."},
      {"monotone_constraints", &P::monotone_constraints, from(-1, 1),
       "For each feature in turn: 1 if the prediction may only rise with it, -1 only fall, or 0. Such as (1,0,-1), "
       "or by name {density:1,radius:-1}."},
      {"interaction_constraints", &P::interaction_constraints, from(0, limits::features - 1),
       "The sets of features that may meet on one path, such as [[0,1],[2,3,4]], or by name [[x,y],[y,t]]."},
      {"linear_tree", &P::linear_tree, any(), "Fit each leaf with a linear model of the features on its path."},
      {"linear_lambda", &P::linear_lambda, from(0),
       "An L2 penalty on the slopes of linear leaves, beyond the one that keeps them bounded."},
  };
}

std::vector<ParameterEntry> smooth() {
  return {
      {"booster", &P::booster, one_of({"gbtree", "dart", "smooth"}),
       "Boosted trees, those with dropout, or a smooth tree for functions that a solver differentiates. Of the other "
       "parameters that shape "
       "trees, smooth takes only max_leaves and seed."},
      {"tolerance", &P::tolerance, from(0),
       "A smooth tree stops growing where its largest error is this small: one value, or one for each output. It is "
       "absolute after the output's scaling, and so relative under a log. Unset, the tree grows while that pays."},
      {"leaf_degree", &P::leaf_degree, from(0, max_leaf_degree), "The highest degree of a smooth leaf's polynomial."},
  };
}

std::vector<ParameterEntry> sampling() {
  return {
      {"seed", &P::seed, any(), "Chooses every random draw.", {"random_state"}},
      {"subsample", &P::subsample, above(0, 1), "The share of the rows that a tree sees."},
      {"sampling_method", &P::sampling_method, one_of({"uniform", "gradient_based"}),
       "Draw rows evenly, or prefer those with large gradients."},
      {"colsample_bytree", &P::colsample_bytree, above(0, 1), "The share of the features that a tree sees."},
      {"colsample_bylevel", &P::colsample_bylevel, above(0, 1), "The share of the tree's features that a level sees."},
      {"colsample_bynode", &P::colsample_bynode, above(0, 1), "The share of the level's features that a node sees."},
      {"feature_weights", &P::feature_weights, from(0),
       "Each feature's weight in those draws: one for each in turn, or by name {density:4}, where the others have 1."},
  };
}

std::vector<ParameterEntry> dropout() {
  return {
      {"rate_drop", &P::rate_drop, from(0, 1), "With booster=dart, the share of the trees that a round leaves out."},
      {"skip_drop", &P::skip_drop, from(0, 1), "The chance that a round leaves out none."},
      {"one_drop", &P::one_drop, any(), "Unless it is skipped, a round leaves out at least one tree."},
      {"sample_type", &P::sample_type, one_of({"uniform", "weighted"}), "Drop trees evenly, or by their weights."},
      {"normalize_type", &P::normalize_type, one_of({"tree", "forest"}),
       "A new tree weighs as much as each dropped tree, or as all together."},
  };
}

}  // namespace

std::vector<ParameterGroup> const& parameter_table() {
  static std::vector<ParameterGroup> const table = {
      {"Control", false, control()},  {"Objective", true, objective()}, {"Trees", true, trees()},
      {"Model kind", true, smooth()}, {"Sampling", true, sampling()},   {"Dropout", true, dropout()},
      {"Ranking", true, ranking()},
  };
  return table;
}

std::vector<ForeignSetting> const& foreign_settings() {
  static std::vector<ForeignSetting> const settings = {
      {{"nthread", "n_jobs"},
       {"*"},
       "the command starts this many threads; the library uses those of the host's Kokkos"},
      {{"device"}, {"*"}, "the Kokkos that Kermes is built with decides the device, and the model is the same on all"},
      {{"verbosity", "validate_parameters", "enable_categorical", "seed_per_iteration", "max_cached_hist_node"},
       {"*"},
       "has no effect"},
      {{"feature_selector", "top_k"}, {}, "Kermes has no gblinear; for linear leaves set linear_tree=true"},
      {{"process_type"}, {"default"}, "training only adds trees; the library can refit a model's leaves"},
      {{"updater", "refresh_leaf"}, {}, "choose the algorithm with tree_method"},
      {{"num_target"}, {}, "the number of label columns decides the number of outputs"},
      {{"boost_from_average"}, {"1", "true"}, "the intercept is estimated unless base_score is set"},
      {{"disable_default_eval_metric"}, {"0", "false"}, "setting eval_metric replaces the default metric"},
  };
  return settings;
}

}  // namespace kermes::detail
