#pragma once

#include <cstdint>
#include <kermes/transforms.hpp>

// The forest as kernels read it. Thresholds and inputs are compared as keys (see key_of).
namespace kermes::detail {

/// For which types of value the key is just that of the nearest float32.
enum class Plain : std::uint8_t { never, for_floats, always };

enum class Coding : std::uint8_t {
  rounded,    // to float32
  truncated,  // to a whole number
  searched,   // a double takes the key of the last threshold that it reaches
  high_word,  // linear leaves get a double's bits from two inputs
  low_word,
};

/// A feature that some tree uses. Nodes name it by its place in the list of inputs: `used_feature`.
struct Input {
  std::int32_t column;  // in the caller's row
  Plain plain;
  Coding coding;
  bool zero_is_missing;
  Scaling scaling;
};

/// A row goes right if its key plus `probe & 1` is above `key`. The key of a missing value is the largest,
/// so adding one wraps it around to the left, without a branch.
struct alignas(8) FullNode {
  std::uint32_t key;    // in a leaf, the bits of its first value
  std::uint32_t probe;  // 2 * used_feature + whether missing goes left; in a leaf, its number
};

/// A node of a tree of any shape. A leaf sends every row to itself. With a set, `key` lets only missing values go
/// right.
struct alignas(16) LinkedNode {
  std::uint32_t key;
  std::uint32_t probe;
  std::int32_t left;
  std::int32_t extra;  // positive: where its category set begins; negative: ~(the leaf's number)
};

constexpr int trees_at_once = 8;
constexpr int band_width = 8;

/// The values that a vector leaf adds to a band of adjacent margins.
struct alignas(16) Band {
  float value[band_width];
};

struct TreeGroup {
  std::int32_t begin, end;
};

/// How many inputs a kernel keeps at hand for one row.
constexpr int max_hot_inputs = 64;

struct PackedTrees {
  std::int32_t features = 0;
  std::int32_t used_features = 0;
  std::int32_t hot_inputs = 0;  // the most often read come first; both they and the others ascend by column
  std::int32_t margins = 0;
  std::int32_t leaf_stride = 1;  // 1, or the margins rounded up to whole bands
  // If not negative, all trees are full and this deep. Each `trees_at_once` of them then share a heap, in which
  // their roots are the nodes from `trees_at_once` on, and node n has the children 2n and 2n + 1.
  std::int32_t full_depth = -1;
  Plain inputs_are_plain = Plain::always;
  Link link = Link::identity;
  bool has_sets = false;
  Input const* inputs = nullptr;
  // Entry `used_feature` says where that input's table begins: the count and the words of a MissingMarkers, and then a
  // wide key and a key for each threshold to be searched.
  std::uint64_t const* input_tables = nullptr;
  FullNode const* full_nodes = nullptr;
  LinkedNode const* linked_nodes = nullptr;
  std::int32_t const* roots = nullptr;
  std::uint32_t const* category_sets = nullptr;  // each a count of words, the words, and a word of 0
  float const* leaf_values = nullptr;
  // Trees are grouped by margin, or form one group if leaves are vectors. Each group is followed, up to a multiple of
  // `trees_at_once`, by leaves of -0, which change no sum.
  TreeGroup const* groups = nullptr;
  float const* intercepts = nullptr;
  Scaling const* output_scalings = nullptr;  // null if none is scaled
  // Leaf n's terms begin at term_begin[n]; the first is the constant. Each has a coefficient for each of the
  // leaf's values. All are null if no leaf is linear.
  std::int32_t const* term_begin = nullptr;
  std::int32_t const* term_features = nullptr;  // ~used_feature for the high word of a double
  double const* coefficients = nullptr;
};

}  // namespace kermes::detail
