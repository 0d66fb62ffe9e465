#pragma once

#include <kermes/parameters.hpp>
#include <memory>
#include "metrics/metric.hpp"
#include "objectives/objective.hpp"

// From names and parameters to objectives and metrics. Both check the labels, and are collective.
namespace kermes::detail {

template <class Exec>
std::unique_ptr<Objective<Exec>> make_objective(Exec const& exec, Parameters const& parameters,
                                                Targets<Exec> const& targets);

/// `parameters` gives the objective and its settings; `link` and `margins` are the model's.
template <class Exec>
std::unique_ptr<Metric<Exec>> make_metric(Exec const& exec, std::string const& name, Parameters const& parameters,
                                          Link link, int margins, Targets<Exec> const& targets,
                                          OutputUnits const& units = {});

std::string default_metric(Parameters const& parameters);

}  // namespace kermes::detail
