#include <kermes/booster.hpp>
#include <list>

#include "backend/free_memory.hpp"
#include "objectives/copy_targets.hpp"
#include "parameters/from_model.hpp"
#include "parameters/objective_names.hpp"
#include "training/double_features.hpp"
#include "training/dropout.hpp"
#include "training/grower.hpp"
#include "training/hessian_bins.hpp"
#include "training/idle_trees.hpp"
#include "training/leaf_fitter.hpp"
#include "training/scorer.hpp"
#include "training/setup.hpp"
#include "training/smooth/smooth_training.hpp"

namespace kermes {
namespace detail {

/// A Booster's state. Members refer to one another, so it stays in one place.
template <class Exec>
struct Training {
  Training(Exec const& instance, Dataset<Exec> const& data, Parameters const& given, Model* from)
      : exec(instance),
        parameters(agreed(given, detail::Access::parts(data).communicator)),
        rows(exec, data, from, values_for(parameters), &parameters),
        objective(make_objective(exec, with_classes_of(from, parameters), rows.targets)),
        model(starting_model(from)),
        hessians(parameters.tree_method == "approx" && parameters.objective != "custom"
                     ? emphasize_hessians(exec, with_classes_of(&model, parameters), model, rows)
                     : Array<float, Exec>()),
        grower(exec, rows, parameters, model.margins()) {
    rows.mark_doubles(exec, grower.doubles());
    adopt_features(model, rows.features);
    rows.given.communicator.together([&] {
      gradients = rows.memory.template table<Gradient>(exec, "kermes::gradients", model.margins(), rows.targets.rows);
      if (parameters.linear_tree) linear_fitter.emplace(exec, rows, parameters, model.margins());
    });
    if (drops_trees(parameters)) dropout.emplace(parameters, model, model.rounds());
    margins = rows.starting_margins(exec, model);
    if (dropout) first_margins = rows.starting_margins(exec, model);
    rows.add_trees(exec, model, dropout ? dropout->kept(model) : trees_of(model), margins);
  }

  /// Only histograms do with the bins alone.
  static Values values_for(Parameters const& p) {
    return p.tree_method == "exact" || p.linear_tree || drops_trees(p) ? Values::kept : Values::streamed;
  }

  Model starting_model(Model* from) {
    Communicator const& ranks = rows.given.communicator;
    Model start = from ? std::move(*from) : Model();
    ranks.together([&] {
      parameters = with_feature_numbers(parameters, rows.features);
      if (is_ranking(parameters.objective) && !rows.given.groups.matrix.given())
        fail("objective=", parameters.objective,
             " needs the query of each row; if all rows are one query, give them one number");
      if (!from) {
        start.outputs = margin_fields(rows.outputs, objective->margins(), objective->link());
        start.classes = rows.given.classes;
        return;
      }
      require_fit(start, parameters, objective->link(), objective->margins());
      if (start.lightgbm_inputs && rows.x.raw.form == Matrix::Form::sparse)
        fail(
            "this model reads absent entries as 0, as LightGBM does, so it cannot train on from sparse x; pass it "
            "dense");
      if (start.objective == parameters.objective) objective->restore(exec, start.objective_state);
    });
    if (!from) start.intercepts = objective->intercepts(exec);
    adopt_features(start, rows.features);
    start.missing_values = rows.missing_values;
    start.objective = parameters.objective;
    start.link = objective->link();
    parameters.earlier_eta = earlier_eta(start, parameters);
    start.parameters = recorded(parameters);
    start.best_round = -1;
    start.best_score.reset();
    start.averages_rounds = false;
    ranks.together(
        [&] { require_room(parameters, 1, start.margins(), available_bytes<Kokkos::DefaultHostExecutionSpace>()); });
    require_supported(parameters, start, ranks);
    return start;
  }

  void grow_round() {
    int const first = model.round_ends.empty() ? 0 : model.round_ends.back();
    grower.grow_round(exec, gradients.data(), model.rounds(), linear_fitter || dropout ? nullptr : margins.data());
    model.round_ends.push_back(first + grower.trees_per_round());
    if (linear_fitter) {
      double const step = parameters.eta / parameters.num_parallel_tree;
      for (int tree = first, end = int(finished_model().trees.size()); tree < end; ++tree)
        linear_fitter->fit(exec, model, tree, gradients.data(), {true, step, 0});
      rows.add_trees(exec, model, trees_of(model, first), margins);
    }
    if (dropout) {
      dropout->absorb(finished_model());
      using Memory = typename Exec::memory_space;
      copy<Memory, Memory>(exec, margins.data(), first_margins.data(), margins.size());
      rows.add_trees(exec, model, dropout->kept(model), margins);
    }
    // Finding the cause is collective, which asking for the model is not.
    if (++rounds_grown == 1 && rows.given.communicator.size() > 1) is_held_back();
  }

  /// Whether a parameter has kept every tree so far from learning.
  bool is_held_back() {
    if (rounds_grown == 0 || !is_idle(finished_model(), parameters)) return false;
    if (!hindrance) hindrance = find_hindrance(exec, rows, parameters, model.margins(), gradients.data());
    return !hindrance->message.empty();
  }

  /// Whether a tree adds to other rows just what the grower records.
  bool are_trees_final() const {
    return !linear_fitter && !dropout && !model.lightgbm_inputs && rows.given.communicator.over_columns().size() == 1;
  }

  Model& finished_model() {
    for (Tree& tree : grower.take_trees(exec)) model.trees.push_back(std::move(tree));
    model.objective_state = objective->state(exec);
    return model;
  }

  Exec exec;
  Parameters parameters;
  Rows<Exec> rows;
  std::unique_ptr<Objective<Exec>> objective;
  Model model;  // lacks the trees that the grower still holds
  Array<float, Exec> hessians;
  Table<float, Exec> margins, first_margins;
  Table<Gradient, Exec> gradients;
  Grower<Exec> grower;
  std::optional<LeafFitter<Exec>> linear_fitter;
  std::optional<Dropout> dropout;
  std::list<ValidationSet<Exec>> validation;
  std::optional<Scorer<Exec>> training_scorer;
  int rounds_grown = 0;
  std::optional<Hindrance> hindrance;
};

}  // namespace detail

template <class Exec>
Booster<Exec>::Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters) {
  detail::Region const region("kermes::prepare");
  if (parameters.booster == "smooth")
    smooth_ = std::make_unique<detail::SmoothTraining<Exec>>(exec, data, parameters, nullptr);
  else
    training_ = std::make_unique<detail::Training<Exec>>(exec, data, parameters, nullptr);
}

template <class Exec>
Booster<Exec>::Booster(Exec const& exec, Dataset<Exec> const& data, Parameters const& parameters, Model from) {
  detail::Region const region("kermes::prepare");
  Parameters merged;
  detail::Access::parts(data).communicator.together([&] {
    validate(from);
    merged = with_defaults_from(from, parameters);
    if ((merged.booster == "smooth") != from.is_smooth())
      detail::fail("booster=", merged.booster, " cannot go on from a model of ",
                   from.is_smooth() ? "smooth" : "boosted", " trees");
  });
  if (from.is_smooth())
    smooth_ = std::make_unique<detail::SmoothTraining<Exec>>(exec, data, merged, &from);
  else
    training_ = std::make_unique<detail::Training<Exec>>(exec, data, merged, &from);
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
detail::Training<Exec>& Booster<Exec>::boosting() const {
  if (smooth_)
    detail::fail("booster=smooth fits squared errors in doubles, so it has no float margins and takes no gradients");
  return *training_;
}

template <class Exec>
void Booster<Exec>::step() {
  detail::Region const region("kermes::round");
  if (smooth_) return smooth_->step();
  auto& state = *training_;
  detail::in_region("kermes::objective",
                    [&] { state.objective->gradients(state.exec, state.margins, rounds(), state.gradients); });
  state.grow_round();
}

template <class Exec>
void Booster<Exec>::step_from(Matrix const& g, Matrix const& h) {
  auto& state = boosting();
  detail::Region const region("kermes::round");
  std::int64_t const rows = state.rows.targets.rows;
  state.rows.given.communicator.together([&] {
    for (Matrix const* given : {&g, &h})
      if (given->form == Matrix::Form::sparse || given->rows != rows || given->columns != state.model.margins())
        detail::fail(given == &g ? "gradients" : "hessians", " are ", given->rows, " by ", given->columns,
                     ", but must be dense and ", rows, " by ", state.model.margins());
  });
  detail::for_each(state.exec, "kermes::copy_gradients", rows * g.columns,
                   detail::CopyGradients{g, h, state.gradients});
  state.grow_round();
}

template <class Exec>
void Booster<Exec>::step_from_gradients() {
  detail::Region const region("kermes::round");
  boosting().grow_round();
}

template <class Exec>
auto Booster<Exec>::margins() const -> Margins {
  return boosting().margins;
}

template <class Exec>
detail::Table<Gradient, Exec> Booster<Exec>::gradients() const {
  return boosting().gradients;
}

template <class Exec>
Exec const& Booster<Exec>::instance() const {
  return boosting().exec;
}

template <class Exec>
void Booster<Exec>::add_validation(std::string const& name, Dataset<Exec> const& data) {
  detail::Region const region("kermes::add_validation");
  if (smooth_) {
    smooth_->validation.emplace_back(smooth_->exec, name, data, parameters(), smooth_->model);
    return;
  }
  auto& set =
      training_->validation.emplace_back(instance(), name, data, parameters(), model_so_far(), detail::Values::kept);
  if (training_->are_trees_final()) training_->grower.add_follower(set.x(), set.margins());
}

template <class Exec>
std::vector<Score> Booster<Exec>::scores() {
  if (smooth_) return smooth_->scores();
  std::vector<Score> found;
  for (auto& set : training_->validation) {
    if (!training_->are_trees_final()) set.catch_up(instance(), model_so_far(), training_->dropout.has_value());
    set.append_scores(instance(), found);
  }
  // Divergence is a better message than a score that is not a number.
  if (!std::all_of(found.begin(), found.end(), [](Score const& score) { return detail::is_finite(score.value); }))
    model_so_far();
  return found;
}

template <class Exec>
std::vector<Score> Booster<Exec>::training_scores() {
  if (smooth_) return smooth_->training_scores();
  auto& state = *training_;
  if (!state.training_scorer)
    state.training_scorer.emplace(state.exec, "train", state.parameters, state.model, state.rows);
  std::vector<Score> found;
  auto margins = state.margins;
  if (state.dropout) {
    margins = detail::make_table<float>(state.exec, "kermes::margins", margins.extent(0), margins.extent(1));
    using Memory = typename Exec::memory_space;
    detail::copy<Memory, Memory>(state.exec, margins.data(), state.first_margins.data(), margins.size());
    state.rows.add_trees(state.exec, state.model, detail::trees_of(state.model), margins);
  }
  state.training_scorer->append_scores(state.exec, margins, found);
  return found;
}

template <class Exec>
int Booster<Exec>::rounds() const {
  return (smooth_ ? smooth_->model : training_->model).rounds();
}

template <class Exec>
Model const& Booster<Exec>::model() {
  require_learning(false);
  return model_so_far();
}

template <class Exec>
Model& Booster<Exec>::model_so_far() {
  return smooth_ ? smooth_->model : training_->finished_model();
}

template <class Exec>
Model& Booster<Exec>::growing_model() {
  return smooth_ ? smooth_->model : training_->model;
}

template <class Exec>
void Booster<Exec>::require_learning(bool is_finished) {
  if (smooth_) return;
  auto& state = *training_;
  if (state.is_held_back() && (is_finished || state.rounds_grown >= state.hindrance->patience))
    detail::fail(state.hindrance->message);
}

template <class Exec>
Parameters const& Booster<Exec>::parameters() const {
  return smooth_ ? smooth_->parameters : training_->parameters;
}

#define KERMES_INSTANTIATE(Exec) template class Booster<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
