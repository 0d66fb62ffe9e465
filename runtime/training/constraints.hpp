#pragma once

#include <algorithm>
#include <kermes/parameters.hpp>

#include "tree/draw_features.hpp"

namespace kermes::detail {

inline double max_delta_step(Parameters const& p) {
  return p.max_delta_step.value_or(p.objective == "count:poisson" ? 0.7 : 0);
}

inline bool is_monotone(Parameters const& p) {
  return std::any_of(p.monotone_constraints.begin(), p.monotone_constraints.end(), [](int sign) { return sign != 0; });
}

/// The parameters that judge splits and choose features, as kernels read them.
template <class Exec>
class Constraints {
 public:
  Constraints() = default;
  Constraints(Exec const& exec, Parameters const& p, int features)
      : rule{p.lambda, p.alpha, p.gamma, p.min_child_weight, max_delta_step(p), nullptr} {
    if (is_monotone(p)) {
      std::vector<std::int8_t> directions(p.monotone_constraints.begin(), p.monotone_constraints.end());
      directions.resize(features);
      monotone_ = to_device(exec, "kermes::monotone_constraints", directions);
      rule.monotone = monotone_.data();
    }
    auto const words = divide_up<std::size_t>(p.interaction_constraints.size(), 64);
    std::vector<std::uint64_t> sets_of_feature(features * words);
    for (std::size_t set = 0; set < p.interaction_constraints.size(); ++set)
      for (int const feature : p.interaction_constraints[set])
        sets_of_feature[feature * words + set / 64] |= std::uint64_t(1) << set % 64;
    interactions_ = to_device(exec, "kermes::interaction_constraints", sets_of_feature);

    auto const kept = [](double fraction, std::uint32_t of) {
      return std::max(1U, std::uint32_t(float(fraction) * float(of)));
    };
    std::uint32_t const by_tree = kept(p.colsample_bytree, features), by_level = kept(p.colsample_bylevel, by_tree);
    filter = {std::uint32_t(features), by_tree, by_level, kept(p.colsample_bynode, by_level), {}, 0, int(words),
              interactions_.data()};
    if (p.feature_weights.empty() || filter.by_node == filter.features) return;
    // A feature of weight 0 is drawn only if the others are too few.
    std::vector<double> weights = p.feature_weights;
    double const largest = *std::max_element(weights.begin(), weights.end());
    for (double& weight : weights) weight = std::max(weight / largest, 0x1p-80);
    weights_ = to_device(exec, "kermes::feature_weights", weights);
  }

  /// With feature_weights, queues the draws for the context's level, and points its filter to them.
  void draw_features(Exec const& exec, SearchContext& context) {
    if (weights_.size() == 0) return;
    std::int64_t const trees = context.trees.count, nodes = filter.by_node < filter.by_level ? context.level.count : 0;
    make_room(exec, "kermes::feature_keys", keys_, std::max(trees, nodes) * filter.features);
    auto const draw = [&](DrawFeatures::Stage stage, std::int64_t teams) {
      make_room(exec, "kermes::drawn_features", drawn_[stage], teams * filter.features);
      for_each_team(exec, "kermes::draw_features", teams,
                    DrawFeatures{context, stage, weights_.data(), keys_.data(), drawn_[stage].data()});
      return drawn_[stage].data();
    };
    if (context.level.depth == 0) context.filter.of_trees = draw(DrawFeatures::tree, trees);
    context.filter.of_levels = draw(DrawFeatures::level, trees);
    if (nodes > 0) context.filter.of_nodes = draw(DrawFeatures::node, nodes);
  }

  SplitRule rule{};
  FeatureFilter filter{};

 private:
  Array<std::int8_t, Exec> monotone_;
  Array<std::uint64_t, Exec> interactions_, keys_;
  Array<double, Exec> weights_;
  Array<std::uint8_t, Exec> drawn_[3];
};

}  // namespace kermes::detail
