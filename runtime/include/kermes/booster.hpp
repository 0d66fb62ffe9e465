#pragma once

#include <kermes/dataset.hpp>
#include <kermes/detail/backend/caller_kernel.hpp>
#include <kermes/gradient.hpp>
#include <kermes/parameters.hpp>
#include <kermes/score.hpp>

namespace kermes {

namespace detail {

template <class Exec>
struct Training;
template <class Exec>
struct SmoothTraining;
template <class Exec>
class Run;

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
  using Margins = Kokkos::View<float const**, Kokkos::LayoutRight, typename Exec::memory_space>;

  /// Checks and bins the rows, which must not change while it lives.
  Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters);
  /// Goes on from a model, whose parameters are the defaults: see `with_defaults_from`.
  Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters, Model from);
  /// A booster can be moved, but not copied.
  Booster(Booster&&) noexcept;
  /// Ends its own training, and takes over the other.
  Booster& operator=(Booster&&) noexcept;
  /// Waits for the queued work.
  ~Booster();

  /// Adds a round, with the gradients of the parameters' objective. With booster=smooth it adds none where that would
  /// not lower the held-out error; the other steps, and `margins`, are then errors.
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
    detail::run_caller_kernel(instance(), "kermes::caller_gradients", std::int64_t(kernel.margins.extent(1)), kernel);
    step_from_gradients();
  }

  /// The training rows' margins as (output, row). Each step updates them in place. With booster=dart they lack
  /// the trees that are dropped for the next step.
  Margins margins() const;

  /// Rows for `scores`. They must not change while the booster lives.
  void add_validation(std::string const& name, Dataset<Exec> const& data);

  /// Each metric of `eval_metric`, or else the objective's own, on each validation set in turn.
  std::vector<Score> scores();
  /// The same metrics on the training rows.
  std::vector<Score> training_scores();

  /// All rounds, with those of the model that it went on from.
  int rounds() const;

  /// Waits for the queued rounds. The reference holds until the next step.
  /// Throws if a gradient was not finite, or if a parameter has kept every tree from learning.
  Model const& model();

 private:
  friend class detail::Run<Exec>;

  Parameters const& parameters() const;
  Model& model_so_far();
  /// Without a wait, and so without the latest trees.
  Model& growing_model();
  void require_learning(bool is_finished);
  Exec const& instance() const;
  detail::Table<Gradient, Exec> gradients() const;
  void step_from(Matrix const& g, Matrix const& h);
  void step_from_gradients();

  detail::Training<Exec>& boosting() const;

  // One of the two is set.
  std::unique_ptr<detail::Training<Exec>> training_;
  std::unique_ptr<detail::SmoothTraining<Exec>> smooth_;
};

}  // namespace kermes
