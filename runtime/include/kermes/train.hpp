#pragma once

#include <functional>
#include <kermes/booster.hpp>
#include <optional>

namespace kermes {

/// What `train` may be given besides.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct TrainOptions {
  /// Scored after every round. `early_stopping_rounds` watches the last metric of the last set.
  std::vector<std::pair<std::string, Dataset<Exec>>> validation;
  /// A model to go on from. Its parameters are the defaults, and `num_round` counts the rounds to add.
  std::optional<Model> from;
  /// Called after every round; returning false ends the training, on all ranks if on any. The result is then a
  /// checkpoint, as the booster's model is: it keeps all its rounds, and early stopping goes on from it exactly.
  std::function<bool(Booster<Exec>&, std::vector<Score> const&)> after_round;
  /// Adds each round in place of `Booster::step()`, with the gradients of the caller's own loss.
  std::function<void(Booster<Exec>&)> step;
  /// The caller's own metrics after a round, equal on all ranks. They follow the others, so the last is watched.
  std::function<std::vector<Score>(Booster<Exec>&)> more_scores;
};

/// Trains `num_round` rounds. Early stopping keeps the rounds up to the best one.
template <class Exec>
Model train(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters,
            TrainOptions<Exec> const& options = {});

/// Fits the model's leaves to new rows, with its own parameters, and leaves its splits as they are. Each leaf that
/// rows reach keeps `decay` of its old value and takes the rest from the new fit. An imported model does not know
/// its eta: give it as `model.parameters["eta"]`.
template <class Exec>
Model refit(Exec const& exec, Model model, Dataset<Exec> const& data, double decay = 0.9);

/// The named metrics, or else the objective's own, of a model on a data set.
template <class Exec>
std::vector<Score> evaluate(Exec const& exec, Model const& model, Dataset<Exec> const& data,
                            std::vector<std::string> const& metrics = {});

}  // namespace kermes
