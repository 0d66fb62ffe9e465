#include <algorithm>

#include "arrays/sources.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "table/description.hpp"
#include "table/matching.hpp"

namespace kermes::detail {
namespace {

using Names = std::vector<std::string>;

/// The arrays of the group that have no role beside a matrix.
std::vector<Variable const*> other_arrays(Catalogue const& catalogue, ColumnChoices const& choices) {
  Names taken = {"x", "y", "weight", "qid"};
  for (std::string const& list : {choices.label, choices.weight, choices.group, choices.row_id, choices.base_margin})
    for (std::string const& name : split_list(list)) taken.push_back(name);
  std::vector<Variable const*> others;
  for (Variable const* variable : catalogue.own())
    if (!variable->members.empty() && variable->size() > 1 &&
        std::find(taken.begin(), taken.end(), variable->name) == taken.end())
      others.push_back(variable);
  return others;
}

std::int64_t width(std::vector<Source> const& sources) {
  std::int64_t sum = 0;
  for (Source const& source : sources) sum += source.columns.size();
  return sum;
}

Source whole(Variable const& variable, std::size_t row_axes) {
  if (variable.members.empty()) fail("dataset ", variable.name, " does not hold plain numbers");
  Placement const placement = by_leading_axes(variable, row_axes);
  return {&variable, placement, {0, placement.components * std::int64_t(variable.members.size())}};
}

Source beside(Variable const& x, std::int64_t rows, Variable const& part, bool one_column) {
  std::size_t const rank = part.shape.size();
  bool const has_columns = !one_column && rank > 1 && part.shape.back() > 0 && part.size() / part.shape.back() == rows;
  if ((part.size() != rows && !has_columns) || (one_column && part.members.size() > 1))
    fail(part.title(), " does not go with the ", rows, " rows of ", x.title(), "; x is rows by features");
  return whole(part, has_columns ? rank - 1 : rank);
}

/// Datasets that are chosen by name give their names to the outputs, so that evaluation can match them.
void match_labels(Sources& sources, TableRequest const& request) {
  std::vector<Source>& labels = sources.labels;
  if (labels.size() < 2 || width(labels) != std::int64_t(labels.size())) return;
  Columns columns{std::int64_t(labels.size()), {}};
  ColumnList order;
  for (Source const& label : labels) {
    if (!request.known) sources.schema.outputs[order.size()].name = label.variable->name;
    order.push_back(std::int64_t(order.size()));
    columns.names.push_back(label.variable->name);
  }
  if (request.known) match_outputs(columns, order, *request.known);
  std::vector<Source> const given = labels;
  for (std::size_t k = 0; k < labels.size(); ++k) labels[k] = given[order[k]];
}

}  // namespace

bool has_matrix(Catalogue& catalogue, TableRequest const& request) {
  ColumnChoices const& choices = request.columns;
  if (!choices.features.empty() || !choices.ignore.empty()) return false;
  Variable const* x = catalogue.find("x");
  if (!x || x->members.size() > 1) return false;
  if (request.known) {
    auto const& features = request.known->features;
    if (features.empty() || features[0].name.empty()) return x->shape.size() > 1 || features.size() == 1;
    return x->shape.size() > 1 && std::none_of(features.begin(), features.end(), [&](Feature const& feature) {
             return catalogue.owner(feature.name).variable != nullptr;
           });
  }
  Names const names = split_list(choices.label);
  bool const usual_label = names.empty() || names[0] == "y";
  Owner const label = catalogue.owner(usual_label ? "y" : names[0]);
  auto const others = other_arrays(catalogue, choices);
  if (x->shape.size() < 2) return usual_label && others.empty() && (x->dimensions.empty() || x->dimensions[0] != "x");
  if (!label.variable) return usual_label;
  if (label.variable->shape == x->shape)
    return usual_label &&
           std::none_of(others.begin(), others.end(), [&](Variable const* other) { return other->shape == x->shape; });
  return usual_label || (!label.is_part && x->dimensions.empty() && label.variable->shape.size() <= x->shape.size());
}

Sources matrix_sources(Catalogue& catalogue, TableRequest const& request) {
  Variable const& x = catalogue.get("x");
  std::int64_t const features = x.shape.size() > 1 ? x.shape.back() : 1;
  if (features == 0 || x.shape.empty()) fail(x.title(), " has no features");
  if (request.known && std::int64_t(request.known->features.size()) != features)
    fail(x.title(), " has ", features, " features, but the model has ", request.known->features.size(),
         "; x is rows by features");
  Sources sources;
  sources.rows = x.size() / features;
  sources.features = {whole(x, std::max<std::size_t>(x.shape.size() - 1, 1))};
  auto const choose = [&](std::string const& given, std::string const& usual, bool one_column) {
    Names const names = given.empty() && (usual == "y" || catalogue.find(usual)) ? Names{usual} : split_list(given);
    if (one_column && names.size() > 1) fail("'", given, "' should be one dataset");
    std::vector<Source> chosen;
    for (std::string const& name : names) chosen.push_back(beside(x, sources.rows, catalogue.get(name), one_column));
    return chosen;
  };
  ColumnChoices const& choices = request.columns;
  sources.base_margins = choose(choices.base_margin, "", false);
  if (request.labels != Labels::unused) {
    sources.labels = choose(choices.label, "y", false);
    sources.weight = choose(choices.weight, "weight", true);
    sources.group = choose(choices.group, "qid", true);
    sources.row_id = choose(choices.row_id, "", true);
  }
  sources.schema = describe_matrix(features, width(sources.labels), request);
  match_labels(sources, request);

  Names unused;
  for (Variable const* other : other_arrays(catalogue, choices))
    if (other->shape[0] == x.shape[0]) unused.push_back(other->name);
  if (!request.known && !unused.empty())
    sources.warnings.push_back("the matrix x holds the features; to use " + listed(unused) + " too, give --features");
  return sources;
}

}  // namespace kermes::detail
