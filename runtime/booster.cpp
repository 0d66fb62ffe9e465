#include <kermes/booster.hpp>
#include <list>

#include "copy_targets.hpp"
#include "training/grower.hpp"
#include "training/leaf_fitter.hpp"
#include "training/scorer.hpp"
#include "training/setup.hpp"

namespace kermes {
namespace detail {

/// A Booster's state. Members refer to one another, so it stays in one place.
template <class Exec>
struct Training {
  Training(Exec const& instance, Dataset<Exec> const& data, Parameters const& given, Model* from)
      : exec(instance),
        parameters(agreed(given, data.parts().communicator)),
        rows(exec, data, from),
        objective(make_objective(exec, with_classes_of(from, parameters), rows.targets)),
        model(starting_model(from)),
        margins(rows.margins_of(exec, model)),
        grower(exec, rows, parameters, model.margins()) {
    rows.given.communicator.together([&] {
      gradients = make_table<Gradient>(exec, "kermes::gradients", model.margins(), rows.targets.rows);
      if (parameters.linear_tree) linear_fitter.emplace(exec, rows, parameters, model.margins());
    });
  }

  Model starting_model(Model* from) {
    Communicator const& ranks = rows.given.communicator;
    Model start = from ? std::move(*from) : Model();
    ranks.together([&] {
      if (!from) {
        start.outputs = margin_fields(rows.outputs, objective->margins(), objective->link());
        start.classes = rows.given.classes;
        return;
      }
      require_fit(start, parameters, objective->link(), objective->margins());
      if (start.lightgbm_inputs && rows.x.raw.form == Matrix::Form::sparse)
        fail("a model from LightGBM reads absent entries as 0, so it cannot train on from sparse x; pass it dense");
      if (start.objective == parameters.objective) objective->restore(exec, start.objective_state);
    });
    if (!from) start.intercepts = objective->intercepts(exec);
    start.features = rows.features;
    start.objective = parameters.objective;
    start.link = objective->link();
    start.parameters = recorded(parameters);
    start.best_round = -1;
    require_supported(parameters, start, ranks);
    return start;
  }

  void grow_round() {
    int const first = model.round_ends.empty() ? 0 : model.round_ends.back();
    grower.grow_round(exec, gradients.data(), model.rounds(), linear_fitter ? nullptr : margins.data());
    model.round_ends.push_back(first + grower.trees_per_round());
    if (!linear_fitter) return;
    for (int tree = first, end = int(finished_model().trees.size()); tree < end; ++tree)
      linear_fitter->fit(exec, model, tree, gradients.data(), true, 0);
    rows.add_trees(exec, model, first, margins);
  }

  Model const& finished_model() {
    for (Tree& tree : grower.take_trees(exec)) model.trees.push_back(std::move(tree));
    model.objective_state = objective->state(exec);
    return model;
  }

  Exec exec;
  Parameters parameters;
  Rows<Exec> rows;
  std::unique_ptr<Objective<Exec>> objective;
  Model model;  // lacks the trees that the grower still holds
  Table<float, Exec> margins;
  Table<Gradient, Exec> gradients;
  Grower<Exec> grower;
  std::optional<LeafFitter<Exec>> linear_fitter;
  std::list<ValidationSet<Exec>> validation;
  std::optional<Scorer<Exec>> training_scorer;
};

}  // namespace detail

template <class Exec>
Booster<Exec>::Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters)
    : training_(std::make_unique<detail::Training<Exec>>(exec, data, parameters, nullptr)) {}

template <class Exec>
Booster<Exec>::Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters, Model from) {
  data.parts().communicator.together([&] { validate(from); });
  training_ = std::make_unique<detail::Training<Exec>>(exec, data, parameters, &from);
}

template <class Exec>
Booster<Exec>::Booster(Booster&&) noexcept = default;
template <class Exec>
Booster<Exec>& Booster<Exec>::operator=(Booster&&) noexcept = default;

template <class Exec>
Booster<Exec>::~Booster() {
  if (training_) detail::wait_for(training_->exec);
}

template <class Exec>
void Booster<Exec>::step() {
  auto& state = *training_;
  state.objective->gradients(state.exec, state.margins, rounds(), state.gradients);
  state.grow_round();
}

template <class Exec>
void Booster<Exec>::step_from(Matrix const& g, Matrix const& h) {
  auto& state = *training_;
  std::int64_t const rows = state.rows.targets.rows;
  state.rows.given.communicator.together([&] {
    for (Matrix const* given : {&g, &h})
      if (given->form == Matrix::Form::sparse || given->rows != rows || given->columns != state.model.margins())
        detail::fail(given == &g ? "gradients" : "hessians", " are ", given->rows, " by ", given->columns,
                     ", but must be dense and ", rows, " by ", state.model.margins());
  });
  detail::for_each(state.exec, "kermes::copy_gradients", rows * g.columns,
                   detail::CopyGradients{g, h, state.gradients.data()});
  state.grow_round();
}

template <class Exec>
void Booster<Exec>::step_from_gradients() {
  training_->grow_round();
}

template <class Exec>
detail::Table<float const, Exec> Booster<Exec>::margins() const {
  return training_->margins;
}

template <class Exec>
detail::Table<Gradient, Exec> Booster<Exec>::gradients() const {
  return training_->gradients;
}

template <class Exec>
Exec const& Booster<Exec>::instance() const {
  return training_->exec;
}

template <class Exec>
void Booster<Exec>::add_validation(std::string const& name, Dataset<Exec> const& data) {
  training_->validation.emplace_back(instance(), name, data, training_->parameters, model());
}

template <class Exec>
std::vector<Score> Booster<Exec>::scores() {
  std::vector<Score> found;
  for (auto& set : training_->validation) set.append_scores(instance(), model(), found);
  return found;
}

template <class Exec>
std::vector<Score> Booster<Exec>::training_scores() {
  auto& state = *training_;
  if (!state.training_scorer)
    state.training_scorer.emplace(state.exec, "train", state.parameters, state.model, state.rows.targets);
  std::vector<Score> found;
  state.training_scorer->append_scores(state.exec, state.margins, found);
  return found;
}

template <class Exec>
int Booster<Exec>::rounds() const {
  return training_->model.rounds();
}

template <class Exec>
Model const& Booster<Exec>::model() {
  return training_->finished_model();
}

#define KERMES_INSTANTIATE(Exec) template class Booster<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
