#pragma once

#include <algorithm>
#include <kermes/model.hpp>
#include <type_traits>

// Where each member of a Model lies in its group (docs/model-format.md), said once for reading and writing.
// A table is a set of columns of one length; its `rows` are pointers into the model. An Archive has:
//   attribute(name, value)
//   column(path, rows, member)
//   rows(path, items)                          a table as long as the column at `path`
//   children(count_path, path, rows, member)   the table of all the items in a member of each row
//   has(path, needed)                          whether an optional part is there: when writing, if it is needed
//   entries(table, map)                        a table of names and values
//   described(features)                        the table of features, which may leave out blank ones
namespace kermes::detail {

constexpr auto itself = [](auto& item) -> auto& { return item; };

template <class Archive, class Items>
void lay_out_list(Archive& archive, std::string const& path, Items& items) {
  archive.column(path, archive.rows(path, items), itself);
}

template <class Archive, class Rows, class Member>
void lay_out_lists(Archive& archive, std::string const& count_path, std::string const& path, Rows const& rows,
                   Member member) {
  archive.column(path, archive.children(count_path, path, rows, member), itself);
}

template <class Rows, class Test>
bool any_row(Rows const& rows, Test test) {
  return std::any_of(rows.begin(), rows.end(), [&](auto* row) { return test(*row); });
}

template <class Archive, class Rows>
void lay_out_fields(Archive& archive, std::string const& table, Rows const& rows) {
  archive.column(table + "/name", rows, &Field::name);
  archive.column(table + "/unit", rows, &Field::unit);
  archive.column(table + "/note", rows, &Field::note);
  std::vector<decltype(&rows[0]->scaling)> scalings;
  scalings.reserve(rows.size());
  for (auto* field : rows) scalings.push_back(&field->scaling);
  archive.column(table + "/transform", scalings, &Scaling::transform);
  archive.column(table + "/offset", scalings, &Scaling::offset);
  archive.column(table + "/scale", scalings, &Scaling::scale);
}

template <class Archive, class Features>
void lay_out_features(Archive& archive, Features& features) {
  auto const rows = archive.described(features);
  lay_out_fields(archive, "features", rows);
  archive.column("features/categorical", rows, &Feature::categorical);
  archive.column("features/zero_is_missing", rows, &Feature::zero_is_missing);
  lay_out_lists(archive, "features/category_count", "categories", rows, &Feature::categories);
  if (archive.has("features/is_double", any_row(rows, [](Feature const& feature) { return feature.is_double; })))
    archive.column("features/is_double", rows, &Feature::is_double);
}

template <class Archive, class Trees>
void lay_out_trees(Archive& archive, Trees& all_trees) {
  auto const trees = archive.rows("trees/node_count", all_trees);
  archive.column("trees/output", trees, &Tree::output);
  archive.column("trees/width", trees, &Tree::width);
  lay_out_lists(archive, "trees/leaf_value_count", "leaf_values", trees, &Tree::leaf_values);
  if (archive.has("leaf_ids", any_row(trees, [](Tree const& tree) { return !tree.leaf_ids.empty(); })))
    lay_out_lists(archive, "trees/leaf_id_count", "leaf_ids", trees, &Tree::leaf_ids);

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

template <class Archive, class AnySmooth>
void lay_out_smooth(Archive& archive, AnySmooth& smooth) {
  auto const inputs = archive.rows("smooth/input_feature", smooth.inputs);
  archive.column("smooth/input_feature", inputs, &SmoothInput::feature);
  archive.column("smooth/input_min", inputs, &SmoothInput::min);
  archive.column("smooth/input_max", inputs, &SmoothInput::max);
  lay_out_lists(archive, "smooth/input_rank_count", "smooth/category_ranks", inputs, &SmoothInput::category_ranks);
  lay_out_list(archive, "smooth/label_mins", smooth.label_mins);
  lay_out_list(archive, "smooth/label_maxes", smooth.label_maxes);

  auto const trees = archive.rows("smooth/tree_node_count", smooth.trees);
  lay_out_lists(archive, "smooth/tree_error_count", "smooth/rms_errors", trees, &SmoothTree::rms_errors);
  lay_out_lists(archive, "smooth/tree_max_error_count", "smooth/max_errors", trees, &SmoothTree::max_errors);
  auto const terms = archive.children("smooth/tree_term_count", "smooth/term_parent", trees, &SmoothTree::terms);
  archive.column("smooth/term_parent", terms, &SmoothTerm::parent);
  archive.column("smooth/term_input", terms, &SmoothTerm::input);
  auto const nodes = archive.children("smooth/tree_node_count", "smooth/node_input", trees, &SmoothTree::nodes);
  archive.column("smooth/node_input", nodes, &SmoothNode::input);
  archive.column("smooth/node_left", nodes, &SmoothNode::left);
  archive.column("smooth/node_threshold", nodes, &SmoothNode::threshold);
  archive.column("smooth/node_half_width", nodes, &SmoothNode::half_width);

  auto const leaves = archive.children("smooth/tree_leaf_count", "smooth/leaf_rows", trees, &SmoothTree::leaves);
  archive.column("smooth/leaf_rows", leaves, &SmoothLeaf::rows);
  archive.column("smooth/leaf_inflation", leaves, &SmoothLeaf::inflation);
  lay_out_lists(archive, "smooth/leaf_center_count", "smooth/centers", leaves, &SmoothLeaf::centers);
  lay_out_lists(archive, "smooth/leaf_radius_count", "smooth/radii", leaves, &SmoothLeaf::radii);
  lay_out_lists(archive, "smooth/leaf_coefficient_count", "smooth/coefficients", leaves, &SmoothLeaf::coefficients);
  lay_out_lists(archive, "smooth/leaf_error_count", "smooth/errors", leaves, &SmoothLeaf::errors);
  auto const guards =
      archive.children("smooth/leaf_guard_count", "smooth/guard_term_count", leaves, &SmoothLeaf::guards);
  lay_out_lists(archive, "smooth/guard_term_count", "smooth/guards", guards, itself);
}

template <class Archive, class AnyValidity>
void lay_out_validity(Archive& archive, AnyValidity& validity) {
  lay_out_list(archive, "validity/ranges", validity.ranges);
  lay_out_list(archive, "validity/grids", validity.grids);
  lay_out_list(archive, "validity/rarities", validity.rarities);
  archive.column("validity/threshold", std::vector{&validity}, &Validity::threshold);
}

template <class Archive, class AnyState>
void lay_out_surrogate(Archive& archive, AnyState& state) {
  auto const tolerances = archive.rows("surrogate/absolute_tolerance", state.tolerances);
  archive.column("surrogate/absolute_tolerance", tolerances, &Tolerance::absolute);
  archive.column("surrogate/relative_tolerance", tolerances, &Tolerance::relative);
  archive.column("surrogate/output_min", tolerances, &Tolerance::min);
  archive.column("surrogate/output_max", tolerances, &Tolerance::max);
  archive.column("surrogate/max_bytes", std::vector{&state}, &SurrogateState::max_bytes);
  archive.column("surrogate/audit_share", std::vector{&state}, &SurrogateState::audit_share);
  archive.column("surrogate/leaf_degree", std::vector{&state}, &SurrogateState::leaf_degree);
  archive.column("surrogate/seed", std::vector{&state}, &SurrogateState::seed);
  std::vector const counts{&state.counts};
  archive.column("surrogate/hits", counts, &SurrogateCounts::hits);
  archive.column("surrogate/fallbacks", counts, &SurrogateCounts::fallbacks);
  archive.column("surrogate/audits", counts, &SurrogateCounts::audits);
  archive.column("surrogate/failed_audits", counts, &SurrogateCounts::failed_audits);
  archive.column("surrogate/worst_audit", counts, &SurrogateCounts::worst_audit);
  archive.column("surrogate/is_full", counts, &SurrogateCounts::is_full);
  auto const leaves = archive.rows("surrogate/leaf_offers", state.leaves);
  archive.column("surrogate/leaf_offers", leaves, &LeafRecord::offers);
  archive.column("surrogate/leaf_has_failed", leaves, &LeafRecord::has_failed);
  lay_out_list(archive, "surrogate/rows", state.rows);
  lay_out_list(archive, "surrogate/offers", state.offers);
  lay_out_list(archive, "surrogate/offer_ids", state.offer_ids);
}

template <class Archive, class AnyModel>
void lay_out(Archive& archive, AnyModel& model) {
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
  lay_out_fields(archive, "outputs", archive.rows("outputs/scale", model.outputs));
  if (archive.has("smooth", model.is_smooth())) lay_out_smooth(archive, model.smooth);
  if (!model.is_smooth()) lay_out_trees(archive, model.trees);
  archive.entries("parameters", model.parameters);

  if (archive.has("validity", !model.validity.ranges.empty())) lay_out_validity(archive, model.validity);
  if (archive.has("surrogate", model.is_checkpoint())) lay_out_surrogate(archive, model.surrogate);
  if (archive.has("missing_values", !model.missing_values.empty()))
    lay_out_list(archive, "missing_values", model.missing_values);
  if (archive.has("data_options", !model.data_options.empty())) archive.entries("data_options", model.data_options);
  if (archive.has("averages_rounds", model.averages_rounds))
    archive.column("averages_rounds", std::vector{&model}, &Model::averages_rounds);
  if (archive.has("best_score", model.best_score.has_value()))
    archive.column("best_score", std::vector{&model}, &Model::best_score);
}

}  // namespace kermes::detail
