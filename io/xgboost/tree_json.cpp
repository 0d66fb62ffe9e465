#include "xgboost/tree_json.hpp"

#include <kermes/limits.hpp>

#include "formats/imported_tree.hpp"
#include "formats/number_lists.hpp"
#include "model/float32.hpp"

namespace kermes::detail {
namespace {

Json const& array_of(Json const& tree, char const* name, std::size_t count) {
  Json const& array = tree.at(name);
  if (!array.is_array() || array.size() != count) fail(name, " has ", array.size(), " values, but needs ", count);
  return array;
}

/// Files of some versions lack the array, which then counts as zeros.
float optional_entry(Json const& tree, char const* name, std::size_t node) {
  auto const array = tree.find(name);
  return array == tree.end() || array->empty() ? 0 : float_of(array->at(node));
}

std::vector<ForeignNode> read_nodes(Json const& tree, std::size_t count) {
  Json const& lefts = array_of(tree, "left_children", count);
  Json const& rights = array_of(tree, "right_children", count);
  Json const& features = array_of(tree, "split_indices", count);
  Json const& conditions = array_of(tree, "split_conditions", count);
  Json const& default_left = array_of(tree, "default_left", count);
  std::vector<ForeignNode> linked(count);
  for (std::size_t i = 0; i < count; ++i) {
    Node& node = linked[i].node;
    node.left = std::int32_t(i);
    node.cover = optional_entry(tree, "sum_hessian", i);
    linked[i].left = integer_of(lefts[i]);
    if (linked[i].left == -1) continue;
    linked[i].right = integer_of(rights[i]);
    std::int64_t const feature = integer_of(features[i]);
    if (feature < 0 || feature > std::numeric_limits<std::int32_t>::max()) fail("a node splits feature ", feature);
    node.feature = std::int32_t(feature);
    node.missing_goes_left = integer_of(default_left[i]) != 0;
    node.gain = optional_entry(tree, "loss_changes", i);
    if (optional_entry(tree, "split_type", i) != 0)
      node.category_set = std::int32_t(i);
    else
      node.threshold = float_of(conditions[i]);
  }
  return linked;
}

std::vector<std::uint32_t> read_category_set(Json const& tree, std::size_t listed_at) {
  std::vector<std::uint32_t> set;
  std::size_t const begin = integer_of(tree.at("categories_segments").at(listed_at));
  std::size_t const size = integer_of(tree.at("categories_sizes").at(listed_at));
  for (std::size_t i = 0; i < size; ++i) {
    std::int64_t const code = integer_of(tree.at("categories").at(begin + i));
    if (code < 0 || code >= limits::categories)
      fail("it has category code ", code, ", but codes must be from 0 to ", limits::categories - 1);
    set.resize(std::max<std::size_t>(set.size(), code / 32 + 1));
    set[code / 32] |= 1U << (code % 32);
  }
  return set;
}

/// Each categorical node arrives with its number in the source as its `category_set`.
void read_category_sets(Json const& source, Tree& tree) {
  std::map<std::int64_t, std::size_t> listed_at;
  std::size_t place = 0;
  for (Json const& node : source.value("categories_nodes", Json::array())) listed_at[integer_of(node)] = place++;
  for (Node& node : tree.nodes) {
    if (node.category_set < 0) continue;
    auto const listed = listed_at.find(node.category_set);
    if (listed == listed_at.end()) fail("the categorical node ", node.category_set, " has no categories");
    node.category_set = std::int32_t(tree.category_sets.size());
    tree.category_sets.push_back(read_category_set(source, listed->second));
  }
}

/// Each leaf arrives with its number in the source as its `left`.
void read_leaves(Json const& source, float weight, Tree& tree) {
  bool const has_leaf_table = tree.width > 1 && source.contains("leaf_weights");
  Json const& values = source.at(tree.width == 1  ? "split_conditions"
                                 : has_leaf_table ? "leaf_weights"
                                                  : "base_weights");
  if (values.size() / tree.width < (tree.nodes.size() + 1) / 2) fail("it has fewer leaf values than leaves");
  std::int32_t leaves = 0;
  bool has_moved = false;
  for (Node& node : tree.nodes) {
    if (!node.is_leaf()) continue;
    has_moved |= node.left != &node - tree.nodes.data();
    tree.leaf_ids.push_back(node.left);
    std::size_t const row = has_leaf_table ? integer_of(source.at("right_children").at(node.left)) : node.left;
    node.left = leaves++;
    for (int k = 0; k < tree.width; ++k)
      tree.leaf_values.push_back(leaf_value(double(weight) * float_of(values.at(row * tree.width + k))));
  }
  if (!has_moved) tree.leaf_ids.clear();
}

std::vector<int> codes_in(std::vector<std::uint32_t> const& set) {
  std::vector<int> codes;
  for (int code = 0; code < int(set.size()) * 32; ++code)
    if (set[code / 32] >> (code % 32) & 1U) codes.push_back(code);
  return codes;
}

void write_split(Tree const& tree, std::size_t index, Json& out) {
  Node const& node = tree.nodes[index];
  out["left_children"][index] = node.left;
  out["right_children"][index] = node.left + 1;
  out["parents"][node.left] = out["parents"][node.left + 1] = index;
  out["split_indices"][index] = node.feature;
  out["default_left"][index] = int(node.missing_goes_left);
  out["split_conditions"][index] = json_of(float32_at_or_above(node.threshold));
  if (node.category_set < 0) return;
  std::vector<int> const codes = codes_in(tree.category_sets[node.category_set]);
  if (codes.empty()) {
    // XGBoost takes no empty set; this threshold also sends every code left.
    out["split_conditions"][index] = json_of(std::numeric_limits<float>::infinity());
    return;
  }
  out["split_type"][index] = 1;
  out["categories_nodes"].push_back(index);
  out["categories_segments"].push_back(out["categories"].size());
  out["categories_sizes"].push_back(codes.size());
  for (int const code : codes) out["categories"].push_back(code);
}

void write_leaf(Tree const& tree, std::size_t index, float const* shifts, Json& out) {
  std::size_t const leaf = tree.nodes[index].left, width = tree.width;
  if (width > 1) out["right_children"][index] = leaf;
  for (std::size_t k = 0; k < width; ++k) {
    float const value = tree.leaf_values[leaf * width + k] + shifts[k];
    out["base_weights"][index * width + k] = value;
    (width > 1 ? out["leaf_weights"][leaf * width + k] : out["split_conditions"][index]) = value;
  }
}

/// Kermes keeps gains and covers as doubles, which may pass the range of float.
float statistic(double value) {
  constexpr double most = std::numeric_limits<float>::max();
  return std::isnan(value) ? 0 : float(std::clamp(value, -most, most));
}

}  // namespace

Tree read_xgboost_tree(Json const& source, float weight) {
  Json const& sizes = source.at("tree_param");
  int const count = integer_in(sizes.at("num_nodes").get<std::string>(), "num_nodes", 1, limits::nodes_per_tree);
  Tree tree;
  tree.width = std::max(1, integer_in(sizes.value("size_leaf_vector", "1"), "size_leaf_vector", 0, limits::outputs));
  tree.nodes = arrange(read_nodes(source, count));
  read_category_sets(source, tree);
  read_leaves(source, weight, tree);
  return tree;
}

Json xgboost_tree(Tree const& tree, std::size_t id, std::size_t features, float const* shifts) {
  std::size_t const count = tree.nodes.size();
  Json out = {{"id", id},
              {"tree_param",
               {{"num_nodes", text(count)},
                {"num_feature", text(features)},
                {"num_deleted", "0"},
                {"size_leaf_vector", text(tree.width)}}}};
  for (char const* name : {"left_children", "right_children", "parents"}) out[name] = Json(count, -1);
  for (char const* name : {"split_indices", "split_type", "default_left"}) out[name] = Json(count, 0);
  for (char const* name : {"categories", "categories_nodes", "categories_segments", "categories_sizes"})
    out[name] = Json::array();
  out["split_conditions"] = Json(count, 0.0F);
  out["base_weights"] = Json(count * tree.width, 0.0F);
  if (tree.width == 1) out["parents"][0] = std::numeric_limits<std::int32_t>::max();

  for (std::size_t i = 0; i < count; ++i) {
    out["loss_changes"].push_back(statistic(tree.nodes[i].gain));
    out["sum_hessian"].push_back(statistic(tree.nodes[i].cover));
    if (tree.nodes[i].is_leaf())
      write_leaf(tree, i, shifts, out);
    else
      write_split(tree, i, out);
  }
  return out;
}

}  // namespace kermes::detail
