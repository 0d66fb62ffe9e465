#include <algorithm>
#include <kermes/forest.hpp>

#include "forest_storage.hpp"
#include "shap_forest.hpp"

namespace kermes {
namespace detail {

template <class Exec>
ForestStorage<Exec>::ForestStorage(Exec const& exec, Model const& model, int first_tree, int end_tree)
    : tree_count(end_tree - first_tree), absent_is_zero(model.lightgbm_inputs) {
  PackedForest const packed(model, first_tree, end_tree);
  trees = packed.placed([&](auto const& values) { return keep(exec, values); });
  packed_tree = keep(exec, packed.packed_tree());
  node_of_leaf = keep(exec, packed.node_of_leaf());
  inputs = packed.inputs();
  ShapForest const explainable(model, first_tree, end_tree, inputs);
  shap = explainable.placed([&](auto const& values) { return keep(exec, values); });
  for (Feature const& feature : model.features)
    if (!feature.name.empty()) features.push_back({feature.name, feature.unit});
  wait_for(exec);
}

namespace {

/// Where each of the model's features stands among the caller's fields.
std::vector<int> positions_in(std::vector<Binding> const& fields, std::vector<Binding> const& features) {
  if (features.empty()) fail("fields cannot be bound by name: the model's features have no names");
  std::string names;
  for (Binding const& feature : features) names += (names.empty() ? "" : ", ") + feature.name;
  if (fields.size() != features.size())
    fail(fields.size(), " fields were given, but the model has ", features.size(), " features: ", names);
  std::vector<int> positions(features.size(), -1);
  for (std::size_t at = 0; at < fields.size(); ++at) {
    Binding const& field = fields[at];
    auto const feature = std::find_if(features.begin(), features.end(), [&](auto& f) { return f.name == field.name; });
    if (feature == features.end()) fail("the model has no feature '", field.name, "'; it has ", names);
    if (!field.unit.empty() && !feature->unit.empty() && field.unit != feature->unit)
      fail("field '", field.name, "' is in ", field.unit, ", but the model takes it in ", feature->unit);
    int& position = positions[feature - features.begin()];
    if (position >= 0) fail("field '", field.name, "' is given twice; the model takes ", names);
    position = int(at);
  }
  return positions;
}

}  // namespace
}  // namespace detail

template <class Exec>
Forest<Exec>::Forest(Exec const& exec, Model const& model, Rounds rounds) {
  validate(model);
  int const end = rounds.end == -1 ? model.rounds() : rounds.end;
  if (rounds.begin < 0 || rounds.begin > end || end > model.rounds())
    detail::fail("rounds ", rounds.begin, " to ", rounds.end, " are not within the model's ", model.rounds());
  auto const trees_before = [&](int round) { return round ? model.round_ends[round - 1] : 0; };
  // A static Forest may outlive Kokkos, which then can no longer free its memory.
  storage_.reset(new detail::ForestStorage<Exec>(exec, model, trees_before(rounds.begin), trees_before(end)),
                 [](auto const* storage) {
                   if (Kokkos::is_initialized()) delete storage;
                 });
}

template <class Exec>
detail::ForestStorage<Exec> const& Forest<Exec>::storage() const {
  if (!storage_) detail::fail("the forest is empty; construct it from a model");
  return *storage_;
}

template <class Exec>
int Forest<Exec>::features() const {
  return storage().trees.features;
}

template <class Exec>
std::int64_t Forest<Exec>::columns(Kind kind) const {
  std::int64_t const margins = storage().trees.margins;
  switch (kind) {
    case Kind::value: return predictor().values();
    case Kind::margin: return margins;
    case Kind::leaf: return storage().tree_count;
    case Kind::shap: return margins * (features() + 1);
  }
  detail::fail("there is no kind of prediction with the number ", int(kind));
}

template <class Exec>
Predictor Forest<Exec>::predictor() const {
  return Predictor(storage().trees);
}

template <class Exec>
Predictor Forest<Exec>::predictor(Exec const& exec, std::vector<Binding> const& fields) const {
  auto const& stored = storage();
  std::vector<int> const positions = detail::positions_in(fields, stored.features);
  std::lock_guard const lock(stored.binding);
  detail::Input const*& bound = stored.inputs_by_order[positions];
  if (!bound) {
    std::vector<detail::Input> inputs = stored.inputs;
    for (detail::Input& input : inputs) input.column = positions[input.column];
    bound = stored.keep(exec, inputs);
    detail::wait_for(exec);
  }
  detail::PackedTrees trees = stored.trees;
  trees.inputs = bound;
  return Predictor(trees);
}

#define KERMES_INSTANTIATE(Exec)               \
  template struct detail::ForestStorage<Exec>; \
  template class Forest<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
