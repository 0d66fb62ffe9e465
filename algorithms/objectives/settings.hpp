#pragma once

#include <cstdint>
#include <kermes/transforms.hpp>
#include <string>
#include <vector>

namespace kermes::detail {

enum class Noise { normal, logistic, extreme };

/// The noise on the log of a time of survival.
struct AftSettings {
  Noise noise = Noise::normal;
  double scale = 1;
};

struct RankingSettings {
  bool top_pairs = true;  // each of the first `pairs` places against all later ones; else `pairs` draws a row
  int pairs = 32;
  bool normalise_queries = true;
  bool normalise_scores = true;
  bool unbiased = false;
  double bias_norm = 1;
  bool exponential_gain = true;
  std::uint64_t seed = 0;
};

/// What objectives and metrics need of the parameters.
struct LossSettings {
  std::string name;  // for messages
  Link link = Link::identity;
  int margins = 0;  // of the model, or the number of classes; 0 where the labels decide
  std::vector<double> base_score;
  bool absolute_hessian = false;  // of softmax
  float positive_weight = 1;
  float huber_slope = 1;
  float tweedie_power = 1.5;
  float poisson_step = 0;
  std::vector<double> alphas;  // of the quantiles or expectiles
  AftSettings aft;
  RankingSettings ranking;
};

}  // namespace kermes::detail
