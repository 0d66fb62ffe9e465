#include <cmath>
#include <kermes/train.hpp>

#include "backend/free_memory.hpp"
#include "collectives/combine.hpp"
#include "training/dropout.hpp"
#include "training/scorer.hpp"
#include "training/setup.hpp"
#include "training/smooth/smooth_training.hpp"

namespace kermes {
namespace detail {

template <class Exec>
std::vector<Score> scores_of(Exec const& exec, Model const& model, Dataset<Exec> const& data,
                             Parameters const& parameters) {
  std::vector<Score> scores;
  if (model.is_smooth())
    SmoothScorer<Exec>(exec, "", data, parameters, model).append_scores(exec, model, scores);
  else
    ValidationSet<Exec>(exec, "", data, parameters, model, Values::streamed).append_scores(exec, scores);
  return scores;
}

/// One call of `train`. The best round and its score live in the growing model, so that every checkpoint has them.
template <class Exec>
class Run {
 public:
  Run(Exec const& exec, Dataset<Exec> const& data, Parameters const& given, TrainOptions<Exec> const& options)
      : options_(options),
        ranks_(detail::Access::parts(data).communicator),
        booster_(options.from ? Booster<Exec>(exec, data, given, *options.from) : Booster<Exec>(exec, data, given)),
        patience_(given.early_stopping_rounds),
        any_callback_(combined(ranks_, Combine::max, bool(options.after_round))) {
    int const margins = booster_.model_so_far().margins();
    ranks_.together([&] {
      if (patience_ > 0 || any_callback_) return;  // num_round is then only a bound
      require_room(booster_.parameters(), given.num_round, margins,
                   available_bytes<Kokkos::DefaultHostExecutionSpace>());
    });
    for (auto const& [name, set] : options.validation) booster_.add_validation(name, set);
    if (options.validation.empty() && !given.eval_metric.empty()) booster_.training_scores();  // checks the names
    if (patience_ > 0 && options.from) resume_watching(exec, *options.from);
  }

  Model finish() {
    for (int added = 0; added < rounds_to_add(booster_.parameters()) && !is_out_of_patience(); ++added) {
      int const before = booster_.rounds();
      options_.step ? options_.step(booster_) : booster_.step();
      if (booster_.rounds() == before) break;  // a smooth model has nothing left to learn
      std::vector<Score> scores = booster_.scores();
      if (options_.more_scores)
        for (Score& score : options_.more_scores(booster_)) scores.push_back(std::move(score));
      if (patience_ > 0) watch(scores.back());
      bool const stops = options_.after_round && !options_.after_round(booster_, scores);
      if (any_callback_ && combined(ranks_, Combine::max, stops)) return booster_.model();
    }
    booster_.require_learning(true);
    Model& model = booster_.model_so_far();
    int const kept = model.best_round < 0 ? model.rounds() : model.best_round + 1;
    return Dropout::rewound(std::move(model), booster_.parameters(), kept);
  }

 private:
  /// A checkpoint's best score holds only if the watched rows and metric give it again.
  void resume_watching(Exec const& exec, Model const& from) {
    if (from.best_round < 0 || !from.best_score) return;
    Model& model = booster_.model_so_far();
    Model const best = Dropout::rewound(model, booster_.parameters(), from.best_round + 1);
    auto const scores = scores_of(exec, best, options_.validation.back().second, booster_.parameters());
    if (scores.back().value != *from.best_score) return;
    model.best_round = from.best_round;
    model.best_score = from.best_score;
  }

  void watch(Score const& score) {
    if (!std::isfinite(score.value))
      fail("early stopping watches the metric ", score.metric, " on '", score.set, "', but it is ",
           std::isnan(score.value) ? "NaN" : "infinite", " after round ", booster_.rounds(),
           "; put a metric that these rows define last in eval_metric");
    Model& model = booster_.growing_model();
    if (model.best_score &&
        (score.higher_is_better ? score.value <= *model.best_score : score.value >= *model.best_score))
      return;
    model.best_round = model.rounds() - 1;
    model.best_score = score.value;
  }

  bool is_out_of_patience() {
    if (patience_ == 0) return false;
    Model const& model = booster_.growing_model();
    return model.best_round >= 0 && model.rounds() - 1 - model.best_round >= patience_;
  }

  TrainOptions<Exec> const& options_;
  Communicator ranks_;
  Booster<Exec> booster_;
  int patience_;
  bool any_callback_;
};

}  // namespace detail

template <class Exec>
Model train(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters,
            TrainOptions<Exec> const& options) {
  detail::Region const region("kermes::train");
  detail::Access::parts(data).communicator.together([&] {
    if (parameters.early_stopping_rounds > 0 && options.validation.empty())
      detail::fail("early_stopping_rounds needs a validation set");
  });
  return detail::Run<Exec>(exec, data, parameters, options).finish();
}

template <class Exec>
std::vector<Score> evaluate(Exec const& exec, Model const& model, Dataset<Exec> const& data,
                            std::vector<std::string> const& metrics) {
  detail::Region const region("kermes::evaluate");
  Parameters parameters;
  detail::Access::parts(data).communicator.together([&] {
    validate(model);
    parameters = parameters_of(model);
  });
  parameters.eval_metric = metrics;
  return detail::scores_of(exec, model, data, parameters);
}

#define KERMES_INSTANTIATE(Exec)                                                                         \
  template Model train(Exec const&, Dataset<Exec> const&, Parameters const&, TrainOptions<Exec> const&); \
  template std::vector<Score> evaluate(Exec const&, Model const&, Dataset<Exec> const&,                  \
                                       std::vector<std::string> const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
