#pragma once

#include <kermes/backend/launch.hpp>
#include <kermes/dataset.hpp>
#include <kermes/parameters.hpp>
#include <kermes/targets.hpp>

namespace kermes {

struct Score {
  std::string set;
  std::string metric;
  double value = 0;
  bool higher_is_better = false;
};

namespace detail {

template <class Exec>
struct Training;

template <class Exec, class Loss>
struct CallerGradients {
  Loss loss;
  Table<float const, Exec> margins;
  Table<Gradient, Exec> gradients;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < int(margins.extent(0)); ++k) gradients(k, row) = loss(row, k, margins(k, row));
  }
};

}  // namespace detail

/// Training, one round at a time. All work is queued on the instance given here.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Booster {
 public:
  Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters);
  /// Goes on from a model.
  Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters, Model from);
  Booster(Booster&&) noexcept;
  Booster& operator=(Booster&&) noexcept;
  ~Booster();

  /// Adds a round, with the gradients of the parameters' objective.
  void step();

  /// Adds a round with the caller's gradients and hessians, rows by margins. Row weights are not applied to them.
  template <class Gradients, class Hessians>
  void step(Gradients const& g, Hessians const& h) {
    step_from(detail::as_matrix<Exec>(g), detail::as_matrix<Exec>(h));
  }

  /// The same with a functor for kernels: Gradient loss(row, output, float margin).
  template <class Loss>
  void step(Loss const& loss) {
    detail::CallerGradients<Exec, Loss> const kernel{loss, margins(), gradients()};
    detail::for_each(instance(), "kermes::caller_gradients", std::int64_t(kernel.margins.extent(1)), kernel);
    step_from_gradients();
  }

  /// The training rows' margins as (output, row). Each step updates them in place.
  detail::Table<float const, Exec> margins() const;

  void add_validation(std::string const& name, Dataset<Exec> const& data);

  /// Each metric of `eval_metric`, or else the objective's own, on each validation set in turn.
  std::vector<Score> scores();
  std::vector<Score> training_scores();

  /// All rounds, with those of the model that it went on from.
  int rounds() const;

  /// Waits for the queued rounds. The reference holds until the next step.
  Model const& model();

 private:
  Exec const& instance() const;
  detail::Table<Gradient, Exec> gradients() const;
  void step_from(Matrix const& g, Matrix const& h);
  void step_from_gradients();

  std::unique_ptr<detail::Training<Exec>> training_;
};

}  // namespace kermes
