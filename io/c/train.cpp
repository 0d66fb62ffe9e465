#include <cctype>
#include <kermes/train.hpp>

#include "c/arrays.hpp"
#include "c/model.hpp"

namespace kermes::detail {
namespace {

/// Spaces separate the settings, except inside brackets.
std::vector<std::string> settings_in(std::string_view text) {
  std::vector<std::string> settings(1);
  int depth = 0;
  for (char const next : text) {
    depth += int(next == '[' || next == '(') - int(next == ']' || next == ')');
    if (depth == 0 && std::isspace(static_cast<unsigned char>(next)))
      settings.emplace_back();
    else
      settings.back() += next;
  }
  return settings;
}

Parameters parameters_from(char const* text) {
  Parameters parameters;
  for (std::string const& setting : settings_in(text ? text : "")) {
    if (setting.empty()) continue;
    std::size_t const equals = setting.find('=');
    if (equals == setting.npos) fail("the parameter '", setting, "' has no value; write NAME=VALUE, without spaces");
    parameters.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return parameters;
}

template <class Exec>
Dataset<Exec> dataset_from(Exec const& exec, kermes_data const& data, kermes_memory memory,
                           std::vector<Feature> const& features, Communicator const& ranks) {
  Matrix const x = matrix_from(data.x, "x", memory), y = matrix_from(data.y, "y", memory);
  if (!x.given() || !y.given()) fail("x and y are required");
  Dataset dataset(exec, x, y);
  dataset.set_weights(matrix_from(data.weights, "weights", memory));
  dataset.set_row_ids(matrix_from(data.row_ids, "row_ids", memory));
  dataset.set_groups(matrix_from(data.groups, "groups", memory));
  dataset.set_base_margins(matrix_from(data.base_margins, "base_margins", memory));
  dataset.set_features(features).set_communicator(ranks);
  return dataset;
}

std::vector<Feature> features_of(kermes_data const& data) {
  std::vector<Feature> features(data.categorical ? checked_columns(0, data.x.columns) : 0);
  for (std::size_t j = 0; j < features.size(); ++j) features[j].categorical = data.categorical[j] != 0;
  return features;
}

template <class Exec>
Model train_on(Exec const& exec, kermes_data const& data, kermes_data const* validation, char const* settings,
               kermes_model const* from) {
  Communicator const ranks = communicator_of(data.ranks);
  Parameters parameters;
  std::optional<Dataset<Exec>> dataset;
  TrainOptions<Exec> options;
  ranks.together([&] {
    parameters = parameters_from(settings);
    std::vector<Feature> const features = from ? from->model.features : features_of(data);
    dataset = dataset_from(exec, data, data.x.memory, features, ranks);
    if (validation)
      options.validation = {{"validation", dataset_from(exec, *validation, data.x.memory, features, ranks)}};
    if (from) options.from = from->model;
  });
  return train(exec, *dataset, parameters, options);
}

}  // namespace
}  // namespace kermes::detail

kermes_status kermes_train(kermes_data const* data, kermes_data const* validation, char const* parameters,
                           kermes_model const* from, kermes_model** model) {
  using namespace kermes::detail;
  return guarded([&] {
    required(model, "model");
    on_space_of(required(data, "data")->x.memory, [&](auto const& exec) {
      *model = new kermes_model(train_on(exec, *data, validation, parameters, from));
    });
  });
}
