#pragma once

#include <cstdint>
#include <initializer_list>
#include <kermes/error.hpp>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kermes {

/// Training parameters, with XGBoost's names, defaults and meanings. Assign the members, or call `set` with text.
struct Parameters {
  Parameters() = default;
  Parameters(std::initializer_list<std::pair<std::string, std::string>> settings);

  /// Takes aliases too. Throws on an unknown name or a value out of range.
  void set(std::string const& name, std::string const& value);

  int num_round = 10;
  int early_stopping_rounds = 0;
  std::vector<std::string> eval_metric;
  std::int64_t seed = 0;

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

  std::string tree_method = "auto";
  std::string grow_policy = "depthwise";
  std::string multi_strategy = "one_output_per_tree";
  double eta = 0.3;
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
  std::vector<int> monotone_constraints;
  std::vector<std::vector<int>> interaction_constraints;

  bool linear_tree = false;
  double linear_lambda = 0;

  int max_histogram_mib = 1024;  // bounds memory and never changes the model
};

/// Throws if a value is out of range or a combination is not supported.
void validate(Parameters const& parameters);

/// The values that differ from their defaults and shape the trees, as `set` reads them: what a Model records.
std::map<std::string, std::string> recorded(Parameters const& parameters);

}  // namespace kermes
