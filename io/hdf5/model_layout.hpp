#pragma once

#include <kermes/model.hpp>
#include <type_traits>

// Where each member of a Model lies in its group (docs/model-format.md), said once for reading and writing.
// A table is a set of columns of one length; its `rows` are pointers into the model. An Archive has:
//   attribute(name, value)
//   column(path, rows, member)
//   rows(path, items)                          a table as long as the column at `path`
//   children(count_path, path, rows, member)   the table of all the items in a member of each row
namespace kermes::detail {

constexpr auto itself = [](auto& item) -> auto& { return item; };

using Settings = std::vector<std::pair<std::string, std::string>>;

template <class Archive, class Items>
void lay_out_list(Archive& archive, std::string const& path, Items& items) {
  archive.column(path, archive.rows(path, items), itself);
}

template <class Archive, class Rows, class Member>
void lay_out_lists(Archive& archive, std::string const& count_path, std::string const& path, Rows const& rows,
                   Member member) {
  archive.column(path, archive.children(count_path, path, rows, member), itself);
}

template <class Archive, class Fields>
auto lay_out_fields(Archive& archive, std::string const& table, Fields& fields) {
  auto rows = archive.rows(table + "/scale", fields);
  archive.column(table + "/name", rows, &Field::name);
  archive.column(table + "/unit", rows, &Field::unit);
  archive.column(table + "/note", rows, &Field::note);
  std::vector<decltype(&fields[0].scaling)> scalings;
  scalings.reserve(fields.size());
  for (auto& field : fields) scalings.push_back(&field.scaling);
  archive.column(table + "/transform", scalings, &Scaling::transform);
  archive.column(table + "/offset", scalings, &Scaling::offset);
  archive.column(table + "/scale", scalings, &Scaling::scale);
  return rows;
}

template <class Archive, class Features>
void lay_out_features(Archive& archive, Features& features) {
  auto const rows = lay_out_fields(archive, "features", features);
  archive.column("features/categorical", rows, &Feature::categorical);
  archive.column("features/zero_is_missing", rows, &Feature::zero_is_missing);
  lay_out_lists(archive, "features/category_count", "categories", rows, &Feature::categories);
}

template <class Archive, class Trees>
void lay_out_trees(Archive& archive, Trees& all_trees) {
  auto const trees = archive.rows("trees/node_count", all_trees);
  archive.column("trees/output", trees, &Tree::output);
  archive.column("trees/width", trees, &Tree::width);
  lay_out_lists(archive, "trees/leaf_value_count", "leaf_values", trees, &Tree::leaf_values);

  auto const nodes = archive.children("trees/node_count", "nodes/gain", trees, &Tree::nodes);
  archive.column("nodes/feature", nodes, &Node::feature);
  archive.column("nodes/left", nodes, &Node::left);
  archive.column("nodes/category_set", nodes, &Node::category_set);
  archive.column("nodes/threshold", nodes, &Node::threshold);
  archive.column("nodes/missing_goes_left", nodes, &Node::missing_goes_left);
  archive.column("nodes/gain", nodes, &Node::gain);
  archive.column("nodes/cover", nodes, &Node::cover);

  auto const sets =
      archive.children("trees/category_set_count", "category_sets/word_count", trees, &Tree::category_sets);
  lay_out_lists(archive, "category_sets/word_count", "category_words", sets, itself);

  auto const leaves =
      archive.children("trees/linear_leaf_count", "linear_leaves/feature_count", trees, &Tree::linear_leaves);
  lay_out_lists(archive, "linear_leaves/feature_count", "linear_features", leaves, &LinearLeaf::features);
  lay_out_lists(archive, "linear_leaves/coefficient_count", "linear_coefficients", leaves, &LinearLeaf::coefficients);
}

template <class Archive, class AnyValidity>
void lay_out_validity(Archive& archive, AnyValidity& validity) {
  lay_out_list(archive, "validity/ranges", validity.ranges);
  lay_out_list(archive, "validity/grids", validity.grids);
  lay_out_list(archive, "validity/rarities", validity.rarities);
  archive.column("validity/threshold", std::vector{&validity}, &Validity::threshold);
}

/// `settings` stands in for the model's parameters, as the keys of a map cannot be read into.
template <class Archive, class AnyModel>
void lay_out(Archive& archive, AnyModel& model, Settings& settings) {
  archive.attribute("objective", model.objective);
  archive.attribute("link", model.link);
  archive.attribute("best_round", model.best_round);
  archive.attribute("lightgbm_inputs", model.lightgbm_inputs);
  archive.column("note", std::vector{&model}, &Model::note);

  lay_out_list(archive, "intercepts", model.intercepts);
  lay_out_list(archive, "classes", model.classes);
  lay_out_list(archive, "round_ends", model.round_ends);
  lay_out_list(archive, "objective_state", model.objective_state);
  lay_out_features(archive, model.features);
  lay_out_fields(archive, "outputs", model.outputs);
  lay_out_trees(archive, model.trees);

  auto const parameters = archive.rows("parameters/name", settings);
  archive.column("parameters/name", parameters, &Settings::value_type::first);
  archive.column("parameters/value", parameters, &Settings::value_type::second);
}

}  // namespace kermes::detail
