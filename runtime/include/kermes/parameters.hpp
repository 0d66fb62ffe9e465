#pragma once

#include <cstdint>
#include <initializer_list>
#include <kermes/error.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace kermes {

class FeatureList;
struct Model;

/// Training parameters, with XGBoost's names, defaults and meanings. Assign the members, or call `set` with text.
struct Parameters {
  Parameters() = default;
  /// Calls `set` with each name and value.
  Parameters(std::initializer_list<std::pair<std::string, std::string>> settings);

  /// Takes aliases too. Throws on an unknown name or a value out of range.
  void set(std::string const& name, std::string const& value);

  int num_round = 10;
  int early_stopping_rounds = 0;
  std::vector<std::string> eval_metric;
  std::int64_t seed = 0;
  std::vector<double> missing;  // besides NaN

  std::string objective = "reg:squarederror";
  int num_class = 0;
  std::string softmax_hessian = "diagonal";
  std::vector<double> base_score;
  double scale_pos_weight = 1;
  double huber_slope = 1;
  double tweedie_variance_power = 1.5;
  std::vector<double> quantile_alpha;
  std::vector<double> expectile_alpha;
  std::string aft_loss_distribution = "normal";
  double aft_loss_distribution_scale = 1;

  std::string lambdarank_pair_method = "topk";
  int lambdarank_num_pair_per_sample = 0;  // 0: 32 for topk, 1 for mean
  bool lambdarank_normalization = true;
  bool lambdarank_score_normalization = true;
  bool lambdarank_unbiased = false;
  double lambdarank_bias_norm = 1;
  bool ndcg_exp_gain = true;

  std::string booster = "gbtree";
  std::vector<double> tolerance;  // of a smooth model: one value, or one for each output
  int leaf_degree = 8;

  std::string tree_method = "auto";
  std::string grow_policy = "depthwise";
  std::string multi_strategy = "one_output_per_tree";
  double eta = 0.3;
  std::vector<double> earlier_eta;  // pairs: a number of rounds, and the eta up to there
  int max_depth = 6;
  int max_leaves = 0;
  int max_bin = 256;
  double lambda = 1;
  double alpha = 0;
  double gamma = 0;
  double min_child_weight = 1;
  std::optional<double> max_delta_step;  // unset: 0.7 for count:poisson, otherwise 0, which is off
  int max_cat_to_onehot = 4;
  int max_cat_threshold = 64;
  int num_parallel_tree = 1;

  double subsample = 1;
  std::string sampling_method = "uniform";
  double colsample_bytree = 1;
  double colsample_bylevel = 1;
  double colsample_bynode = 1;
  std::vector<double> feature_weights;
  std::vector<int> monotone_constraints;
  std::vector<std::vector<int>> interaction_constraints;

  double rate_drop = 0;
  double skip_drop = 0;
  bool one_drop = false;
  std::string sample_type = "uniform";
  std::string normalize_type = "tree";

  bool linear_tree = false;
  double linear_lambda = 0;

  // These bound memory, and never change the model.
  int max_histogram_mib = 1024;
  int max_memory_mib = 0;  // 0 is no bound
  std::string scratch_dir;

 private:
  friend int rounds_to_add(Parameters const& parameters);
  friend Parameters parameters_of(Model const& model);
  friend Parameters with_defaults_from(Model const& model, Parameters given);
  friend Parameters with_feature_numbers(Parameters parameters, FeatureList const& features);
  friend void validate(Parameters const& parameters);

  std::map<std::string, std::string> by_name_;  // the texts that name features, until those are known
  std::set<std::string> given_;                 // tells a default that was chosen from one that was left
};

/// The parameters that a model was trained with. All count as given, so a member assigned afterwards always holds.
Parameters parameters_of(Model const& model);

/// What training goes on from a model with: the model's parameters, but for those that were given. A parameter was
/// given if it was `set`, or if its member differs from the default.
Parameters with_defaults_from(Model const& model, Parameters given);

/// Puts the features' numbers in place of their names, in the constraints and weights that were `set` by name.
Parameters with_feature_numbers(Parameters parameters, FeatureList const& features);

/// The most rounds that `train` adds: `num_round`, but with booster=smooth one, unless it or early stopping was given.
int rounds_to_add(Parameters const& parameters);

/// Throws if a value is out of range or a combination is not supported.
void validate(Parameters const& parameters);

/// The values that differ from their defaults and shape the trees, as `set` reads them: what a Model records.
std::map<std::string, std::string> recorded(Parameters const& parameters);

}  // namespace kermes
