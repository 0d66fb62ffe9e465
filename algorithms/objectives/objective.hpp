#pragma once

#include <kermes/transforms.hpp>
#include <string>
#include <vector>

#include "objectives/targets.hpp"

namespace kermes::detail {

/// A loss, bound to the training rows. Its calls are collective over the targets' ranks.
template <class Exec>
class Objective {
 public:
  virtual ~Objective() = default;

  virtual int margins() const = 0;
  virtual Link link() const = 0;

  /// The starting margins: from `base_score` if that was given, otherwise estimated.
  virtual std::vector<float> intercepts(Exec const& exec) = 0;

  /// Queues the weighted gradients. Both tables are (margin, row). With one rank it neither waits nor allocates.
  virtual void gradients(Exec const& exec, Table<float const, Exec> const& margins, int round,
                         Table<Gradient, Exec> const& out) = 0;

  /// What must survive a restart.
  virtual std::vector<double> state(Exec const& /*exec*/) const { return {}; }
  virtual void restore(Exec const& /*exec*/, std::vector<double> const& /*state*/) {}
};

}  // namespace kermes::detail
