#pragma once

#include <functional>
#include <kermes/communicator.hpp>
#include <kermes/model.hpp>
#include <kermes/tolerance.hpp>

namespace kermes {

/// The least and the greatest value of each feature.
struct Box {
  std::vector<double> low, high;
};

/// What `tabulate` may be told besides.
struct TabulateOptions {
  /// Names, units and scalings: none, or one for each. Points are spread evenly after the scalings.
  std::vector<Field> features, outputs;
  /// Of the function, over all ranks.
  std::int64_t max_calls = 200'000;
  std::int64_t seed = 0;
  /// The ranks share the calls and the training, and all get the result.
  Communicator communicator;
};

/// What `tabulate` made.
struct Tabulation {
  Model model;
  std::int64_t calls = 0;
  /// The parts of the box where the tolerance may not hold, the worst first. Empty if it holds everywhere.
  std::vector<Box> unmet;
  /// Their share of the box's volume, after the scalings.
  double unmet_share = 0;
};

/// Fills y, rows by outputs, from x, rows by features. Both lie on the host. NaN says that there is no value.
using BatchFunction = std::function<void(std::int64_t rows, double const* x, double* y)>;

/// Trains a smooth model of a function, calling it where the error is until each output's tolerance holds in the box,
/// or the calls are spent.
template <class Exec>
Tabulation tabulate(Exec const& exec, BatchFunction const& function, Box const& box,
                    std::vector<Tolerance> const& tolerances, TabulateOptions const& options = {});

/// The same for a function of one row.
template <class Exec>
Tabulation tabulate(Exec const& exec, std::function<void(double const* x, double* y)> const& function, Box const& box,
                    std::vector<Tolerance> const& tolerances, TabulateOptions const& options = {}) {
  BatchFunction const each_row = [&](std::int64_t rows, double const* x, double* y) {
    for (std::int64_t row = 0; row < rows; ++row) function(x + row * box.low.size(), y + row * tolerances.size());
  };
  return tabulate(exec, each_row, box, tolerances, options);
}

}  // namespace kermes
