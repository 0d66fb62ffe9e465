#include <kermes/train.hpp>

#include "parameters/from_model.hpp"
#include "training/constraints.hpp"
#include "training/dropout.hpp"
#include "training/leaf_fitter.hpp"
#include "training/losses.hpp"
#include "training/setup.hpp"

namespace kermes {

template <class Exec>
Model refit(Exec const& exec, Model model, Dataset<Exec> const& data, double decay) {
  using namespace detail;
  Region const region("kermes::refit");
  Communicator const& ranks = Access::parts(data).communicator;
  Parameters parameters;
  std::vector<double> steps;
  ranks.together([&] {
    validate(model);
    if (model.is_smooth()) fail("refit does not support a smooth model; train on from it, or train a new one");
    parameters = with_classes_of(&model, parameters_of(model));
    if (!(decay >= 0 && decay <= 1)) fail("decay is ", decay, ", but must be from 0 to 1");
    if (is_monotone(parameters)) fail("refit does not support monotone_constraints, which new leaves could break");
    if (drops_trees(parameters)) fail("refit does not support booster=dart, whose trees were not fitted in turn");
    if (ranks.over_columns().size() > 1) fail("refit does not support columns split over ranks");
    if (model.lightgbm_inputs) fail("refit does not support a model from LightGBM, scikit-learn or CatBoost");
    steps = leaf_steps(model);
  });
  require_supported(parameters, model, ranks);
  Rows<Exec> const rows(exec, data, &model, Values::kept);
  auto const objective = make_objective(exec, parameters, rows.targets);
  ranks.together([&] { require_fit(model, parameters, objective->link(), objective->margins()); });
  Table<float, Exec> const margins = rows.starting_margins(exec, model);
  auto const gradients = make_table<Gradient>(exec, "kermes::gradients", model.margins(), rows.targets.rows);
  LeafFitter<Exec> fitter(exec, rows, parameters, model.margins());
  for (int round = 0, first = 0; round < model.rounds(); first = model.round_ends[round++]) {
    objective->gradients(exec, margins, round, gradients);
    for (int tree = first; tree < model.round_ends[round]; ++tree)
      fitter.fit(exec, model, tree, gradients.data(), {!model.trees[tree].linear_leaves.empty(), steps[round], decay});
    rows.add_trees(exec, model, trees_of(model, first, model.round_ends[round]), margins);
  }
  return model;
}

#define KERMES_INSTANTIATE(Exec) template Model refit(Exec const&, Model, Dataset<Exec> const&, double);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
