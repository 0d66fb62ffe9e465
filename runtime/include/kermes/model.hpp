#pragma once

#include <cstdint>
#include <kermes/error.hpp>
#include <kermes/features.hpp>
#include <kermes/smooth_model.hpp>
#include <kermes/surrogate_state.hpp>
#include <kermes/transforms.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kermes {

/// A row goes left if its value is below `threshold` or, in a categorical split, is not in the set.
struct Node {
  std::int32_t feature = -1;       // -1 in a leaf
  std::int32_t left = -1;          // after this node; the right child is left + 1. In a leaf, the leaf's number.
  std::int32_t category_set = -1;  // -1 in a numeric split
  double threshold = 0;            // a float32, unless the feature `is_double`
  bool missing_goes_left = false;
  double gain = 0;
  double cover = 0;  // the sum of the hessians of the training rows that came here

  /// Whether it has no children.
  bool is_leaf() const { return feature < 0; }
};

/// Replaces a leaf's constant values, unless one of its features is missing.
struct LinearLeaf {
  std::vector<std::int32_t> features;
  std::vector<double> coefficients;  // for each of the tree's outputs: a constant, then one slope a feature
};

struct Tree {
  /// The tree adds to `width` margins, starting at `output`: to one, or with vector leaves to all.
  std::int32_t output = 0;
  std::int32_t width = 1;
  std::vector<Node> nodes;                                // the root first; every other node has one parent
  std::vector<float> leaf_values;                         // `width` for each leaf
  std::vector<std::vector<std::uint32_t>> category_sets;  // code c is bit c % 32 of word c / 32
  std::vector<LinearLeaf> linear_leaves;                  // empty, or one for each leaf
  std::vector<std::int32_t> leaf_ids;                     // empty, or each leaf's number in the source library
};

/// What the training rows looked like; see <kermes/validity.hpp>.
struct Validity {
  std::vector<double> ranges;          // the least and greatest raw value of each feature
  std::vector<std::int32_t> grids;     // four numbers a grid: three features (-1 if unused), then the bits of each axis
  std::vector<std::uint8_t> rarities;  // the cells of all grids
  std::int32_t threshold = 0;
};

/// A trained model: a plain value, with no Kokkos or device state.
/// A margin is its intercept plus the leaves of its trees, added in order in float32; or else it is that of
/// `smooth`.
struct Model {
  FeatureList features;
  std::vector<Field> outputs;        // one a margin
  std::vector<float> intercepts;     // one a margin
  std::vector<std::string> classes;  // the label of each class, where known; two for a binary model
  std::string objective;
  Link link = Link::identity;
  std::vector<Tree> trees;
  std::vector<std::int32_t> round_ends;  // the number of trees after each round
  std::int32_t best_round = -1;          // from early stopping, counted from 0; -1 if unknown
  std::optional<double> best_score;      // the watched metric after that round

  /// With booster=smooth: one tree a round. Then `trees` is empty, and the intercepts are 0.
  SmoothModel smooth;

  /// Values that stand for a missing one in any feature, besides NaN.
  std::vector<double> missing_values;
  /// How the command read the training file: its flags, such as "weight", and their values.
  std::map<std::string, std::string> data_options;

  /// For random forests from other libraries: the leaves hold their share of a mean over all rounds.
  bool averages_rounds = false;
  /// For imported models: as in LightGBM, an absent sparse entry is 0, and a code in (-1, 0) is category 0.
  bool lightgbm_inputs = false;

  /// The training parameters that differ from their defaults and shape the trees, by canonical name.
  std::map<std::string, std::string> parameters;
  /// What an objective carries from round to round, such as position biases.
  std::vector<double> objective_state;
  std::string note;
  /// Its ranges are empty unless a check was fitted.
  Validity validity;
  /// What a Surrogate needs to go on from this model.
  SurrogateState surrogate;

  /// Whether it was trained with booster=smooth.
  bool is_smooth() const { return !smooth.inputs.empty(); }
  /// Whether it is a Surrogate's.
  bool is_checkpoint() const { return !surrogate.tolerances.empty(); }
  /// The rounds of boosting.
  int rounds() const { return int(round_ends.size()); }
  /// The sums that a row gets: one an output or a class.
  int margins() const { return int(intercepts.size()); }
  /// The values that the link makes of them.
  int values() const { return link == Link::argmax ? 1 : margins(); }
};

/// Throws unless everything that prediction trusts holds.
void validate(Model const& model);

/// A hash of the whole content: equal on every backend, rank count and HDF5 version.
std::uint64_t content_hash(Model const& model);

/// The model after its first `rounds` rounds.
Model first_rounds(Model model, int rounds);

/// A model as a message between processes of one Kermes version. For storage, use `save`.
std::string to_bytes(Model const& model);
/// The model of such a message. Throws unless it is whole and valid.
Model from_bytes(std::string_view bytes);

}  // namespace kermes
