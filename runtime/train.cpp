#include <kermes/train.hpp>

#include "collectives.hpp"
#include "training/scorer.hpp"
#include "training/setup.hpp"

namespace kermes {

template <class Exec>
Model train(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters,
            TrainOptions<Exec> const& options) {
  Communicator const& ranks = data.parts().communicator;
  ranks.together([&] {
    if (parameters.early_stopping_rounds > 0 && options.validation.empty())
      detail::fail("early_stopping_rounds needs a validation set");
  });
  Booster<Exec> booster =
      options.from ? Booster<Exec>(exec, data, parameters, *options.from) : Booster<Exec>(exec, data, parameters);
  for (auto const& [name, set] : options.validation) booster.add_validation(name, set);
  if (options.validation.empty() && !parameters.eval_metric.empty()) booster.training_scores();  // checks the names
  bool const any_callback = detail::combined(ranks, detail::Combine::max, bool(options.after_round));

  int best_round = -1;
  double best = 0;
  for (int added = 0; added < parameters.num_round; ++added) {
    booster.step();
    int const round = booster.rounds() - 1;
    std::vector<Score> const scores = booster.scores();
    bool stops = options.after_round && !options.after_round(booster, scores);
    if (any_callback) stops = detail::combined(ranks, detail::Combine::max, stops);
    if (parameters.early_stopping_rounds > 0) {
      double const value = scores.back().higher_is_better ? scores.back().value : -scores.back().value;
      if (best_round < 0 || value > best) std::tie(best, best_round) = std::pair(value, round);
      stops |= round - best_round >= parameters.early_stopping_rounds;
    }
    if (stops) break;
  }
  if (best_round < 0) return booster.model();
  Model model = first_rounds(booster.model(), best_round + 1);
  model.best_round = best_round;
  return model;
}

template <class Exec>
std::vector<Score> evaluate(Exec const& exec, Model const& model, Dataset<Exec> const& data,
                            std::vector<std::string> const& metrics) {
  Parameters parameters;
  data.parts().communicator.together([&] {
    validate(model);
    parameters = detail::parameters_of(model);
  });
  parameters.eval_metric = metrics;
  std::vector<Score> scores;
  detail::ValidationSet<Exec>(exec, "", data, parameters, model).append_scores(exec, model, scores);
  return scores;
}

#define KERMES_INSTANTIATE(Exec)                                                                         \
  template Model train(Exec const&, Dataset<Exec> const&, Parameters const&, TrainOptions<Exec> const&); \
  template std::vector<Score> evaluate(Exec const&, Model const&, Dataset<Exec> const&,                  \
                                       std::vector<std::string> const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
