#include <nanobind/stl/filesystem.h>

#include <kermes/io.hpp>

#include "formats/node_labels.hpp"
#include "hdf5/model_file.hpp"
#include "python/bindings.hpp"

namespace kermes::python {
namespace {

Feature feature_from(FieldParts const& parts) {
  auto const& [name, unit, note, transform, offset, scale, categorical, categories, is_double] = parts;
  return {{name, unit, note, {Transform(transform), offset, scale}}, categorical, categories, false, is_double};
}

FieldParts parts_of(Feature const& field) {
  auto const& [transform, offset, scale] = field.scaling;
  return {field.name, field.unit,        field.note,       int(transform), offset,
          scale,      field.categorical, field.categories, field.is_double};
}

FeatureParts features_of(Model const& model) {
  FeatureParts parts{model.features.size(), {}};
  for (auto const& [j, feature] : model.features.stored()) parts.second[j] = parts_of(feature);
  return parts;
}

std::vector<FieldParts> outputs_of(Model const& model) {
  std::vector<FieldParts> parts;
  parts.reserve(model.outputs.size());
  for (Field const& output : model.outputs) parts.push_back(parts_of({output, false, {}}));
  return parts;
}

/// For each node: its label, its left child or -1, and whether missing values go left.
auto nodes_of(Model const& model, std::size_t number) {
  std::vector<std::tuple<std::string, int, bool>> nodes;
  Tree const& tree = model.trees.at(number);
  nodes.reserve(tree.nodes.size());
  for (Node const& node : tree.nodes)
    nodes.emplace_back(detail::node_label(model, tree, node), node.is_leaf() ? -1 : node.left, node.missing_goes_left);
  return nodes;
}

/// For each node: its feature or -1, its left child, and its threshold.
auto smooth_nodes_of(Model const& model, std::size_t round) {
  std::vector<std::tuple<int, int, double>> nodes;
  for (SmoothNode const& node : model.smooth.trees.at(round).nodes)
    nodes.emplace_back(node.is_leaf() ? -1 : model.smooth.inputs[node.input].feature, node.left, node.threshold);
  return nodes;
}

/// For each feature: its least and greatest value, and the rank of each category.
auto smooth_inputs_of(Model const& model) {
  std::map<int, std::tuple<double, double, std::vector<std::int32_t>>> inputs;
  for (SmoothInput const& input : model.smooth.inputs)
    inputs[input.feature] = {input.min, input.max, input.category_ranks};
  return inputs;
}

}  // namespace

FeatureList features_from(FeatureParts const& parts) {
  FeatureList features(parts.first);
  for (auto const& [j, field] : parts.second) features[j] = feature_from(field);
  return features;
}

std::vector<Field> fields_from(std::vector<FieldParts> const& parts) {
  std::vector<Field> fields;
  fields.reserve(parts.size());
  for (FieldParts const& field : parts) fields.push_back(feature_from(field));
  return fields;
}

// Calls of HDF5 keep the GIL, as h5py may be using the same library in another thread.
void bind_models(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<Model>(module, "Model")
      .def(nb::init<Model const&>())
      .def_static("load", [](Path const& path, Communicator const& ranks) { return load(path, ranks); })
      .def("save", [](Model const& model, Path const& path, Communicator const& ranks) { save(model, path, ranks); })
      .def_static("from_image",
                  [](nb::bytes const& image) {
                    return detail::from_hdf5_image({image.c_str(), image.size()});
                  })
      .def("image",
           [](Model const& model) {
             std::string const image = detail::hdf5_image(model, "");
             return nb::bytes(image.data(), image.size());
           })
      .def("validate", [](Model const& model) { validate(model); })
      .def("content_hash", [](Model const& model) { return content_hash(model); })
      .def("first_rounds", [](Model const& model, int rounds) { return first_rounds(model, rounds); })
      .def("importances",
           [](Model const& model, std::string const& measure) {
             return as_numpy(importances(model, detail::importance_named(measure)));
           })
      .def("features", features_of)
      .def("outputs", outputs_of)
      .def("nodes", nodes_of)
      .def("smooth_nodes", smooth_nodes_of)
      .def("smooth_inputs", smooth_inputs_of)
      .def_prop_ro("rounds", &Model::rounds)
      .def_prop_ro("trees", [](Model const& model) { return model.trees.size(); })
      .def_prop_ro("is_smooth", &Model::is_smooth)
      .def_ro("objective", &Model::objective)
      .def_ro("intercepts", &Model::intercepts)
      .def_ro("best_round", &Model::best_round)
      .def_ro("best_score", &Model::best_score)
      .def_rw("parameters", &Model::parameters)
      .def_rw("classes", &Model::classes)
      .def_rw("missing_values", &Model::missing_values)
      .def_rw("data_options", &Model::data_options)
      .def_rw("note", &Model::note);
}

}  // namespace kermes::python
