#include "objectives/bound_objective.hpp"

// Losses in which a margin meets one label and nothing else. None branches, so that hosts vectorise them.
namespace kermes::detail {
namespace {

struct Squared {
  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const { return {margin - label, 1}; }
};

/// The hessian is the gradient over the residual, so that a leaf's step ends among its labels, and above -1.
struct SquaredLog {
  double scale;  // brings the hessian of a row at the mean label to 1

  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const {
    double const shifted = max(margin + 1.0, 1e-6), residual = max(double(margin), 1e-6 - 1) - label;
    double const share = residual / (label + 1.0);
    double const gap = magnitude(share) < 0.5 ? log1p(share) : log(shifted / (label + 1.0));
    double const slope = residual == 0 ? 1 / shifted : gap / (residual == 0 ? 1 : residual);
    double const hessian = min(scale * slope / shifted, 1e30 / max(magnitude(residual), 1.0));
    return {float(hessian * residual), float(hessian)};
  }
};

struct Logistic {
  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const {
    float const chance = sigmoid(margin);
    return {chance - label, at_least(chance * (1 - chance), min_hessian)};
  }
};

struct Hinge {
  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const {
    float const side = 2 * label - 1;
    bool const inside = has_sign(side * margin - 1);
    return {choose(inside, -side, 0.F), choose(inside, 1.F, FLT_MIN)};
  }
};

struct Poisson {
  float caution;  // exp(max_delta_step)

  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const {
    float const mean = exp(margin);
    return {mean - label, mean * caution};
  }
};

// In these two, the mean of the gradient's two terms stands for the hessian. It equals the true one at a leaf's
// optimum, and keeps every step within 2 where Newton's has no bound.
struct Gamma {
  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const {
    float const ratio = label * exp(-margin);
    return {1 - ratio, 0.5F + 0.5F * ratio};
  }
};

struct Tweedie {
  float power;

  KOKKOS_FORCEINLINE_FUNCTION Gradient operator()(float margin, float label) const {
    float const seen = label * exp((1 - power) * margin);
    float const expected = exp((2 - power) * margin);
    return {expected - seen, 0.5F * expected + 0.5F * seen};
  }
};

template <class Derivatives>
struct PointwiseKernel {
  Derivatives derivatives;
  float const* margins;
  float const* labels;
  RowWeights weights;
  float positive_weight;
  Gradient* out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    float const label = labels[row];
    bool const positive = bits_as<std::uint32_t>(label) == bits_as<std::uint32_t>(1.F);
    // A label stands in for an absent weight, so that the load needs no branch.
    float const stored = (weights.given ? weights.given : labels)[row];
    float const weight = choose(weights.given != nullptr, stored, 1.F) * choose(positive, positive_weight, 1.F);
    Gradient const gradient = derivatives(margins[row], label);
    out[row] = weighted(gradient, weight);
  }
};

enum class Start { mean, mean_of_logs, side_of_newton };

template <class Exec, class Derivatives>
class Pointwise final : public BoundObjective<Exec> {
 public:
  Pointwise(LossSettings const& settings, Targets<Exec> const& targets, Derivatives derivatives, Start start)
      : BoundObjective<Exec>(settings, targets, int(targets.labels.extent(0))),
        derivatives_(derivatives),
        start_(start) {}

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    auto const& targets = this->targets();
    for (int k = 0; k < this->margins(); ++k) {
      std::int64_t const first = k * targets.rows;
      for_each<true>(
          exec, "kermes::gradients", targets.rows,
          PointwiseKernel<Derivatives>{derivatives_, margins.data() + first, targets.labels.data() + first,
                                       targets.weights(), this->settings().positive_weight, out.data() + first});
    }
  }

 private:
  std::vector<double> estimate(Exec const& exec) override {
    if (start_ == Start::mean_of_logs) return shifted_geometric_means(exec, this->targets());
    float const positive_weight = this->settings().positive_weight;
    if (start_ == Start::mean && (positive_weight == 1 || this->link() == Link::exp))
      return this->margins_of(label_means(exec, this->targets()));
    auto margins = this->newton_step(exec, this->zeros());
    if (start_ == Start::side_of_newton)
      for (double& margin : margins) margin = margin > 0 ? 1 : 0;
    return margins;
  }

  Derivatives derivatives_;
  Start start_;
};

template <class Exec>
class Custom final : public BoundObjective<Exec> {
 public:
  Custom(LossSettings const& settings, Targets<Exec> const& targets)
      : BoundObjective<Exec>(settings, targets,
                             settings.margins > 0 ? settings.margins : max(int(targets.labels.extent(0)), 1)) {}

  void gradients(Exec const& /*exec*/, Table<float const, Exec> const& /*margins*/, int /*round*/,
                 Table<Gradient, Exec> const& /*out*/) override {
    fail("objective=custom has no gradients of its own; pass yours to Booster::step, or name another objective");
  }

 private:
  std::vector<double> estimate(Exec const& /*exec*/) override { return this->zeros(); }
};

}  // namespace

template <class Exec>
auto Objectives<Exec>::pointwise(Exec const& exec, Loss loss, LossSettings const& settings,
                                 Targets<Exec> const& targets) -> Made {
  auto const make = [&](auto derivatives, LabelRule const& rule, Start start) -> Made {
    check_labels(exec, targets, settings.name, rule);
    return std::make_unique<Pointwise<Exec, decltype(derivatives)>>(settings, targets, derivatives, start);
  };
  switch (loss) {
    case Loss::squared: return make(Squared{}, {}, Start::mean);
    case Loss::squared_log: {
      double largest = 1;
      for (double const mean : label_means(exec, targets)) largest = max(largest, mean + 1);
      return make(SquaredLog{largest * largest}, LabelRule::above_minus_one(), Start::mean_of_logs);
    }
    case Loss::logistic: return make(Logistic{}, LabelRule::probability(), Start::mean);
    case Loss::hinge: return make(Hinge{}, LabelRule::binary(), Start::side_of_newton);
    case Loss::poisson: return make(Poisson{exp(settings.poisson_step)}, LabelRule::not_negative(), Start::mean);
    case Loss::gamma: return make(Gamma{}, LabelRule::positive(), Start::mean);
    case Loss::tweedie: return make(Tweedie{settings.tweedie_power}, LabelRule::not_negative(), Start::mean);
    default: return std::make_unique<Custom<Exec>>(settings, targets);
  }
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_OBJECTIVES(Exec, pointwise)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
