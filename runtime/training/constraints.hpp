#pragma once

#include <algorithm>
#include <kermes/parameters.hpp>

#include "tree/feature_filter.hpp"
#include "tree/split_rule.hpp"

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
  }

  SplitRule rule{};
  FeatureFilter filter{};

 private:
  Array<std::int8_t, Exec> monotone_;
  Array<std::uint64_t, Exec> interactions_;
};

}  // namespace kermes::detail
