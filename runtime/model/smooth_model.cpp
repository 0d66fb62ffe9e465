#include <algorithm>
#include <cmath>
#include <kermes/detail/smooth/packed_smooth.hpp>
#include <kermes/error.hpp>
#include <kermes/limits.hpp>
#include <kermes/smooth_model.hpp>
#include <limits>

namespace kermes {
namespace {

using namespace detail;

template <class... Parts>
void require(bool holds, Parts const&... parts) {
  if (!holds) fail("in its smooth part, ", parts...);
}

bool all_finite(std::vector<double> const& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

void validate_inputs(SmoothModel const& model) {
  int const count = int(model.inputs.size()), numeric = model.numeric_inputs();
  require(count >= 1 && count <= max_smooth_inputs, "there are ", count, " inputs");
  std::vector<bool> is_read(count);
  for (int j = 0; j < count; ++j) {
    SmoothInput const& input = model.inputs[j];
    require(input.feature >= 0 && input.feature < count && !is_read[input.feature], "input ", j, " reads feature ",
            input.feature);
    is_read[input.feature] = true;
    require(all_finite({input.min, input.max}) && input.min <= input.max, "input ", j, " has no range");
    require(input.category_ranks.empty() == (j < numeric), "the numeric inputs do not come first");
    require(input.category_ranks.size() <= limits::categories, "input ", j, " has too many categories");
  }
}

void validate_terms(SmoothTree const& tree, int axes) {
  int const count = int(tree.terms.size());
  require(count > axes && count <= max_leaf_terms, "a tree has ", count, " terms");
  for (int at = 1; at < count; ++at) {
    auto const [parent, input] = tree.terms[at];
    require(at <= axes ? parent == 0 && input == at - 1 : parent > 0 && parent < at && input >= 0 && input < axes,
            "term ", at, " is not a product of earlier ones");
  }
  require(tree.degree(count) <= max_leaf_degree, "a tree has degree ", tree.degree(count));
}

/// `free` is the part of each input's line that the bands above this node leave.
void validate_subtree(SmoothTree const& tree, int at, int depth, int axes, std::vector<std::pair<double, double>>& free,
                      std::vector<int>& uses_of_leaf) {
  SmoothNode const& node = tree.nodes[at];
  if (node.is_leaf()) {
    require(node.left >= 0 && node.left < int(tree.leaves.size()) && ++uses_of_leaf[node.left] == 1, "node ", at,
            " names leaf ", node.left);
    return;
  }
  require(depth + 1 < max_smooth_depth, "a tree is deeper than ", max_smooth_depth - 1);
  require(node.input < int(free.size()), "node ", at, " splits input ", node.input);
  require(node.left > at && node.left < int(tree.nodes.size()) - 1, "node ", at, " has the child ", node.left);
  require(all_finite({node.threshold, node.half_width}), "node ", at, " has no threshold");
  double const start = node.threshold - node.half_width, end = node.threshold + node.half_width;
  auto const [low, high] = free[node.input];
  require(node.half_width >= 0 && (node.input < axes || node.half_width == 0) && start >= low && end <= high,
          "the band of node ", at, " does not fit between the others");
  free[node.input] = {low, start};
  validate_subtree(tree, node.left, depth + 1, axes, free, uses_of_leaf);
  free[node.input] = {end, high};
  validate_subtree(tree, node.left + 1, depth + 1, axes, free, uses_of_leaf);
  free[node.input] = {low, high};
}

void validate_leaf(SmoothLeaf const& leaf, std::size_t tree_terms, std::size_t axes, std::size_t outputs) {
  require(leaf.centers.size() == axes && leaf.radii.size() == axes && all_finite(leaf.centers), "a leaf has no box");
  for (double const radius : leaf.radii) require(std::isnormal(radius) && radius > 0, "a leaf has the radius ", radius);
  std::size_t const terms = leaf.coefficients.size() / outputs;
  require(terms * outputs == leaf.coefficients.size() && (terms == 1 || terms > axes) && terms <= tree_terms,
          "a leaf has ", leaf.coefficients.size(), " coefficients");
  require(all_finite(leaf.coefficients), "a leaf has a coefficient that is not finite");
  require(leaf.errors.size() == outputs, "a leaf has ", leaf.errors.size(), " errors");
  for (double const error : leaf.errors)
    require(!std::isnan(error) && error >= 0 && std::isinf(error) == std::isinf(leaf.errors[0]),
            "a leaf has the error ", error);
  std::size_t shortest = 2;
  for (auto const& guard : leaf.guards) {
    require(guard.size() >= shortest && guard.size() <= tree_terms && all_finite(guard), "a leaf has a bad guard");
    shortest = guard.size();
  }
  require(std::isfinite(leaf.inflation) && leaf.inflation >= 1, "a leaf has the inflation ", leaf.inflation);
}

}  // namespace

int SmoothTree::degree(std::size_t count) const {
  std::vector<int> degrees(count);
  for (std::size_t at = 1; at < count; ++at) degrees[at] = degrees[terms[at].parent] + 1;
  return *std::max_element(degrees.begin(), degrees.end());
}

int SmoothModel::numeric_inputs() const {
  return int(std::count_if(inputs.begin(), inputs.end(), [](auto& input) { return input.category_ranks.empty(); }));
}

void validate(SmoothModel const& model) {
  validate_inputs(model);
  std::size_t const outputs = model.outputs();
  int const axes = model.numeric_inputs();
  require(outputs >= 1 && outputs <= max_smooth_outputs, "there are ", outputs, " outputs");
  require(model.label_maxes.size() == outputs && all_finite(model.label_mins) && all_finite(model.label_maxes),
          "the outputs have no ranges");
  for (SmoothTree const& tree : model.trees) {
    validate_terms(tree, axes);
    require(tree.nodes.size() + 1 == 2 * tree.leaves.size() && tree.nodes.size() <= limits::nodes_per_tree,
            "a tree has ", tree.nodes.size(), " nodes and ", tree.leaves.size(), " leaves");
    double const far = std::numeric_limits<double>::max();
    std::vector<std::pair<double, double>> free(model.inputs.size(), {-far, far});
    std::vector<int> uses_of_leaf(tree.leaves.size());
    validate_subtree(tree, 0, 0, axes, free, uses_of_leaf);
    require(std::count(uses_of_leaf.begin(), uses_of_leaf.end(), 0) == 0, "a leaf cannot be reached");
    for (SmoothLeaf const& leaf : tree.leaves) validate_leaf(leaf, tree.terms.size(), axes, outputs);
    require(tree.rms_errors.size() == outputs && tree.max_errors.size() == outputs, "a tree lacks its errors");
  }
}

}  // namespace kermes
