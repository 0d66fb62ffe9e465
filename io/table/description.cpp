#include "table/description.hpp"

#include <algorithm>

#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

Field& field_at(Schema& schema, std::size_t place) {
  std::size_t const features = schema.features.size();
  return place < features ? schema.features[place] : schema.outputs[place - features];
}

double finite_number(std::string const& flag, std::string const& value) {
  auto const number = number_from<double>(value);
  if (!number || !std::isfinite(*number)) fail(flag, ": '", value, "' is not a finite number");
  return *number;
}

bool same_scaling(Field const& a, Field const& b) {
  return a.scaling.transform == b.scaling.transform && a.scaling.offset == b.scaling.offset &&
         a.scaling.scale == b.scaling.scale;
}

/// A model's trees make sense only with the inputs and outputs that they were grown on.
void require_unchanged(Schema const& schema, Schema const& known) {
  for (auto const& [j, feature] : schema.features.stored())
    if (!same_scaling(feature, known.features[j]) || feature.categorical != known.features[j].categorical)
      fail("the flags give feature ", j, " another kind or scaling than it has in the model; leave them out");
  for (std::size_t k = 0; k < std::min(schema.outputs.size(), known.outputs.size()); ++k)
    if (!same_scaling(schema.outputs[k], known.outputs[k]))
      fail("the flags give output ", k, " another scaling than it has in the model; leave them out");
}

}  // namespace

void describe(Schema& schema, TableRequest const& request, FindFields const& find) {
  ColumnChoices const& choices = request.columns;
  auto const assign = [&](std::string const& flag, std::vector<std::string> const& settings, auto set) {
    for (std::string const& setting : settings) {
      std::size_t const equals = setting.find('=');
      if (equals == std::string::npos) fail(flag, " ", setting, ": write it as COLUMN=VALUE");
      for (std::int64_t const place : find(setting.substr(0, equals), flag))
        set(field_at(schema, place), setting.substr(equals + 1));
    }
  };
  assign("--unit", choices.units, [](Field& field, std::string const& value) { field.unit = value; });
  assign("--note", choices.notes, [](Field& field, std::string const& value) { field.note = value; });
  assign("--offset", choices.offsets,
         [](Field& field, std::string const& value) { field.scaling.offset = finite_number("--offset", value); });
  assign("--scale", choices.scales,
         [](Field& field, std::string const& value) { field.scaling.scale = finite_number("--scale", value); });

  ColumnList const logarithms = find(choices.log, "--log");
  for (std::int64_t const place : logarithms) field_at(schema, place).scaling.transform = Transform::log;
  for (std::int64_t const place : find(choices.asinh, "--asinh")) {
    if (std::count(logarithms.begin(), logarithms.end(), place) > 0) fail("--log and --asinh share a column; pick one");
    field_at(schema, place).scaling.transform = Transform::asinh;
  }
  for (std::int64_t const place : find(choices.categorical, "--categorical")) {
    if (place >= std::int64_t(schema.features.size()))
      fail("--categorical names a label; for classes, set objective=binary:logistic or multi:softprob");
    schema.features[place].categorical = true;
  }
  if (request.known) require_unchanged(schema, *request.known);
}

Schema describe_matrix(std::int64_t features, std::int64_t labels, TableRequest const& request) {
  if (!request.columns.ignore.empty()) fail("--ignore needs a column or a dataset for each feature");
  Schema schema;
  schema.features = request.known ? request.known->features : FeatureList(checked_columns(0, features));
  schema.outputs = outputs_for(labels, request.known);
  describe(schema, request, [&](std::string const& list, std::string const& flag) {
    ColumnList places;
    for (std::string const& word : split_list(list)) {
      bool const is_label = word[0] == 'y';
      Columns const columns{is_label ? labels : features, {}, 0};
      for (std::int64_t const j : columns.find(word == "y" ? text("0-", labels - 1) : word.substr(is_label), flag))
        places.push_back(is_label ? features + j : j);
    }
    return places;
  });
  return schema;
}

std::vector<Field> outputs_for(std::size_t labels, Schema const* known) {
  if (labels > limits::outputs) fail("there are ", labels, " label columns; the limit is ", limits::outputs);
  std::vector<Field> outputs = known ? known->outputs : std::vector<Field>();
  outputs.resize(labels);
  return outputs;
}

}  // namespace kermes::detail
