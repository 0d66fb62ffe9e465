#include <algorithm>

#include "objectives/bound_objective.hpp"

// The pseudo-Huber loss. Its true hessian vanishes beyond the slope, where Newton's steps then fly off. The gradient
// over the residual stands for it, so that a leaf's step is a weighted mean of its residuals.
namespace kermes::detail {
namespace {

/// The weight of a row in the typical residual. Labels equal to the median have none: where most are 0, they would
/// hide the size of all others.
struct TellingWeight {
  TableView<float const> labels;
  RowWeights weights;
  std::int64_t rows;
  ArrayView<double const> medians;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int k, std::int64_t row) const {
    return labels(k, row) == medians[k] ? 0 : weights(row);
  }
};

/// The terms of the typical residual: a geometric mean, which outliers hardly move, in slopes and no less than 1.
struct LogResidual {
  TellingWeight telling;
  TableView<float const> margins;
  double slope;

  KOKKOS_FORCEINLINE_FUNCTION double residual(int k, std::int64_t row) const {
    return double(margins(k, row)) - telling.labels(k, row);
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int k, std::int64_t row) const {
    return telling(k, row) * log(max(magnitude(residual(k, row)) / slope, 1.0));
  }
};

struct HuberKernel {
  LogResidual terms;
  double const* log_sums;
  ArrayView<double const> telling_weights;
  int margins;
  TableView<Gradient> out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < margins; ++k) {
      // Hessians stay near 1 at any scale, and the corner stays wide enough for steps of the residuals' size.
      double const typical = terms.slope * exp(log_sums[k] / max(telling_weights[k], DBL_MIN));
      double const width = max(terms.slope, typical / 2), residual = terms.residual(k, row);
      double const hessian = typical / square_root(width * width + residual * residual);
      out(k, row) = weighted({narrow(hessian * residual), float(hessian)}, terms.telling.weights(row));
    }
  }
};

template <class Exec>
class Huber final : public BoundObjective<Exec> {
 public:
  Huber(Exec const& exec, LossSettings const& settings, Targets<Exec> const& targets)
      : BoundObjective<Exec>(settings, targets, int(targets.labels.extent(0))),
        sums_(exec, targets.ranks, this->margins()) {
    auto medians = this->zeros();
    for (int k = 0; k < this->margins(); ++k) medians[k] = label_quantiles(exec, targets, {0.5}, k)[0];
    medians_ = to_device(exec, "kermes::medians", medians);
    telling_ = {targets.labels, targets.weights(), targets.rows, medians_};
    telling_weights_ =
        to_device(exec, "kermes::telling_weights", sums_(exec, "kermes::telling_weights", targets.rows, telling_));
  }

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    LogResidual const terms{telling_, margins, std::clamp(this->settings().huber_slope, FLT_MIN, FLT_MAX)};
    double const* const sums = sums_.queue(exec, "kermes::log_residuals", telling_.rows, terms);
    for_each<true>(exec, "kermes::huber_gradients", telling_.rows,
                   HuberKernel{terms, sums, telling_weights_, this->margins(), out});
  }

 private:
  std::vector<double> estimate(Exec const& exec) override { return this->newton_step(exec, to_host(exec, medians_)); }

  ExactSums<Exec> sums_;
  Array<double, Exec> medians_, telling_weights_;
  TellingWeight telling_{};
};

}  // namespace

template <class Exec>
auto Objectives<Exec>::huber(Exec const& exec, Loss /*loss*/, LossSettings const& settings,
                             Targets<Exec> const& targets) -> Made {
  check_labels(exec, targets, settings.name, {});
  return std::make_unique<Huber<Exec>>(exec, settings, targets);
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_OBJECTIVES(Exec, huber)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
