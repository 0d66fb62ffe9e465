#pragma once

#include <cfloat>
#include <string>
#include <vector>

#include "objectives/targets.hpp"

// Checks and summaries of the labels. All are collective.
namespace kermes::detail {

struct LabelRule {
  std::string wording = "finite labels";
  float lowest = -FLT_MAX;
  float highest = FLT_MAX;
  bool whole = false;

  static LabelRule probability() { return {"labels from 0 to 1", 0, 1}; }
  static LabelRule binary() { return {"labels of 0 or 1", 0, 1, true}; }
  static LabelRule not_negative() { return {"finite labels of 0 or more", 0}; }
  static LabelRule positive() { return {"finite labels above 0", FLT_TRUE_MIN}; }
  static LabelRule above_minus_one() { return {"finite labels above -1", FLT_EPSILON / 2 - 1}; }
  static LabelRule classes(int count);
};

/// Throws an Error that names the first row to break the rule, and `user`, the objective or metric that needs it.
template <class Exec>
void check_labels(Exec const& exec, Targets<Exec> const& targets, std::string const& user, LabelRule const& rule);

/// The same for two columns that bound a time of survival.
template <class Exec>
void check_intervals(Exec const& exec, Targets<Exec> const& targets, std::string const& user);

template <class Exec>
void require_label_columns(Targets<Exec> const& targets, std::string const& user, int columns);

template <class Exec>
double total_weight(Exec const& exec, Targets<Exec> const& targets);

/// The weighted mean of each label column.
template <class Exec>
std::vector<double> label_means(Exec const& exec, Targets<Exec> const& targets);

/// For each label column, the weighted geometric mean of the labels plus 1, less 1.
template <class Exec>
std::vector<double> shifted_geometric_means(Exec const& exec, Targets<Exec> const& targets);

/// The least label of a column at which the weight of the rows up to it reaches each share of the total.
/// If all weights are 1 or 0 it interpolates between neighbours, as XGBoost does.
template <class Exec>
std::vector<double> label_quantiles(Exec const& exec, Targets<Exec> const& targets, std::vector<double> const& shares,
                                    int column = 0);

/// One more than the largest label, which is whole and not negative.
template <class Exec>
int count_classes(Exec const& exec, Targets<Exec> const& targets);

}  // namespace kermes::detail
