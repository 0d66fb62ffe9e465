#include <algorithm>
#include <cmath>
#include <kermes/detail/inference/link.hpp>

#include "objectives/bound_objective.hpp"

// Medians, quantiles and expectiles.
namespace kermes::detail {
namespace {

/// The rows as these losses see them. With `label_stride` 0, all margins share one label.
struct Residuals {
  float const* margins;
  float const* labels;
  RowWeights weights;
  std::int64_t rows;
  std::int64_t label_stride;
  double const* caps;  // for each margin, the most that one residual adds to the width

  KOKKOS_FORCEINLINE_FUNCTION double of(int k, std::int64_t row) const {
    KOKKOS_ASSERT(row < rows);
    return double(margins[k * rows + row]) - labels[k * label_stride + row];
  }
  /// The terms of the width over which the loss's corner is rounded.
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int k, std::int64_t row) const {
    return weights(row) * square_root(min(magnitude(of(k, row)), caps[k]));
  }
};

struct SmoothedKernel {
  Residuals residuals;
  double const* root_sums;
  double total_weight;
  double const* alphas;  // null for the absolute error
  int margins;
  Gradient* out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    float const weight = residuals.weights(row);
    for (int k = 0; k < margins; ++k) {
      double const mean_root = root_sums[k] / total_weight;
      double const width = mean_root * mean_root;
      double const residual = residuals.of(k, row);
      Gradient const gradient = alphas ? pinball(residual, width, alphas[k]) : absolute(residual, width);
      out[k * residuals.rows + row] = {gradient.g * weight, gradient.h * weight};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Gradient absolute(double residual, double width) {
    double const length = square_root(width * width + residual * residual);
    double const curvature = length > 0 ? width / length : 1;
    return {float(residual * curvature), float(curvature)};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Gradient pinball(double residual, double width, double alpha) {
    constexpr double smoothing = 0.04;
    if (width == 0) return {0, 0};
    double const scaled = residual / (smoothing * width);
    double const side = tanh(scaled);
    return {float(width / 2 * (side + 1 - 2 * alpha)),
            float(0.5 / smoothing * (scaled == 0 ? 1 : max(side / scaled, 3e-4)))};
  }
};

/// The absolute and the pinball loss, with their corners rounded to the size of the present residuals.
template <class Exec>
class Smoothed final : public BoundObjective<Exec> {
 public:
  Smoothed(Exec const& exec, LossSettings const& settings, Targets<Exec> const& targets, int margins)
      : BoundObjective<Exec>(settings, targets, margins),
        alphas_(to_device(exec, "kermes::alphas", settings.alphas)),
        root_sums_(exec, targets.ranks, margins),
        total_weight_(total_weight(exec, targets)) {
    // A few wild labels would otherwise round the corner so widely that the loss became a square for all others.
    std::vector<double> caps;
    for (int column = 0; column < int(targets.labels.extent(0)); ++column) {
      auto& ends = bulks_.emplace_back(label_quantiles(exec, targets, {0.1, 0.9}, column));
      if (ends[0] == ends[1]) ends = label_quantiles(exec, targets, {0.01, 0.99}, column);
      caps.push_back(ends[1] > ends[0] ? 10 * (ends[1] - ends[0]) : HUGE_VAL);
    }
    caps.resize(margins, double(caps[0]));
    caps_ = to_device(exec, "kermes::residual_caps", caps);
  }

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    auto const& targets = this->targets();
    Residuals const residuals{
        margins.data(), targets.labels.data(), targets.weights(), targets.rows, is_quantile() ? 0 : targets.rows,
        caps_.data()};
    double const* const sums = root_sums_.queue(exec, "kermes::root_residuals", targets.rows, residuals);
    for_each<true>(exec, "kermes::smoothed_gradients", targets.rows,
                   SmoothedKernel{residuals, sums, total_weight_, is_quantile() ? alphas_.data() : nullptr,
                                  this->margins(), out.data()});
  }

 private:
  bool is_quantile() const { return alphas_.size() > 0; }

  std::vector<double> estimate(Exec const& exec) override {
    if (is_quantile()) return label_quantiles(exec, this->targets(), this->settings().alphas);
    auto means = label_means(exec, this->targets());
    for (std::size_t k = 0; k < means.size(); ++k) means[k] = max(bulks_[k][0], min(means[k], bulks_[k][1]));
    return this->newton_step(exec, means);
  }

  std::vector<std::vector<double>> bulks_;  // of each label column: its outer deciles or, if equal, percentiles
  Array<double, Exec> alphas_, caps_;
  ExactSums<Exec> root_sums_;
  double total_weight_;
};

/// The weighted derivatives of an asymmetric square with respect to the value.
struct AsymmetricSquare {
  float const* labels;
  RowWeights weights;
  double const* alphas;

  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(int k, std::int64_t row, float value) const {
    float const residual = value - labels[row];
    float const weight = weights(row) * float(residual >= 0 ? 1 - alphas[k] : alphas[k]);
    return {weight * residual, weight};
  }
};

struct SquareAtMean {
  AsymmetricSquare square;
  float mean;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int part, std::int64_t row) const {
    Gradient const gradient = square(part / 2, row, mean);
    return part % 2 == 0 ? gradient.g : gradient.h;
  }
};

template <class Exec>
struct ExpectileKernel {
  AsymmetricSquare square;
  Table<float const, Exec> margins;
  Table<Gradient, Exec> out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    int const count = int(margins.extent(0));
    float value = 0;
    for (int k = 0; k < count; ++k) {
      value = k == 0 ? margins(0, row) : next_expectile(value, margins(k, row));
      out(k, row) = square(k, row, value);
    }
    Gradient later{0, 0};  // a margin moves its own expectile and all after it
    for (int k = count - 1; k >= 0; --k) {
      later = {later.g + out(k, row).g, later.h + out(k, row).h};
      float const slope = k == 0 ? 1 : sigmoid(margins(k, row));
      out(k, row) = {slope * later.g, slope * slope * later.h};
    }
  }
};

template <class Exec>
class Expectiles final : public BoundObjective<Exec> {
 public:
  Expectiles(Exec const& exec, LossSettings const& settings, Targets<Exec> const& targets)
      : BoundObjective<Exec>(settings, targets, int(settings.alphas.size())),
        alphas_(to_device(exec, "kermes::alphas", settings.alphas)),
        square_{targets.labels.data(), targets.weights(), alphas_.data()} {}

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    for_each<true>(exec, "kermes::expectile_gradients", this->targets().rows,
                   ExpectileKernel<Exec>{square_, margins, out});
  }

 private:
  std::vector<double> estimate(Exec const& exec) override {
    auto const& targets = this->targets();
    auto const mean = float(label_means(exec, targets)[0]);
    auto const sums = ExactSums<Exec>(exec, targets.ranks, 2 * this->margins())(
        exec, "kermes::expectile_start", targets.rows, SquareAtMean{square_, mean});
    auto values = this->zeros();
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = mean - (sums[2 * k + 1] > 0 ? sums[2 * k] / sums[2 * k + 1] : 0);
      if (k > 0) values[k] = std::max(values[k], values[k - 1]);
    }
    double const spread = values.back() - values.front();
    if (spread > 0 && spread < 1e3 * min_expectile_gap * double(values.size() - 1))
      fail("the expectiles of these labels span only ", spread, ", but a model keeps them ", min_expectile_gap,
           " apart; give the output a scale, or fit each expectile_alpha alone");
    return this->margins_of(values);
  }

  Array<double, Exec> alphas_;
  AsymmetricSquare square_;
};

}  // namespace

template <class Exec>
auto Objectives<Exec>::quantiles(Exec const& exec, Loss loss, LossSettings const& settings,
                                 Targets<Exec> const& targets) -> Made {
  if (loss != Loss::absolute) require_label_columns(targets, settings.name, 1);
  check_labels(exec, targets, settings.name, {});
  if (loss == Loss::expectile) return std::make_unique<Expectiles<Exec>>(exec, settings, targets);
  return std::make_unique<Smoothed<Exec>>(
      exec, settings, targets, int(loss == Loss::absolute ? targets.labels.extent(0) : settings.alphas.size()));
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_OBJECTIVES(Exec, quantiles)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
