#include <cctype>
#include <kermes/train.hpp>

#include "c/arrays.hpp"
#include "c/fields.hpp"
#include "c/model.hpp"

namespace kermes::detail {
namespace {

/// Spaces separate the settings, except inside brackets.
std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> settings(1);
  int depth = 0;
  for (char const next : text) {
    depth += int(next == '[' || next == '(' || next == '{') - int(next == ']' || next == ')' || next == '}');
    if (depth == 0 && std::isspace(static_cast<unsigned char>(next)))
      settings.emplace_back();
    else
      settings.back() += next;
  }
  return settings;
}

std::vector<std::pair<std::string, std::string>> settings_of(char const* text) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (std::string const& word : words_in(text ? text : "")) {
    if (word.empty()) continue;
    std::size_t const equals = word.find('=');
    if (equals == word.npos) fail("the parameter '", word, "' has no value; write NAME=VALUE, without spaces");
    settings.emplace_back(word.substr(0, equals), word.substr(equals + 1));
  }
  return settings;
}

/// The data's own descriptions, or else the model's.
FeatureList features_of(kermes_data const& data, Model const* model) {
  if (model && !data.features) return model->features;
  FeatureList features(data.categorical || data.features ? checked_columns(0, data.x.columns) : 0);
  std::vector<Field> const fields = fields_from(data.features, std::int64_t(features.size()));
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (data.features) static_cast<Field&>(features[j]) = fields[j];
    if (data.categorical) features[j].categorical = data.categorical[j] != 0;
  }
  return features;
}

enum class Labels { needed, unused };

template <class Exec>
Dataset<Exec> dataset_from(Exec const& exec, kermes_data const& data, Model const* model,
                           Labels labels = Labels::needed);

template <class Exec>
Dataset<Exec> batches_from(Exec const& exec, kermes_data const& data, Model const* model, Labels labels) {
  if (data.batches < 0 || data.batches > INT32_MAX)
    fail("batches is ", data.batches, ", but must be from 0 to ", INT32_MAX);
  for (kermes_array const* array : {&data.x, &data.y, &data.weights, &data.row_ids, &data.groups, &data.base_margins})
    if (array->values || array->fields[0]) fail("with read_batch, all arrays come with each batch");
  if (((data.features || data.categorical) && data.x.columns == 0) || (data.outputs && data.y.columns == 0))
    fail("descriptions beside read_batch need x.columns, and those of outputs y.columns");
  auto dataset = Dataset<Exec>::in_batches(int(data.batches), [exec, data, model, labels](int batch) {
    auto const rows = std::make_unique<kermes_data>();
    if (int const status = data.read_batch(data.context, batch, rows.get()))
      fail("read_batch failed for batch ", batch, ", with the status ", status);
    if (rows->x.memory != data.x.memory) fail("batch ", batch, " lies in another kind of memory than x.memory says");
    rows->ranks = nullptr;
    return dataset_from(exec, *rows, model, labels);
  });
  return dataset.set_features(features_of(data, model)).set_outputs(fields_from(data.outputs, data.y.columns));
}

/// It fails on all ranks if on any.
template <class Exec>
Dataset<Exec> dataset_from(Exec const& exec, kermes_data const& data, Model const* model, Labels labels) {
  Communicator const ranks = communicator_of(data.ranks);
  std::optional<Dataset<Exec>> dataset;
  ranks.together([&] {
    kermes_memory const memory = understood(data, "the kermes_data").x.memory;
    if (data.read_batch) {
      dataset = batches_from(exec, data, model, labels);
      return;
    }
    Matrix const x = matrix_from(data.x, "x", memory), y = matrix_from(data.y, "y", memory);
    if (!x.given()) fail("x is required");
    if (!y.given() && labels == Labels::needed) fail("x and y are required");
    dataset.emplace(exec, x, y);
    dataset->set_weights(matrix_from(data.weights, "weights", memory));
    dataset->set_row_ids(matrix_from(data.row_ids, "row_ids", memory));
    dataset->set_groups(matrix_from(data.groups, "groups", memory));
    dataset->set_base_margins(matrix_from(data.base_margins, "base_margins", memory));
    dataset->set_features(features_of(data, model)).set_outputs(fields_from(data.outputs, y.columns));
  });
  return dataset->set_communicator(ranks);
}

template <class Exec>
Model train_on(Exec const& exec, kermes_data const& data, kermes_data const* validation, char const* settings,
               kermes_model const* from) {
  Parameters parameters;
  TrainOptions<Exec> options;
  communicator_of(data.ranks).together([&] {
    for (auto const& [name, value] : settings_of(settings)) parameters.set(name, value);
    if (from) options.from = from->unbound();
    if (validation && validation->x.memory != data.x.memory) fail("the validation rows lie in another kind of memory");
  });
  Model const* const model = from ? &from->model : nullptr;
  Dataset<Exec> const dataset = dataset_from(exec, data, model);
  if (validation) {
    kermes_data described = *validation;
    described.ranks = data.ranks;
    options.validation = {{"validation", dataset_from(exec, described, model)}};
  }
  return train(exec, dataset, parameters, options);
}

/// Calls work(exec, rows) where the rows lie.
template <class Work>
kermes_status with_rows(kermes_model const* model, kermes_data const* data, void const* result, Labels labels,
                        Work const& work) {
  return guarded([&] {
    if (!model || !data || !result) fail("the model, the data or the place for the result is NULL");
    on_space_of(data->x, [&](auto const& exec) { work(exec, dataset_from(exec, *data, &model->model, labels)); });
  });
}

}  // namespace

extern "C" {

kermes_status kermes_train(kermes_data const* data, kermes_data const* validation, char const* parameters,
                           kermes_model const* from, kermes_model** model) {
  return guarded([&] {
    required(model, "model");
    on_space_of(required(data, "data")->x, [&](auto const& exec) {
      *model = new kermes_model(train_on(exec, *data, validation, parameters, from));
    });
  });
}

kermes_status kermes_refit(kermes_model const* from, kermes_data const* data, double decay, char const* parameters,
                           kermes_model** model) {
  return with_rows(from, data, model, Labels::needed, [&](auto const& exec, auto const& rows) {
    kermes::Model start;
    communicator_of(data->ranks).together([&] {
      start = from->unbound();
      for (auto const& [name, value] : settings_of(parameters)) start.parameters[name] = value;
    });
    *model = new kermes_model(kermes::refit(exec, start, rows, decay));
  });
}

kermes_status kermes_evaluate(kermes_model const* model, kermes_data const* data, char const* metric, double* score) {
  return with_rows(model, data, score, Labels::needed, [&](auto const& exec, auto const& rows) {
    std::vector<std::string> metrics;
    if (metric && *metric) metrics.emplace_back(metric);
    *score = kermes::evaluate(exec, model->model, rows, metrics).back().value;
  });
}

kermes_status kermes_fit_validity(kermes_model const* from, kermes_data const* data,
                                  kermes_validity_options const* options, kermes_model** model) {
  return with_rows(from, data, model, Labels::unused, [&](auto const& exec, auto const& rows) {
    kermes::ValidityOptions chosen;
    if (options) {
      chosen.seed = understood(*options, "the kermes_validity_options").seed;
      if (options->false_alarms != 0) chosen.false_alarms = options->false_alarms;
      if (options->held_out != 0) chosen.held_out = options->held_out;
    }
    kermes::Model checked = from->unbound();
    checked.validity = kermes::fit_validity(exec, checked, rows, chosen);
    *model = new kermes_model(std::move(checked));
  });
}

}  // extern "C"
}  // namespace kermes::detail
