#pragma once

#include <cstdint>
#include <vector>

// The trees of booster=smooth. All numbers are after the scalings of the features and outputs.
namespace kermes {

/// A feature as the trees read it.
struct SmoothInput {
  std::int32_t feature = 0;
  double min = 0, max = 0;  // of the training rows
  /// Empty for a numeric input. Splits see a category's rank, which is -1 if training did not meet it.
  std::vector<std::int32_t> category_ranks;
};

/// An earlier term times the coordinate of a numeric input. The first term is the constant, and the coordinates of
/// all numeric inputs follow in order.
struct SmoothTerm {
  std::int32_t parent = 0;
  std::int32_t input = -1;
};

/// A row goes left if its input is below `threshold`. Within `half_width` of it, the children are blended.
struct SmoothNode {
  std::int32_t input = -1;  // -1 in a leaf
  std::int32_t left = -1;   // after this node; the right child is left + 1. In a leaf, the leaf's number.
  double threshold = 0;
  double half_width = 0;

  /// Whether it has no children.
  bool is_leaf() const { return input < 0; }
};

/// Polynomials in the coordinates (input - center) / radius, over the first so many of the tree's terms.
struct SmoothLeaf {
  std::vector<double> centers, radii;  // for each numeric input
  std::vector<double> coefficients;    // for each output, one a term
  std::vector<double> errors;          // for each output, the bound at the centre; infinite if the rows were too few
  /// Polynomials that stay within -1 and 1 on the leaf's rows, by rising length. They tell where the rows are not.
  std::vector<std::vector<double>> guards;
  /// How much larger the held-out errors were than the residuals, which later rounds allow for.
  double inflation = 1;
  std::int64_t rows = 0;
};

/// One round. Its value is the blend of its leaves.
struct SmoothTree {
  std::vector<SmoothTerm> terms;
  std::vector<SmoothNode> nodes;  // the root first; every other node has one parent
  std::vector<SmoothLeaf> leaves;
  /// For each output, the leave-one-out errors of the model up to and with this tree.
  std::vector<double> rms_errors, max_errors;

  /// The degree of a polynomial in the first `count` terms.
  int degree(std::size_t count) const;
};

/// A margin is the sum of the trees, in order and in double precision.
struct SmoothModel {
  std::vector<SmoothInput> inputs;              // one for each feature, the numeric ones first; empty in other models
  std::vector<double> label_mins, label_maxes;  // for each output
  std::vector<SmoothTree> trees;

  /// The inputs that are no categories.
  int numeric_inputs() const;
  /// The values that a row gets.
  int outputs() const { return int(label_mins.size()); }
};

/// Throws unless everything that prediction trusts holds.
void validate(SmoothModel const& model);

}  // namespace kermes
