#include <cmath>
#include <kermes/limits.hpp>
#include <limits>

#include "imported_tree.hpp"
#include "lightgbm/section.hpp"

namespace kermes::detail {
namespace {

constexpr int categorical_bit = 1, default_left_bit = 2, missing_is_zero = 1, missing_is_nan = 2;
constexpr float infinity = std::numeric_limits<float>::infinity(), largest = std::numeric_limits<float>::max();

/// The float t for which x < t just where LightGBM finds x <= limit. It first flushes tiny values to zero.
float threshold_above(double limit) {
  constexpr float tiny = 1e-35F;
  if (limit >= largest) return infinity;
  if (limit < -largest) return -largest;
  if (limit >= -tiny && limit < 0) return -tiny;
  if (limit >= 0 && limit < tiny) limit = tiny;
  auto const rounded = float(limit);
  return rounded > limit ? rounded : std::nextafter(rounded, infinity);
}

void make_numeric(ForeignNode& split, double limit, int decision, MissingKinds& missing) {
  if (std::isnan(limit)) fail("a threshold is NaN");
  int const kind = decision >> 2 & 3;
  missing.zero |= kind == missing_is_zero;
  missing.nan |= kind == missing_is_nan;
  // With no kind of missing value, NaN counts as zero.
  split.node.missing_goes_left = kind == 0 ? limit >= 0 : (decision & default_left_bit) != 0;
  split.node.threshold = threshold_above(limit);
  if (limit != infinity) return;
  // No threshold sends infinity left, but this one sends everything right.
  split.node.threshold = -infinity;
  split.node.missing_goes_left = !split.node.missing_goes_left;
  std::swap(split.left, split.right);
}

/// LightGBM sends its set left and everything else, NaN too, right.
void make_categorical(ForeignNode& split, double set, std::size_t sets) {
  if (!std::isgreaterequal(set, 0.0) || set >= double(sets)) fail("a split uses category set ", set, " of ", sets);
  split.node.category_set = std::int32_t(set);
  split.node.missing_goes_left = true;
  std::swap(split.left, split.right);
}

std::vector<std::vector<std::uint32_t>> read_category_sets(LightgbmSection const& source) {
  std::vector<std::vector<std::uint32_t>> sets;
  int const count = source.integer("num_cat", 0, limits::nodes_per_tree);
  if (count == 0) return sets;
  auto const bounds = source.numbers<std::uint32_t>("cat_boundaries", count + 1);
  if (!std::is_sorted(bounds.begin(), bounds.end())) fail("cat_boundaries does not ascend");
  auto const words = source.numbers<std::uint32_t>("cat_threshold", bounds.back());
  for (int i = 0; i < count; ++i) sets.emplace_back(words.begin() + bounds[i], words.begin() + bounds[i + 1]);
  return sets;
}

/// A tree of one leaf may leave its statistics empty.
std::vector<double> statistics(LightgbmSection const& source, std::string_view key, std::size_t count) {
  return source.has(key) && !source[key].empty() ? source.numbers<double>(key, count) : std::vector<double>(count);
}

/// The splits, then the leaves.
std::vector<ForeignNode> read_nodes(LightgbmSection const& source, int leaves, std::size_t sets,
                                    std::vector<Feature>& features, std::vector<MissingKinds>& missing) {
  int const splits = leaves - 1;
  auto const split_features = source.numbers<std::int32_t>("split_feature", splits);
  auto const thresholds = source.numbers<double>("threshold", splits);
  auto const decisions = source.numbers<int>("decision_type", splits);
  auto const lefts = source.numbers<std::int32_t>("left_child", splits);
  auto const rights = source.numbers<std::int32_t>("right_child", splits);
  auto const gains = statistics(source, "split_gain", splits);
  auto const split_covers = statistics(source, "internal_weight", splits);
  auto const leaf_covers = statistics(source, "leaf_weight", leaves);
  auto const node_of = [&](std::int64_t child) { return child < 0 ? splits - child - 1 : child < splits ? child : -1; };

  std::vector<ForeignNode> linked(splits + leaves);
  for (int i = 0; i < splits; ++i) {
    ForeignNode& split = linked[i];
    std::int32_t const feature = split.node.feature = split_features[i];
    if (std::size_t(feature) >= features.size()) fail("a node splits feature ", feature, " of ", features.size());
    split.left = node_of(lefts[i]);
    split.right = node_of(rights[i]);
    split.node.gain = gains[i];
    split.node.cover = split_covers[i];
    if (decisions[i] & categorical_bit) {
      features[feature].categorical = true;
      make_categorical(split, thresholds[i], sets);
    } else {
      make_numeric(split, thresholds[i], decisions[i], missing[feature]);
    }
  }
  for (int leaf = 0; leaf < leaves; ++leaf) {
    linked[splits + leaf].node.left = leaf;
    linked[splits + leaf].node.cover = leaf_covers[leaf];
  }
  return linked;
}

std::vector<LinearLeaf> read_linear_leaves(LightgbmSection const& source, std::size_t leaves, double scale) {
  auto const constants = source.numbers<double>("leaf_const", leaves);
  auto const counts = source.numbers<std::uint32_t>("num_features", leaves);
  std::size_t total = 0;
  for (std::uint32_t const count : counts) total += count;
  auto const features = source.numbers<std::int32_t>("leaf_features", total);
  auto const slopes = source.numbers<double>("leaf_coeff", total);

  std::vector<LinearLeaf> linear(leaves);
  for (std::size_t leaf = 0, next = 0; leaf < leaves; ++leaf) {
    linear[leaf].coefficients.push_back(scale * constants[leaf]);
    for (std::size_t const end = next + counts[leaf]; next < end; ++next) {
      linear[leaf].features.push_back(features[next]);
      linear[leaf].coefficients.push_back(scale * slopes[next]);
    }
  }
  return linear;
}

}  // namespace

Tree read_lightgbm_tree(LightgbmSection const& source, double scale, std::vector<Feature>& features,
                        std::vector<MissingKinds>& missing) {
  int const leaves = source.integer("num_leaves", 1, limits::nodes_per_tree / 2);
  Tree tree;
  for (double const value : source.numbers<double>("leaf_value", leaves))
    tree.leaf_values.push_back(leaf_value(scale * value));
  tree.category_sets = read_category_sets(source);
  tree.nodes = arrange(read_nodes(source, leaves, tree.category_sets.size(), features, missing));
  if (source.has("is_linear") && source.integer("is_linear", 0, 1) == 1)
    tree.linear_leaves = read_linear_leaves(source, leaves, scale);
  return tree;
}

}  // namespace kermes::detail
