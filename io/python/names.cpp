// The command's rules for the names of columns, categories, classes and units.
#include "table/names.hpp"

#include <algorithm>

#include "formats/category_types.hpp"
#include "python/bindings.hpp"
#include "table/categories.hpp"
#include "table/matching.hpp"
#include "table/units.hpp"

namespace kermes::python {
namespace {

detail::Schema schema_named(Names const& names) {
  detail::Schema schema;
  for (std::string const& name : names) {
    schema.features.emplace_back().name = name;
    schema.outputs.emplace_back().name = name;
  }
  return schema;
}

detail::ColumnList match_features(Names const& columns, Names const& features) {
  return detail::features_by_name({std::int64_t(columns.size()), columns}, schema_named(features),
                                  "rename them, or give an array in the model's order");
}

detail::ColumnList match_labels(Names const& columns, Names const& outputs) {
  detail::ColumnList order(columns.size());
  for (std::size_t k = 0; k < order.size(); ++k) order[k] = std::int64_t(k);
  detail::match_outputs({std::int64_t(columns.size()), columns}, order, schema_named(outputs));
  return order;
}

/// Returns the codes, the feature's categories, and warnings.
auto code_categories(Names const& names, FieldParts const& field, std::string const& column, bool is_known,
                     Communicator const& ranks) {
  detail::Schema known;
  known.features = features_from({1, {{0, field}}});
  Feature& feature = known.features[0];
  if (is_known && feature.categorical && detail::category_type(feature) == detail::unknown_category_type)
    detail::fail("the model does not know which category of ", column, " has which code; give the codes as numbers");
  detail::TableRequest request;
  request.known = is_known ? &known : nullptr;
  request.ranks = ranks;
  Names warnings;
  std::vector<double> codes = detail::codes_of(names, feature, column, request, warnings);
  if (feature.categories.size() > limits::categories) detail::fail_for_many_categories(column);
  return std::tuple(as_numpy(std::move(codes)), feature.categories, warnings);
}

/// Turns labels, which are numbers or places in `texts`, into class numbers. Returns the names of the classes.
/// Without `known` classes, it also sets num_class.
Names code_classes(nb::ndarray<double, nb::ndim<1>, nb::c_contig, nb::device::cpu> const& labels, Names const& texts,
                   Parameters& parameters, std::optional<Names> const& known_classes, Communicator const& ranks) {
  detail::DataTable table;
  table.rows = std::int64_t(labels.size());
  table.y = detail::Block(detail::Number::float64, table.rows);
  std::copy_n(labels.data(), table.rows, table.y.data<double>());
  table.schema.classes = texts;
  detail::Schema known;
  detail::TableRequest request;
  request.labels = detail::labels_of(parameters.objective, parameters.num_class);
  request.ranks = ranks;
  if (known_classes) {
    known.classes = *known_classes;
    request.known = &known;
    if (!known.classes.empty()) request.labels = detail::Labels::classes;
  }
  detail::assign_classes(table, request);
  if (!known_classes) detail::adopt_class_count(parameters, table);
  std::copy_n(table.y.data<double>(), table.rows, labels.data());
  return table.schema.classes;
}

Parameters parameters_from(std::vector<std::pair<std::string, std::string>> const& settings, Model const* from) {
  Parameters parameters;
  for (auto const& [name, value] : settings) parameters.set(name, value);
  if (!from) return parameters;
  parameters = with_defaults_from(*from, parameters);
  if (parameters.missing.empty()) parameters.missing = from->missing_values;
  return parameters;
}

}  // namespace

void bind_names(nb::module_& module) {
  nb::class_<Parameters>(module, "Parameters")
      .def_static("of", parameters_from, nb::arg("settings"), nb::arg("model").none())
      .def("set", &Parameters::set)
      .def("validate", [](Parameters const& parameters) { validate(parameters); })
      .def_prop_ro("rounds_to_add", [](Parameters const& parameters) { return rounds_to_add(parameters); })
      .def_prop_ro("has_classes",
                   [](Parameters const& parameters) {
                     return detail::labels_of(parameters.objective, parameters.num_class) != detail::Labels::numbers;
                   })
      .def_ro("objective", &Parameters::objective)
      .def_ro("num_class", &Parameters::num_class)
      .def_ro("early_stopping_rounds", &Parameters::early_stopping_rounds)
      .def_ro("seed", &Parameters::seed)
      .def_ro("missing", &Parameters::missing);
  module.def("match_features", match_features);
  module.def("match_labels", match_labels);
  module.def("code_categories", code_categories);
  module.def("code_classes", code_classes, nb::arg("labels").noconvert(), nb::arg("texts"), nb::arg("parameters"),
             nb::arg("known_classes").none(), nb::arg("ranks"));
  module.def("number_name", detail::number_name);
  module.def("has_numbers", detail::has_numbers);
  module.def("are_codes", detail::are_codes);
  module.def("same_unit", detail::same_unit);
}

}  // namespace kermes::python
