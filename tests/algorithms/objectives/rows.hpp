#pragma once

#include <algorithm>

#include "collectives/combine.hpp"
#include "training/losses.hpp"

namespace kermes::test {

using Exec = Kokkos::DefaultExecutionSpace;

/// Rows on the host, to hand to objectives and metrics. Labels and margins lie column after column.
struct Rows {
  std::vector<float> labels;
  std::vector<float> margins = {};
  std::vector<float> weights = {};
  std::vector<std::int64_t> group_offsets = {};
  std::vector<std::int64_t> ids = {};
  int label_columns = 1;
  int margin_columns = 1;
  Communicator ranks = {};

  std::int64_t count() const { return std::int64_t(labels.size()) / label_columns; }

  detail::Table<float, Exec> table(std::vector<float> const& values, int columns) const {
    auto result = detail::make_table<float>(Exec(), "kermes::test_table", columns, count());
    detail::copy<Exec::memory_space, Kokkos::HostSpace>(Exec(), result.data(), values.data(), values.size());
    detail::wait_for(Exec());
    return result;
  }

  detail::Targets<Exec> targets() const {
    return {count(),
            detail::combined(ranks, detail::Combine::sum, count()),
            detail::combined(ranks, detail::Combine::sum, count() - std::count(weights.begin(), weights.end(), 0.F)),
            table(labels, label_columns),
            detail::to_device(Exec(), "kermes::test_weights", weights),
            detail::to_device(Exec(), "kermes::test_ids", ids),
            detail::to_device(Exec(), "kermes::test_groups", group_offsets),
            detail::sum_over_lower_ranks(ranks, {count()})[0],
            ranks};
  }

  std::unique_ptr<detail::Objective<Exec>> objective(Parameters const& parameters) const {
    return detail::make_objective(Exec(), parameters, targets());
  }

  std::vector<float> intercepts(Parameters const& parameters) const {
    return objective(parameters)->intercepts(Exec());
  }

  /// Each margin's gradient, then its hessian.
  std::vector<float> gradients(detail::Objective<Exec>& objective, int round = 0) const {
    auto const out = detail::make_table<Gradient>(Exec(), "kermes::test_gradients", margin_columns, count());
    objective.gradients(Exec(), table(margins, margin_columns), round, out);
    std::vector<float> parts;
    for (Gradient const gradient : detail::to_host(Exec(), out)) parts.insert(parts.end(), {gradient.g, gradient.h});
    return parts;
  }

  std::vector<float> gradients(Parameters const& parameters) const { return gradients(*objective(parameters)); }

  double metric(std::string const& name, Parameters const& parameters = {}, Link link = Link::identity) const {
    return detail::make_metric(Exec(), name, parameters, link, margin_columns, targets())
        ->evaluate(Exec(), table(margins, margin_columns));
  }
};

inline Parameters objective(std::string const& name) { return {{"objective", name}}; }

}  // namespace kermes::test
