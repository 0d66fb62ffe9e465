#include <algorithm>
#include <kermes/forest.hpp>

#include "backend/region.hpp"
#include "model/averaging.hpp"
#include "prediction/forest_storage.hpp"
#include "prediction/smooth_packer.hpp"

namespace kermes {
namespace detail {

template <class Exec>
ForestStorage<Exec>::ForestStorage(Exec const& exec, Model const& model, TreeList const& source,
                                   std::optional<Rounds> rounds)
    : tree_count(int(source.size())), absent_is_zero(model.lightgbm_inputs), order(model) {
  Region const region("kermes::pack_forest");
  PackedForest const packed(model, source);
  trees = packed.placed([&](auto const& values) { return keep(exec, values); });
  packed_tree = keep(exec, packed.packed_tree());
  node_of_leaf = keep(exec, packed.node_of_leaf());
  inputs = packed.inputs().list();
  if (rounds) shap = {source, packed.inputs()};
  SmoothPacker const packer(model, rounds ? rounds->begin : 0, rounds ? rounds->end : 0);
  smooth = packer.placed([&](auto const& values) { return keep(exec, values); });
  smooth_inputs = packer.inputs();
  features = bindings_of(model);
  wait_for(exec);
}

}  // namespace detail

template <class Exec>
Forest<Exec>::Forest(Exec const& exec, Model const& model, Rounds rounds) {
  validate(model);
  int const end = rounds.end == -1 ? model.rounds() : rounds.end;
  if (rounds.begin < 0 || rounds.begin > end || end > model.rounds())
    detail::fail("rounds ", rounds.begin, " to ", rounds.end, " are not within the model's ", model.rounds());
  auto const trees_before = [&](int round) { return round ? model.round_ends[round - 1] : 0; };
  std::optional<Model> reweighed;
  if (model.averages_rounds) detail::average_over(reweighed.emplace(model), end - rounds.begin);
  // A static Forest may outlive Kokkos, which then can no longer free its memory.
  Model const& source = reweighed ? *reweighed : model;
  storage_.reset(new detail::ForestStorage<Exec>(
                     exec, source, detail::trees_of(source, trees_before(rounds.begin), trees_before(end)),
                     Rounds{rounds.begin, end}),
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
    case Kind::value:
    case Kind::error: return predictor().values();
    case Kind::jacobian: return std::int64_t(predictor().values()) * features();
    case Kind::margin: return margins;
    case Kind::leaf: return storage().tree_count;
    case Kind::shap: return margins * (features() + 1);
    case Kind::interactions: return margins * (features() + 1) * (features() + 1);
  }
  detail::fail("there is no kind of prediction with the number ", int(kind));
}

template <class Exec>
Predictor Forest<Exec>::predictor() const {
  return detail::Access::make<Predictor>(storage().trees, storage().smooth);
}

template <class Exec>
Predictor Forest<Exec>::predictor(Exec const& exec, std::vector<Binding> const& fields) const {
  auto const& stored = storage();
  std::vector<int> const positions = detail::positions_in(fields, stored.features);
  if (!std::is_sorted(positions.begin(), positions.end()))
    stored.order.claim(detail::RowOrderGuard::reordered_predictor);
  std::lock_guard const lock(stored.changing);
  auto const reordered = [&](auto inputs) {
    for (auto& input : inputs) input.column = positions[input.column];
    auto const* const kept = stored.keep(exec, inputs);
    detail::wait_for(exec);
    return kept;
  };
  if (stored.inputs_by_order.count(positions) == 0)
    stored.inputs_by_order[positions] = {reordered(stored.inputs), reordered(stored.smooth_inputs)};
  detail::PackedTrees trees = stored.trees;
  detail::PackedSmooth smooth = stored.smooth;
  std::tie(trees.inputs, smooth.inputs) = stored.inputs_by_order[positions];
  return detail::Access::make<Predictor>(trees, smooth);
}

#define KERMES_INSTANTIATE(Exec)               \
  template struct detail::ForestStorage<Exec>; \
  template class Forest<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
