#pragma once

#include <kermes/matrix.hpp>
#include <kermes/transforms.hpp>
#include <vector>

#include "objectives/targets.hpp"

namespace kermes::detail {

/// What takes scaled outputs back to the user's units. Empty if none is scaled.
struct OutputUnits {
  std::vector<Scaling> scalings;  // one a margin
  Matrix labels;                  // as the user gave them
};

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
