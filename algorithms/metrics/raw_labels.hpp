#pragma once

#include <cfloat>
#include <kermes/detail/numerics/elementary.hpp>

#include "backend/largest.hpp"
#include "collectives/combine.hpp"
#include "metrics/metrics.hpp"
#include "numerics/read_matrix.hpp"

namespace kermes::detail {

struct CopyRawLabels {
  Matrix given;
  double* values;
  float* floats;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    double const label = values[at] = dense_value(given, at % given.rows, int(at / given.rows));
    double const held = max<double>(FLT_MIN, min<double>(magnitude(label), FLT_MAX));
    floats[at] = float(is_finite(label) && label != 0 ? with_sign_of(held, label) : label);
  }
};

struct WeightedExponent {
  double const* values;
  RowWeights weights;
  std::int64_t rows;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t at) const {
    return weights(at % rows) > 0 ? exponent_of(values[at]) + 1023 : 0;
  }
};

/// The labels of scaled outputs in the user's units. Making them is collective.
template <class Exec>
struct RawLabels {
  RawLabels(Exec const& exec, OutputUnits const& units, Targets<Exec> const& targets) : as_floats(targets) {
    if (units.scalings.empty()) return;
    auto const count = std::int64_t(targets.labels.size());
    targets.ranks.together([&] {
      values = make_array<double>(exec, "kermes::raw_labels", count);
      as_floats.labels = make_table<float>(exec, "kermes::raw_labels", targets.labels.extent(0), targets.rows);
    });
    for_each(exec, "kermes::copy_raw_labels", count,
             CopyRawLabels{units.labels, values.data(), as_floats.labels.data()});
    std::int64_t const largest = largest_of(exec, "kermes::largest_label", count,
                                            WeightedExponent{values.data(), targets.weights(), targets.rows});
    auto const biased = int(combined(targets.ranks, Combine::max, largest));
    if (biased > 0) unit = power_of_two(min(biased - 1023, 1023));
  }

  Array<double, Exec> values;  // (label column, row); empty if no output is scaled
  Targets<Exec> as_floats;     // with the nearest labels that a float holds, of the same sign
  double unit = 1;             // a power of two near the largest label
};

/// For metrics of the order of the values, which a scaling keeps unless its scale is negative.
template <class Exec>
Targets<Exec> labels_to_rank_by(Exec const& exec, MetricChoice const& choice, Targets<Exec> const& targets) {
  for (Scaling const& scaling : choice.units.scalings)
    if (scaling.scale < 0) fail(choice.settings.name, " does not go with an output whose scale is negative");
  return RawLabels<Exec>(exec, choice.units, targets).as_floats;
}

}  // namespace kermes::detail
