#pragma once

#include <functional>

#include "support/problem.hpp"

namespace kermes::test {

/// A training run whose model every backend, thread count and rank count must reproduce.
struct Scenario {
  std::string name;
  std::function<Problem()> problem;
  Parameters parameters;
  bool one_rank_only = false;
};

inline std::ostream& operator<<(std::ostream& out, Scenario const& scenario) { return out << scenario.name; }

inline Problem changed(Problem problem, std::function<void(Problem&, std::size_t)> const& change_row) {
  for (std::size_t row = 0; row < problem.rows(); ++row) change_row(problem, row);
  return problem;
}

inline Problem plain() { return regression(3000); }

inline Problem positive() {
  return changed(plain(), [](Problem& p, std::size_t row) { p.y[row] = p.y[row] * p.y[row] + 0.125; });
}

inline Problem weighted() {
  return changed(plain(), [](Problem& p, std::size_t row) { p.weights.push_back(row == 7 ? 1e6 : 1 + draw(5, row)); });
}

inline Problem queries() {
  return changed(classification(3000, 4),
                 [](Problem& p, std::size_t row) { p.groups.push_back(row < 600 ? -1 : std::int64_t(row) / 30); });
}

inline Problem sparse() {
  Problem problem = changed(regression(2000, 200), [](Problem& p, std::size_t row) {
    for (int column = 3; column < p.columns; ++column)
      if (draw(column + 500, row) < 0.9) p.at(row, column) = NAN;
  });
  problem.sparse = true;
  return problem;
}

inline Problem intervals() {
  Problem problem = positive();
  Numbers bounds;
  for (std::size_t row = 0; row < problem.rows(); ++row)
    bounds.insert(bounds.end(), {problem.y[row], row % 3 ? problem.y[row] : INFINITY});
  problem.y = bounds;
  problem.labels = 2;
  return problem;
}

inline Problem scaled() {
  Problem problem = changed(positive(), [](Problem& p, std::size_t row) {
    p.at(row, 0) = std::ldexp(2 + p.at(row, 0), -170);
    p.y[row] = std::ldexp(p.y[row], 200);
  });
  problem.features.resize(problem.columns);
  problem.features[0].scaling.transform = Transform::log;
  problem.features[3].scaling = {Transform::asinh, 0.25, 0.5};
  problem.outputs = {{"pressure", "Pa", "", {Transform::log}}};
  return problem;
}

/// A kink and a rational function, with weights and repeated rows. With more than two columns, the last is a category.
inline Problem closure(int columns) {
  Problem problem{columns, {}, {}};
  problem.labels = 2;
  problem.features.resize(columns);
  problem.features.back().categorical = columns > 2;
  problem.outputs = {{"pressure", "Pa", "", {Transform::log}}, {"heat", "", "", {}}};
  for (std::size_t row = 0; row < 3000; ++row) {
    std::size_t const state = row % 2900;
    for (int column = 0; column < columns; ++column) problem.x.push_back(draw(column, state));
    if (columns > 2) problem.x.back() = double(state % 3);
    double const a = problem.at(row, 0), b = problem.at(row, 1), c = problem.at(row, std::max(columns - 2, 0));
    problem.y.insert(problem.y.end(), {1 + std::abs(a - b / 2), (problem.x.back() + c) / (3 + a * b + c)});
    problem.weights.push_back(double(state % 5));
  }
  return problem;
}

inline std::vector<Scenario> scenarios() {
  auto const two_classes = [] { return classification(3000, 2); };
  auto const five_classes = [] { return classification(3000, 5); };
  auto const outputs = [] { return regression(2000, 6, 10); };
  auto const categories = [] { return with_categories(with_categories(plain(), 3, 3), 4, 40); };
  auto const censored = [] {
    return changed(positive(), [](Problem& p, std::size_t row) { p.y[row] *= row % 4 ? 1 : -1; });
  };
  auto const offset = [] {
    return changed(plain(), [](Problem& p, std::size_t row) { p.base_margins.push_back(draw(9, row)); });
  };
  return {
      {"squared", plain, {}},
      {"logistic", two_classes, {{"objective", "binary:logistic"}}},
      {"softprob", five_classes, {{"objective", "multi:softprob"}, {"num_class", "5"}}},
      {"absolute_hessian",
       five_classes,
       {{"objective", "multi:softprob"}, {"num_class", "5"}, {"softmax_hessian", "absolute"}}},
      {"large", [] { return regression(150'000, 20); }, {{"num_round", "2"}}},
      {"weighted",
       weighted,
       {{"alpha", "0.5"}, {"gamma", "0.25"}, {"max_delta_step", "0.75"}, {"min_child_weight", "3"}}},
      {"many_bins", plain, {{"max_bin", "700"}}},
      {"categories", categories, {}},
      {"many_categories", [] { return with_categories(regression(20'000), 4, 3000); }, {{"num_round", "3"}}},
      {"vector_categories",
       [] { return with_categories(regression(2000, 6, 3), 4, 20); },
       {{"multi_strategy", "multi_output_tree"}}},
      {"ndcg", queries, {{"objective", "rank:ndcg"}}},
      {"map",
       [] { return changed(queries(), [](Problem& p, std::size_t row) { p.y[row] = p.y[row] > 1; }); },
       {{"objective", "rank:map"}}},
      {"pairwise_mean", queries, {{"objective", "rank:pairwise"}, {"lambdarank_pair_method", "mean"}}},
      {"unbiased", queries, {{"objective", "rank:ndcg"}, {"lambdarank_unbiased", "true"}}},
      {"exact", plain, {{"tree_method", "exact"}, {"gamma", "1"}, {"subsample", "0.8"}}, true},
      {"exact_sparse", sparse, {{"tree_method", "exact"}, {"num_round", "3"}}, true},
      {"sparse", sparse, {{"num_round", "3"}}},
      {"outputs", outputs, {{"num_round", "3"}}},
      {"vector_leaves", outputs, {{"multi_strategy", "multi_output_tree"}, {"num_round", "3"}}},
      {"poisson", positive, {{"objective", "count:poisson"}}},
      {"gamma", positive, {{"objective", "reg:gamma"}}},
      {"tweedie", positive, {{"objective", "reg:tweedie"}}},
      {"squared_log", positive, {{"objective", "reg:squaredlogerror"}}},
      {"huber", plain, {{"objective", "reg:pseudohubererror"}}},
      {"absolute", plain, {{"objective", "reg:absoluteerror"}}},
      {"quantiles", plain, {{"objective", "reg:quantileerror"}, {"quantile_alpha", "[0.1,0.9]"}}},
      {"expectiles", plain, {{"objective", "reg:expectileerror"}, {"expectile_alpha", "[0.2,0.8]"}}},
      {"hinge", two_classes, {{"objective", "binary:hinge"}, {"base_score", "0"}}},
      {"aft", intervals, {{"objective", "survival:aft"}}},
      {"cox", censored, {{"objective", "survival:cox"}}, true},
      {"lossguide", plain, {{"grow_policy", "lossguide"}, {"max_leaves", "25"}, {"max_depth", "0"}}},
      {"few_leaves", five_classes, {{"objective", "multi:softmax"}, {"num_class", "5"}, {"max_leaves", "11"}}},
      {"deep",
       [] { return regression(30'000); },
       {{"max_depth", "20"}, {"lambda", "0"}, {"max_bin", "32"}, {"num_round", "2"}, {"max_histogram_mib", "4"}}},
      {"sampled",
       five_classes,
       {{"objective", "multi:softprob"},
        {"num_class", "5"},
        {"subsample", "0.6"},
        {"colsample_bytree", "0.9"},
        {"colsample_bylevel", "0.8"},
        {"colsample_bynode", "0.8"},
        {"seed", "3"}}},
      {"gradient_sampled",
       two_classes,
       {{"objective", "binary:logistic"},
        {"subsample", "0.3"},
        {"sampling_method", "gradient_based"},
        {"scale_pos_weight", "2"}}},
      {"constrained", plain, {{"monotone_constraints", "(1,-1)"}, {"interaction_constraints", "[[0,1],[1,2,5]]"}}},
      {"forest", offset, {{"num_parallel_tree", "3"}, {"subsample", "0.7"}, {"num_round", "3"}}},
      {"scaled", scaled, {}},
      {"sampled_columns",
       [] { return regression(2000, 70); },
       {{"colsample_bytree", "0.4"}, {"subsample", "0.5"}, {"max_bin", "300"}, {"num_round", "3"}}},
      {"weighted_columns",
       [] { return regression(2000, 40); },
       {{"colsample_bytree", "0.4"},
        {"colsample_bylevel", "0.8"},
        {"colsample_bynode", "0.6"},
        {"feature_weights", "[9,9,9,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,9]"},
        {"num_round", "3"}}},
      {"approx",
       [] {
         return changed(regression(70'000),
                        [](Problem& p, std::size_t row) { p.y[row] = 0.125 + 50 * (p.y[row] > 1.5); });
       },
       {{"tree_method", "approx"}, {"objective", "reg:tweedie"}, {"num_round", "2"}}},
      {"dart", plain, {{"booster", "dart"}, {"rate_drop", "0.3"}, {"skip_drop", "0.1"}}},
      {"dart_classes",
       five_classes,
       {{"objective", "multi:softprob"},
        {"num_class", "5"},
        {"booster", "dart"},
        {"one_drop", "true"},
        {"sample_type", "weighted"},
        {"normalize_type", "forest"},
        {"num_round", "5"}}},
      {"smooth_plane", [] { return closure(2); }, {{"booster", "smooth"}, {"num_round", "1"}}},
      {"smooth_rounds", [] { return closure(5); }, {{"booster", "smooth"}, {"max_leaves", "8"}, {"num_round", "2"}}},
#ifdef KERMES_KOKKOS_KERNELS
      {"linear", categories, {{"linear_tree", "true"}, {"linear_lambda", "0.5"}}},
      {"linear_vectors",
       outputs,
       {{"linear_tree", "true"}, {"multi_strategy", "multi_output_tree"}, {"num_round", "3"}}},
#endif
  };
}

}  // namespace kermes::test
