#pragma once

#include <kermes/targets.hpp>

namespace kermes::detail {

/// A metric, bound to a set of rows. Its calls are collective over the targets' ranks.
template <class Exec>
class Metric {
 public:
  virtual ~Metric() = default;

  virtual bool higher_is_better() const = 0;

  /// Margins are (margin, row), before the link.
  virtual double evaluate(Exec const& exec, Table<float const, Exec> const& margins) = 0;
};

}  // namespace kermes::detail
