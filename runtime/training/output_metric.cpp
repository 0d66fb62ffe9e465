#include "training/output_metric.hpp"

#include "metrics/linked_values.hpp"
#include "parameters/nearest_name.hpp"

namespace kermes::detail {
namespace {

ErrorMeasure measure_named(std::string const& name, std::string const& whole, bool is_smooth) {
  std::vector<std::string> const names = {"rmse", "mae", "mape", "max_error"};
  auto const found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    fail("eval_metric=", whole, ": ", is_smooth ? "a smooth model" : "one output", " is scored by ", listed(names));
  return ErrorMeasure(found - names.begin());
}

int output_named(std::string const& name, std::string const& whole, std::vector<Field> const& outputs) {
  for (std::size_t k = 0; k < outputs.size(); ++k)
    if (outputs[k].name == name && !name.empty()) return int(k);
  for (std::size_t k = 0; k < outputs.size(); ++k)
    if (text(k) == name) return int(k);
  fail("eval_metric=", whole, ": the model has no output '", name, "'; give a name, or a number from 0 to ",
       outputs.size() - 1);
}

}  // namespace

template <class Exec>
OutputMetric<Exec>::OutputMetric(Exec const& exec, std::string const& name, Model const& model, Rows<Exec> const& rows)
    : ranks_(rows.targets.ranks), link_(model.link) {
  std::size_t const colon = name.find(':');
  errors_ = {
      {}, rows.given.y.matrix, rows.targets.weights(), measure_named(name.substr(0, colon), name, model.is_smooth()),
      0,  model.margins()};
  if (errors_.labels.columns != model.margins() || link_ == Link::argmax)
    fail("eval_metric=", name, " needs a label for each of the model's ", model.margins(), " outputs, but y has ",
         errors_.labels.columns, " columns");
  if (colon != std::string::npos) {
    errors_.first_output = output_named(name.substr(colon + 1), name, model.outputs);
    errors_.outputs = 1;
  }
  std::vector<Scaling> scalings(model.outputs.size());
  for (std::size_t k = 0; k < scalings.size(); ++k) scalings[k] = model.outputs[k].scaling;
  scalings_ = to_device(exec, "kermes::output_scalings", scalings);
}

template <class Exec>
double OutputMetric<Exec>::evaluate(Exec const& exec, Table<float const, Exec> const& margins) {
  errors_.predicted = {nullptr, linked_values(exec, link_, margins, linked_), scalings_.data()};
  return measure_errors(exec, ranks_, errors_);
}

template <class Exec>
double OutputMetric<Exec>::of_values(Exec const& exec, double const* values) const {
  OutputError errors = errors_;
  errors.predicted = {values};
  return measure_errors(exec, ranks_, errors);
}

#define KERMES_INSTANTIATE(Exec) template class OutputMetric<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
