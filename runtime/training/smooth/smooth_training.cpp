#include "training/smooth/smooth_training.hpp"

#include <kermes/forest.hpp>

#include "smooth/read_rows.hpp"
#include "training/setup.hpp"

namespace kermes::detail {
namespace {

template <class Exec>
void require_plain_regression(Rows<Exec> const& rows, Model const* model) {
  DatasetParts const& given = rows.given;
  given.communicator.together([&] {
    auto const refuse = [](auto... what) { fail("booster=smooth does not support ", what..., "; use booster=gbtree"); };
    if (given.communicator.over_columns().size() > 1) refuse("columns split over ranks");
    if (given.groups.matrix.given()) refuse("query groups");
    if (given.base_margins.matrix.columns > 0) refuse("base margins");
    if (rows.features.size() > max_smooth_inputs)
      refuse(rows.features.size(), " features, only up to ", max_smooth_inputs);
    if (rows.outputs.size() > max_smooth_outputs)
      refuse(rows.outputs.size(), " outputs, only up to ", max_smooth_outputs);
    if (rows.targets.weighted_rows == 0)
      fail("the weights of all rows, 0 to ", rows.targets.global_rows - 1, ", are zero");
    if (model && int(rows.outputs.size()) != model->margins())
      fail("y has ", rows.outputs.size(), " columns, but the model has ", model->margins(), " outputs");
  });
}

char const* explanation(Flaw flaw, bool is_feature) {
  if (flaw == Flaw::no_log) return "is not positive, so it has no log; use the asinh transform (--asinh)";
  if (flaw == Flaw::too_large) return "is beyond 1e200; give it a scale or a log transform";
  if (flaw == Flaw::no_category) return "is no category code, which is a number from 0 to 65534";
  return is_feature ? "is missing or infinite, which booster=smooth does not take; drop the row, or use booster=gbtree"
                    : "is missing or infinite";
}

/// Throws for the first flaw in the rows. Unless `values` is null, it gets them as a SmoothTable.
template <class Exec>
void read_rows(Exec const& exec, Rows<Exec> const& rows, Model const& model, double* values) {
  std::vector<SourceColumn> sources;
  for (SmoothInput const& input : model.smooth.inputs)
    sources.push_back({input.feature, !input.category_ranks.empty(), model.features[input.feature].scaling});
  int const inputs = int(sources.size());
  for (int k = 0; k < model.margins(); ++k) sources.push_back({k, false, model.outputs[k].scaling});
  rows.given.communicator.together([&] {
    auto const placed = to_device(exec, "kermes::source_columns", sources);
    auto const found = to_device(exec, "kermes::first_flaws", std::vector<std::int64_t>(sources.size()));
    for_each(exec, "kermes::read_smooth_rows", rows.targets.rows,
             ReadSmoothRows{rows.x.raw, rows.given.y.matrix, rows.targets.weights(), rows.x.unmarked, placed,
                            SmoothTable{values, inputs, model.smooth.numeric_inputs(), model.margins()}, found});
    std::vector<std::int64_t> const flaws = to_host(exec, found);
    int const at = int(std::max_element(flaws.begin(), flaws.end()) - flaws.begin()), column = sources[at].column;
    if (flaws[at] == 0) return;
    std::string const& name = at < inputs ? model.features[column].name : model.outputs[column].name;
    fail(at < inputs ? "feature " : "label ", name.empty() ? text(column) : text("'", name, "'"), " in row ",
         rows.targets.first_row + rows.targets.rows - flaws[at] / flaw_kinds, " ",
         explanation(Flaw(flaws[at] % flaw_kinds), at < inputs));
  });
}

/// A model without trees. Its ranges are set once the rows have been read.
Model blank_model(FeatureList const& features, std::vector<Field> const& outputs) {
  Model model;
  model.outputs = outputs;
  model.intercepts.resize(outputs.size());
  model.smooth.label_mins.resize(outputs.size());
  model.smooth.label_maxes.resize(outputs.size());
  for (bool const categorical : {false, true})
    for (int feature = 0; feature < int(features.size()); ++feature)
      if (features[feature].categorical == categorical)
        model.smooth.inputs.push_back({feature, 0, 0, std::vector<std::int32_t>(categorical ? 1 : 0, -1)});
  return model;
}

SmoothSettings settings_of(Parameters const& parameters, std::size_t outputs) {
  std::vector<double> tolerances = parameters.tolerance;
  if (tolerances.size() == 1) tolerances.resize(outputs, parameters.tolerance[0]);
  if (!tolerances.empty() && tolerances.size() != outputs)
    fail("tolerance has ", tolerances.size(), " values, but needs one, or one for each of the ", outputs, " outputs");
  return {tolerances, parameters.max_leaves, parameters.leaf_degree, std::uint64_t(parameters.seed)};
}

}  // namespace

template <class Exec>
SmoothScorer<Exec>::SmoothScorer(Exec const& exec, std::string set, Dataset<Exec> const& data,
                                 Parameters const& parameters, Model const& model)
    : set_(std::move(set)), rows_(exec, data, &model, Values::kept) {
  require_plain_regression(rows_, &model);
  read_rows(exec, rows_, model, nullptr);
  rows_.given.communicator.together([&] {
    values_ = make_table<double>(exec, "kermes::values", model.margins(), rows_.targets.rows);
    auto const add = [&](std::string const& name) {
      metrics_.emplace_back(name, OutputMetric(exec, name, model, rows_));
    };
    for (std::string const& name :
         parameters.eval_metric.empty() ? std::vector<std::string>{"rmse"} : parameters.eval_metric) {
      add(name);
      if (model.margins() == 1 || name.find(':') != std::string::npos) continue;
      metrics_.pop_back();  // it has checked the name
      for (int k = 0; k < model.margins(); ++k)
        add(name + ':' + (model.outputs[k].name.empty() ? text(k) : model.outputs[k].name));
      add(name);
    }
  });
}

template <class Exec>
void SmoothScorer<Exec>::append_scores(Exec const& exec, Model const& model, std::vector<Score>& scores) const {
  Region const region("kermes::score");
  Forest<Exec> const forest(exec, model);
  std::int64_t const rows = rows_.targets.rows;
  predict_matrix(exec, forest, rows_.x.raw, Output(values_.data(), rows, model.margins(), 1, rows), {});
  for (auto const& [name, metric] : metrics_)
    scores.push_back({set_, name, metric.of_values(exec, values_.data()), false});
}

template <class Exec>
SmoothTraining<Exec>::SmoothTraining(Exec const& instance, Dataset<Exec> const& training_data, Parameters const& given,
                                     Model* from)
    : exec(instance), data(training_data), parameters(agreed(given, Access::parts(data).communicator)) {
  Communicator const& ranks = Access::parts(data).communicator;
  Rows<Exec> const rows(exec, data, from, Values::kept, &parameters);
  require_plain_regression(rows, from);
  model = from ? std::move(*from) : blank_model(rows.features, rows.outputs);
  model.features = rows.features;
  for (Feature& feature : model.features) feature.is_double = !feature.categorical;
  model.missing_values = rows.missing_values;
  model.objective = parameters.objective;
  model.parameters = recorded(parameters);
  model.surrogate = {};
  model.best_round = -1;
  model.best_score.reset();
  require_supported(parameters, model, ranks);

  SmoothSettings const settings = settings_of(parameters, model.outputs.size());
  Table<double, Exec> values;
  ranks.together([&] {
    values =
        make_table<double>(exec, "kermes::smooth_rows", rows.targets.rows, model.features.size() + model.margins() + 2);
  });
  read_rows(exec, rows, model, values.data());
  model.smooth = trainer.emplace(exec, ranks, values, model.smooth, settings).model();
}

template <class Exec>
void SmoothTraining<Exec>::step() {
  if (!trainer->step()) return;
  model.smooth.trees.push_back(trainer->model().trees.back());
  model.round_ends.push_back(0);
}

template <class Exec>
std::vector<Score> SmoothTraining<Exec>::scores() const {
  std::vector<Score> found;
  for (auto const& set : validation) set.append_scores(exec, model, found);
  return found;
}

template <class Exec>
std::vector<Score> SmoothTraining<Exec>::training_scores() {
  if (!training_scorer) training_scorer.emplace(exec, "train", data, parameters, model);
  std::vector<Score> found;
  training_scorer->append_scores(exec, model, found);
  return found;
}

#define KERMES_INSTANTIATE(Exec)     \
  template class SmoothScorer<Exec>; \
  template struct SmoothTraining<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
