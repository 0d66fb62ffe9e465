#include "xgboost/objectives.hpp"

#include <algorithm>
#include <cmath>

namespace kermes::detail {
namespace {

constexpr float epsilon = 1e-6F;

constexpr XgboostObjective objectives[] = {
    {"reg:squarederror", Link::identity, "reg_loss_param"},
    {"reg:squaredlogerror", Link::identity, ""},
    {"reg:pseudohubererror", Link::identity, "pseudo_huber_param"},
    {"reg:absoluteerror", Link::identity, ""},
    {"reg:quantileerror", Link::sorted, "quantile_loss_param"},
    {"reg:expectileerror", Link::expectiles, "expectile_loss_param"},
    {"binary:logistic", Link::sigmoid, "reg_loss_param"},
    {"reg:logistic", Link::sigmoid, "reg_loss_param"},
    {"binary:logitraw", Link::identity, "reg_loss_param"},
    {"binary:hinge", Link::step, ""},
    {"count:poisson", Link::exp, "poisson_regression_param"},
    {"reg:gamma", Link::exp, "reg_loss_param"},
    {"reg:tweedie", Link::exp, "tweedie_regression_param"},
    {"survival:cox", Link::exp, ""},
    {"survival:aft", Link::exp, "aft_loss_param"},
    {"multi:softprob", Link::softmax, "softmax_multiclass_param"},
    {"multi:softmax", Link::argmax, "softmax_multiclass_param"},
    {"rank:pairwise", Link::identity, "lambdarank_param"},
    {"rank:ndcg", Link::identity, "lambdarank_param"},
    {"rank:map", Link::identity, "lambdarank_param"},
};

float logit(float probability, bool clamps) {
  if (clamps) probability = std::clamp(probability, epsilon, 1 - epsilon);
  if (probability <= 0 || probability >= 1) fail("base_score is ", probability, ", but must lie between 0 and 1");
  // The odds are rounded to float, as XGBoost rounds them.
  return float(-std::log(double(1 / probability - 1)));
}

float logarithm(float mean) {
  if (mean <= 0) fail("base_score is ", mean, ", but must be positive");
  return float(std::log(double(mean)));
}

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

double inverse_softplus(double y) {
  y = std::max(y, double(epsilon));
  return y + std::log(-std::expm1(-y));
}

}  // namespace

XgboostObjective const* find_xgboost_objective(std::string_view name) {
  for (auto const& objective : objectives)
    if (objective.name == name) return &objective;
  return nullptr;
}

XgboostObjective const* find_xgboost_objective(Link link) {
  for (auto const& objective : objectives)
    if (objective.link == link) return &objective;
  return nullptr;
}

std::vector<float> intercepts_of(std::vector<float> base_scores, Link link, bool clamps_probabilities) {
  for (std::size_t k = base_scores.size(); k-- > 0;) {
    float& value = base_scores[k];
    if (link == Link::sigmoid) value = logit(value, clamps_probabilities);
    if (link == Link::exp) value = logarithm(value);
    if (link == Link::expectiles && k > 0) value = float(inverse_softplus(value - base_scores[k - 1] - epsilon));
  }
  return base_scores;
}

std::vector<float> base_scores_of(std::vector<float> intercepts, Link link) {
  for (std::size_t k = 0; k < intercepts.size(); ++k) {
    float& value = intercepts[k];
    // Further out, the stored value would overflow or lose most of its digits.
    if (link == Link::sigmoid) value = float(1 / (1 + std::exp(-std::clamp<double>(value, -13, 13))));
    if (link == Link::exp) value = float(std::exp(std::clamp<double>(value, -80, 80)));
    if (link == Link::expectiles && k > 0) value = float(intercepts[k - 1] + epsilon + softplus(value));
  }
  return intercepts;
}

}  // namespace kermes::detail
