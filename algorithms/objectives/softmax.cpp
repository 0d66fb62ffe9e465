#include <kermes/limits.hpp>
#include "objectives/bound_objective.hpp"

namespace kermes::detail {
namespace {

/// A thread takes `Width` neighbouring rows, which a host passes through its vectors class by class.
template <int Width>
struct SoftmaxKernel {
  float const* margins;
  float const* labels;
  RowWeights weights;
  std::int64_t rows;
  int classes;
  bool absolute_hessian;
  Gradient* out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t strip) const {
    with_widest_vectors([&] { run(strip * Width, int(min<std::int64_t>(Width, rows - strip * Width))); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(std::int64_t first, int size) const {
    float largest[Width];
    float scale[Width];
    float weight[Width];
    int label[Width];
    for (int i = 0; i < size; ++i) {
      largest[i] = margins[first + i];
      scale[i] = 0;
      weight[i] = weights(first + i);
      label[i] = int(labels[first + i]);
    }
    for (int k = 1; k < classes; ++k) {
      float const* const margin = margins + k * rows + first;
      for (int i = 0; i < size; ++i) largest[i] = choose(has_sign(largest[i] - margin[i]), margin[i], largest[i]);
    }
    for (int k = 0; k < classes; ++k) {
      float const* const margin = margins + k * rows + first;
      for (int i = 0; i < size; ++i) scale[i] += exp(margin[i] - largest[i]);
    }
    for (int i = 0; i < size; ++i) scale[i] = 1 / scale[i];
    for (int k = 0; k < classes; ++k) {
      float const* const margin = margins + k * rows + first;
      Gradient* const gradient = out + k * rows + first;
      for (int i = 0; i < size; ++i) {
        float const chance = exp(margin[i] - largest[i]) * scale[i];
        float const error = chance - choose(label[i] == k, 1.F, 0.F);
        float const hessian = choose(absolute_hessian, magnitude(error), 2 * chance * (1 - chance));
        gradient[i].g = error * weight[i];
        gradient[i].h = at_least(hessian, min_hessian) * weight[i];
      }
    }
  }
};

struct ClassWeight {
  float const* labels;
  RowWeights weights;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int k, std::int64_t row) const {
    return choose(int(labels[row]) == k, weights(row), 0.F);
  }
};

template <class Exec>
class Softmax final : public BoundObjective<Exec> {
 public:
  using BoundObjective<Exec>::BoundObjective;

  void gradients(Exec const& exec, Table<float const, Exec> const& margins, int /*round*/,
                 Table<Gradient, Exec> const& out) override {
    constexpr int width = Tuning<Exec>::template vector_width<256>;
    auto const& targets = this->targets();
    for_each(exec, "kermes::softmax_gradients", divide_up<std::int64_t>(targets.rows, width),
             SoftmaxKernel<width>{margins.data(), targets.labels.data(), targets.weights(), targets.rows,
                                  this->margins(), this->settings().absolute_hessian, out.data()});
  }

 private:
  /// The logs of the classes' shares, centred.
  std::vector<double> estimate(Exec const& exec) override {
    auto const& targets = this->targets();
    auto margins = ExactSums<Exec>(exec, targets.ranks, this->margins())(
        exec, "kermes::class_weights", targets.rows, ClassWeight{targets.labels.data(), targets.weights()});
    double const weight = total_weight(exec, targets);
    double sum = 0;
    for (double& margin : margins) {
      margin = log((weight > 0 ? margin / weight : 0) + 1e-6);
      sum += margin;
    }
    for (double& margin : margins) margin -= sum / this->margins();
    return margins;
  }
};

}  // namespace

template <class Exec>
auto Objectives<Exec>::softmax(Exec const& exec, Loss /*loss*/, LossSettings const& settings,
                               Targets<Exec> const& targets) -> Made {
  bool const given = settings.margins > 0;
  require_label_columns(targets, settings.name, 1);
  check_labels(exec, targets, given ? text(settings.name, " with num_class=", settings.margins) : settings.name,
               LabelRule::classes(given ? settings.margins : limits::outputs));
  return std::make_unique<Softmax<Exec>>(settings, targets,
                                         given ? settings.margins : max(count_classes(exec, targets), 2));
}

#define KERMES_INSTANTIATE(Exec) KERMES_INSTANTIATE_OBJECTIVES(Exec, softmax)
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
