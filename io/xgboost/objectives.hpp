#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

struct XgboostObjective {
  std::string_view name;
  Link link;
  /// The object that holds its parameters, if it has any.
  std::string_view block;
};

/// Null for an unknown name.
XgboostObjective const* find_xgboost_objective(std::string_view name);

/// The plainest objective with this link, or null.
XgboostObjective const* find_xgboost_objective(Link link);

/// XGBoost stores the intercepts as they are after the link, except for the classes of a softmax.
std::vector<float> intercepts_of(std::vector<float> base_scores, Link link, bool clamps_probabilities);
std::vector<float> base_scores_of(std::vector<float> intercepts, Link link);

}  // namespace kermes::detail
