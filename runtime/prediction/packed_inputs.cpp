#include "prediction/packed_inputs.hpp"

#include <algorithm>
#include <kermes/detail/inference/input_key.hpp>
#include <set>

#include "model/float32.hpp"
#include "prediction/missing_markers.hpp"

namespace kermes::detail {
namespace {

struct Use {
  std::set<double> thresholds;
  bool in_linear_leaf = false;
};

/// Whether each threshold has a float32 of its own at or above it, so that float32 rows can be compared with those.
bool stay_apart_as_floats(std::vector<double> const& thresholds) {
  auto const merge = [](double a, double b) { return float32_at_or_above(a) == float32_at_or_above(b); };
  return std::adjacent_find(thresholds.begin(), thresholds.end(), merge) == thresholds.end();
}

/// Moves the `count` columns that rows meet most often to the front. Both parts stay in order.
void put_hot_first(std::vector<int>& columns, std::size_t count, std::vector<Tree const*> const& trees) {
  std::vector<std::pair<double, int>> visits(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) visits[i].second = columns[i];
  for (Tree const* tree : trees)
    for (Node const& node : tree->nodes) {
      if (node.is_leaf()) continue;
      double const all = tree->nodes[0].cover;
      visits[std::lower_bound(columns.begin(), columns.end(), node.feature) - columns.begin()].first -=
          is_finite(all) && is_finite(node.cover) && node.cover >= 0 && node.cover < all ? node.cover / all : 1;
    }
  std::sort(visits.begin(), visits.end());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = visits[i].second;
  std::sort(columns.begin(), columns.begin() + std::ptrdiff_t(count));
  std::sort(columns.begin() + std::ptrdiff_t(count), columns.end());
}

}  // namespace

PackedInputs::PackedInputs(Model const& model, std::vector<Tree const*> const& trees) {
  std::vector<bool> used(model.features.size()), is_double(used.size());
  for (auto const& [index, feature] : model.features.stored()) is_double[index] = feature.is_double;
  std::vector<int> columns;
  std::map<int, Use> doubles;
  auto const note = [&](int feature) {
    if (!used[feature]) columns.push_back(feature);
    used[feature] = true;
    return bool(is_double[feature]);
  };
  for (Tree const* tree : trees) {
    for (Node const& node : tree->nodes)
      if (!node.is_leaf() && note(node.feature)) doubles[node.feature].thresholds.insert(node.threshold);
    for (LinearLeaf const& leaf : tree->linear_leaves)
      for (int const feature : leaf.features)
        if (note(feature)) doubles[feature].in_linear_leaf = true;
  }
  std::sort(columns.begin(), columns.end());

  std::size_t used_features = columns.size();
  for (auto const& [column, use] : doubles) used_features += use.in_linear_leaf ? 2 : 0;
  hot_ = int(used_features);
  // Inputs that come in threes are never plain, and then no row keeps the hot ones.
  if (used_features > max_hot_inputs && used_features == columns.size())
    put_hot_first(columns, hot_ = max_hot_inputs, trees);
  tables_.assign(used_features + 1, used_features + 1);
  for (int const column : columns) {
    if (!is_double[column]) {
      bool const truncates = model.lightgbm_inputs && model.features[column].categorical;
      add(model, column, truncates ? Coding::truncated : Coding::rounded, {});
      continue;
    }
    Use const& use = doubles[column];
    add(model, column, Coding::searched, {use.thresholds.begin(), use.thresholds.end()});
    if (!use.in_linear_leaf) continue;
    add(model, column, Coding::high_word, {});
    add(model, column, Coding::low_word, {});
  }
}

void PackedInputs::add(Model const& model, int column, Coding coding, std::vector<double> const& thresholds) {
  Feature const& feature = model.features[column];
  std::vector<std::uint64_t> const markers = marker_words(model.missing_values, {{0, feature.categories.size()}});
  bool const has_rules = !markers.empty() || feature.zero_is_missing || !feature.scaling.is_identity();
  bool const as_floats = coding == Coding::searched && stay_apart_as_floats(thresholds);
  Plain const plain = has_rules                   ? Plain::never
                      : coding == Coding::rounded ? Plain::always
                      : as_floats                 ? Plain::for_floats
                                                  : Plain::never;
  inputs_.push_back({column, plain, coding, feature.zero_is_missing, feature.scaling});

  tables_.push_back(markers.size());
  tables_.insert(tables_.end(), markers.begin(), markers.end());
  if (coding == Coding::searched) tables_.insert(tables_.end(), {0, key_of(-infinity())});
  for (std::uint32_t rank = 0; rank < thresholds.size(); ++rank)
    tables_.insert(tables_.end(), {wide_key_of(thresholds[rank]),
                                   as_floats ? key_of(float32_at_or_above(thresholds[rank])) : key_of(0.0F) + rank});
  tables_[inputs_.size()] = tables_.size();
}

Plain PackedInputs::plain() const {
  Plain all = Plain::always;
  for (Input const& input : inputs_) all = std::min(all, input.plain);
  return all;
}

int PackedInputs::used_feature_of(int feature) const {
  auto const before = [&](Input const& input) { return input.column < feature; };
  auto const cold = inputs_.begin() + hot_, found = std::partition_point(inputs_.begin(), cold, before);
  bool const is_hot = found < cold && found->column == feature;
  return int((is_hot ? found : std::partition_point(cold, inputs_.end(), before)) - inputs_.begin());
}

int PackedInputs::term_feature_of(int feature) const {
  int const used_feature = used_feature_of(feature);
  return inputs_[used_feature].coding == Coding::searched ? ~(used_feature + 1) : used_feature;
}

std::uint32_t PackedInputs::key_of_split(Node const& node) const {
  int const used_feature = used_feature_of(node.feature);
  if (inputs_[used_feature].coding != Coding::searched) return key_of(narrow(node.threshold));
  std::size_t const first = tables_[used_feature] + 1 + tables_[tables_[used_feature]];
  return key_among(&tables_[first], (tables_[used_feature + 1] - first) / 2, node.threshold);
}

}  // namespace kermes::detail
