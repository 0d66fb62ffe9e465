#include "formats/node_labels.hpp"

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

constexpr std::size_t max_listed = 12;

std::string split_label(Model const& model, Tree const& tree, Node const& node) {
  Feature const& feature = model.features[node.feature];
  std::string const name = scaled_name(feature_name(model, node.feature), feature.scaling);
  if (node.category_set < 0)
    return name + " < " + (feature.is_double ? shortest_text(node.threshold) : shortest_text(float(node.threshold)));
  std::vector<std::uint32_t> const& set = tree.category_sets[node.category_set];
  std::vector<std::string> members;
  for (std::size_t code = 0; code < 32 * set.size(); ++code)
    if ((set[code / 32] >> code % 32 & 1) != 0)
      members.push_back(code < feature.categories.size() ? feature.categories[code] : std::to_string(code));
  return name + " not in {" + listed(members, max_listed) + "}";
}

std::string leaf_label(Model const& model, Tree const& tree, std::size_t leaf) {
  bool const linear = !tree.linear_leaves.empty() && !tree.linear_leaves[leaf].features.empty();
  std::vector<std::string> values(tree.width);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!linear) {
      values[k] = shortest_text(tree.leaf_values[leaf * tree.width + k]);
      continue;
    }
    LinearLeaf const& fit = tree.linear_leaves[leaf];
    double const* coefficient = &fit.coefficients[k * (fit.features.size() + 1)];
    values[k] = text(*coefficient);
    for (std::int32_t const j : fit.features)
      values[k] += text(" + ", *++coefficient, " ", scaled_name(feature_name(model, j), model.features[j].scaling));
  }
  return listed(values, max_listed);
}

}  // namespace

std::string feature_name(Model const& model, std::size_t feature) {
  std::string const& name = model.features[feature].name;
  return name.empty() ? "f" + std::to_string(feature) : name;
}

std::string scaled_name(std::string name, Scaling const& scaling) {
  if (scaling.offset != 0) name += " - " + shortest_text(scaling.offset);
  if (scaling.scale != 1) name = (scaling.offset != 0 ? "(" + name + ")" : name) + " / " + shortest_text(scaling.scale);
  if (scaling.transform == Transform::none) return name;
  return (scaling.transform == Transform::log ? "log(" : "asinh(") + name + ")";
}

std::string node_label(Model const& model, Tree const& tree, Node const& node) {
  return node.is_leaf() ? leaf_label(model, tree, node.left) : split_label(model, tree, node);
}

Importance importance_named(std::string const& measure) {
  static std::map<std::string, Importance> const measures = {{"weight", Importance::weight},
                                                             {"gain", Importance::gain},
                                                             {"cover", Importance::cover},
                                                             {"total_gain", Importance::total_gain},
                                                             {"total_cover", Importance::total_cover}};
  auto const found = measures.find(measure);
  if (found == measures.end())
    fail("the measure of importance is '", measure, "', but must be weight, gain, cover, total_gain or total_cover");
  return found->second;
}

}  // namespace kermes::detail
