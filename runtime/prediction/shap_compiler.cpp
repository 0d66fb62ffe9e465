#include "prediction/shap_compiler.hpp"

#include <algorithm>
#include <kermes/detail/numerics/float_bits.hpp>
#include <kermes/limits.hpp>
#include <utility>

namespace kermes::detail {
namespace {

static_assert(limits::nodes_per_tree <= 1 << ShapPass::max_forks, "every node must have a leaf within one pass");

/// Point `index` of the rule with `count` points: a root of the Legendre polynomial, by Newton's method.
QuadraturePoint gauss_point(int index, int count) {
  double const angle = 3.141592653589793 * (index + 0.75) / (count + 0.5);
  double x = 1;  // its cosine, by a series: the platform's might differ in the last bit
  for (int n = 32; n > 0; n -= 2) x = 1 - x * angle * angle / (n * (n - 1));
  double slope = 1;
  for (int step = 0; step < 8; ++step) {
    double value = 1;
    double lower = 0;
    for (int n = 1; n <= count; ++n) lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
    slope = count * (x * value - lower) / (x * x - 1);
    x -= value / slope;
  }
  return {(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

}  // namespace

ShapCompiler::ShapCompiler(ShapForest const& forest, std::vector<Input> const& inputs, int features, int margins,
                           bool interactions)
    : forest_(forest), inputs_(inputs), features_(features), interactions_(interactions), means_(margins) {
  if (forest.obstacle) fail(forest.obstacle);
  constexpr int max_paired_features = 32767;
  if (interactions && features > max_paired_features)
    fail("interaction values are limited to ", max_paired_features, " features, but the model has ", features);
  std::vector<ShapForest::Tree> trees = forest.trees;
  std::stable_sort(trees.begin(), trees.end(), [](auto const& a, auto const& b) { return a.output < b.output; });
  for (ShapForest::Tree const& tree : trees) add_tree(tree);
}

void ShapCompiler::add_tree(ShapForest::Tree const& tree) {
  nodes_ = &forest_.nodes[tree.first_node];
  int const points = divide_up(add_branches(tree), 2 * points_at_once) * points_at_once;
  for (std::vector<int> tops(tree.nodes > 1 ? 1 : 0, 0); !tops.empty();) {
    int const top = tops.back(), first_strip = int(strips_.size());
    tops.pop_back();
    add_pass(top, tops);
    passes_.push_back({first_strip, int(strips_.size()), tree.output, tree.width, rule_with(points), points});
  }
}

/// Branch n of a tree leads to its node n. Returns the most features on one path.
int ShapCompiler::add_branches(ShapForest::Tree const& tree) {
  auto const count = int(tree.nodes);
  places_.assign(count, {});
  first_branch_ = int(branches_.size());
  branches_.resize(branches_.size() + count, {{}, {0, missing_key, 0, 0, 1}, 1, 1, -1});
  ShapBranch* const branches = &branches_[first_branch_];
  int max_features = 0;
  for (int n = 0; n < count; ++n) {
    ShapForest::Node const& node = nodes_[n];
    max_features = std::max(max_features, places_[n].features);
    if (node.probe < 0) {
      branches[n].first_value = node.left;
      for (int k = 0; k < tree.width; ++k)
        means_[tree.output + k] += places_[n].share * forest_.leaf_values[node.left + k];
      continue;
    }
    int earlier = n;
    while (earlier > 0 && input_of(earlier) != node.probe / 2) earlier = places_[earlier].parent;
    ShapBranch const above = branches[earlier];
    double const cover = nodes_[node.left].cover + nodes_[node.left + 1].cover;
    for (int const child : {node.left, node.left + 1}) {
      double const share = cover > 0 ? nodes_[child].cover / cover : 0.5;
      branches[child] = {above.after, narrowed(above.after, node, child > node.left), share,
                         above.earlier_share * above.share, -1};
      places_[child] = {n, 0, places_[n].features + int(earlier == 0), places_[n].share * share};
    }
  }
  for (int n = count - 1; n >= 0; --n)
    if (int const left = nodes_[n].left; nodes_[n].probe >= 0)
      places_[n].to_leaf = 1 + std::min(places_[left].to_leaf, places_[left + 1].to_leaf);
  return max_features;
}

PathTest ShapCompiler::narrowed(PathTest test, ShapForest::Node const& split, bool right) {
  if (bool(split.probe % 2) == right) test.takes_missing = 0;
  if (split.category_set < 0) {
    std::uint32_t const end = right ? test.low_key + test.keys : std::min(test.low_key + test.keys, split.key);
    if (right) test.low_key = std::max(test.low_key, split.key);
    test.keys = end > test.low_key ? end - test.low_key : 0;
    return test;
  }
  // A set lists the codes that pass or, as long as unknown ones do, those that fail.
  std::vector<std::uint32_t> const& set = forest_.category_sets[split.category_set];
  std::size_t const old = test.category_set, old_words = category_sets_[old], words = std::max(old_words, set.size());
  bool const wanted_member = test.wants_member != 0;
  test.category_set = int(category_sets_.size());
  test.wants_member = std::int16_t(wanted_member || right);
  category_sets_.push_back(std::uint32_t(words));
  for (std::size_t word = 0; word < words; ++word) {
    std::uint32_t const before = word < old_words ? category_sets_[old + 1 + word] : 0,
                        now = word < set.size() ? set[word] : 0;
    std::uint32_t const passing = (wanted_member ? before : ~before) & (right ? now : ~now);
    category_sets_.push_back(test.wants_member ? passing : ~passing);
  }
  category_sets_.push_back(0);
  return test;
}

/// The way down to `top` has no fork, so it needs no stack.
void ShapCompiler::add_pass(int top, std::vector<int>& later_tops) {
  starts_strip_ = true;
  std::vector<int> way;
  for (int node = top; node > 0; node = places_[node].parent) way.push_back(node);
  std::vector<Path> paths(1);
  for (auto node = way.rbegin(); node != way.rend(); ++node) {
    add_step(*node, ShapStep::descends, *node);
    paths.push_back(extended(paths.back(), *node));
  }
  add_fork(top, 0, paths.back(), later_tops);
  for (int const node : way) {
    paths.pop_back();
    settle(node, 0, paths.back());
  }
}

void ShapCompiler::add_fork(int node, int forks, Path const& path, std::vector<int>& later_tops) {
  int const left = nodes_[node].left;
  auto const fits = [&](int child) { return forks + 1 + places_[child].to_leaf <= ShapPass::max_forks; };
  bool const both = fits(left) && fits(left + 1);
  for (int const child : {left, left + 1}) {
    if (!fits(child)) {
      later_tops.push_back(child);
      continue;
    }
    unsigned const down = ShapStep::descends | (!both ? 0 : child == left ? ShapStep::pushes : ShapStep::swaps);
    unsigned const up = both && child > left ? ShapStep::pops : 0;
    bool const is_leaf = nodes_[child].probe < 0;
    if (!is_leaf) {
      add_step(child, down, child);
      add_fork(child, forks + 1, extended(path, child), later_tops);
    }
    settle(child, is_leaf ? down | up : up, path);
  }
}

void ShapCompiler::settle(int node, unsigned actions, Path const& above) {
  add_step(node, actions | ShapStep::settles, node);
  for (int const other : above)
    if (input_of(other) != input_of(node)) add_step(other, ShapStep::pairs, node);
}

ShapCompiler::Path ShapCompiler::extended(Path path, int node) const {
  if (!interactions_) return path;
  auto const same =
      std::find_if(path.begin(), path.end(), [&](int other) { return input_of(other) == input_of(node); });
  (same == path.end() ? path.emplace_back() : *same) = node;
  return path;
}

void ShapCompiler::add_step(int node, unsigned actions, int other_node) {
  int const input = input_of(node), feature = inputs_[input].column, other = inputs_[input_of(other_node)].column;
  int const column = interactions_ ? std::min(feature, other) * (features_ + 1) + std::max(feature, other) : feature;
  if (windows_.empty() || (key_places_.size() == ShapWindow::max_keys && !key_places_.count(input)) ||
      (sum_places_.size() == ShapWindow::max_sums && !sum_places_.count(column))) {
    // If all inputs fit in one window, the list grows on, and rows keep the keys that they have.
    bool const keeps_keys = inputs_.size() <= ShapWindow::max_keys;
    if (!keeps_keys) key_places_.clear();
    windows_.push_back(
        {keeps_keys ? 0 : int(window_inputs_.size()), int(key_places_.size()), int(window_columns_.size()), 0});
    sum_places_.clear();
    starts_strip_ = true;
  }
  auto const place = [](auto& places, int what, std::int32_t& count, std::vector<std::int32_t>& list) {
    auto const [found, is_new] = places.try_emplace(what, std::uint8_t(count));
    if (is_new) list.push_back(what);
    count += is_new;
    return found->second;
  };
  if (steps_.size() == INT32_MAX) fail("the model is too large for these SHAP values; explain fewer rounds at a time");
  if (std::exchange(starts_strip_, false) || strips_.back().steps == ShapStrip::max_steps)
    strips_.push_back({int(steps_.size()), 0, int(windows_.size()) - 1});
  ++strips_.back().steps;
  ShapWindow& window = windows_.back();
  steps_.push_back({first_branch_ + node, std::uint16_t(actions),
                    place(key_places_, input, window.inputs, window_inputs_),
                    place(sum_places_, column, window.columns, window_columns_)});
}

int ShapCompiler::rule_with(int points) {
  auto const [rule, is_new] = rule_begin_.emplace(points, int(points_.size()));
  for (int index = 0; is_new && index < points; ++index) points_.push_back(gauss_point(index, points));
  return rule->second;
}

}  // namespace kermes::detail
