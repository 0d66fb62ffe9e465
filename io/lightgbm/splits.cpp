#include "lightgbm/splits.hpp"

#include <cmath>
#include <limits>

namespace kermes::detail {
namespace {

constexpr int categorical_bit = 1, default_left_bit = 2, missing_is_zero = 1, missing_is_nan = 2;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// LightGBM flushes values up to this size to zero.
constexpr double tiny = 1e-35F;

int missing_kind(int decision) { return decision >> 2 & 3; }

/// The t for which x < t just where LightGBM finds x <= limit.
double threshold_above(double limit) {
  if (limit >= -tiny && limit < 0) return -tiny;
  return std::nextafter(limit >= 0 ? std::max(limit, tiny) : limit, infinity);
}

bool may_split_integers(double limit) {
  return std::abs(limit) >= 1e300 || std::abs(2 * limit - std::round(2 * limit)) < 1e-6;
}

void make_numeric(ForeignNode& split, double limit, int decision, FeatureUse& use) {
  if (std::isnan(limit)) fail("a threshold is NaN");
  int const kind = missing_kind(decision);
  use.is_numeric = true;
  use.zero_is_missing |= kind == missing_is_zero;
  use.nan_is_missing |= kind == missing_is_nan;
  use.splits_integers &= may_split_integers(limit);
  // With no kind of missing value, NaN counts as zero.
  split.node.missing_goes_left = kind == 0 ? limit >= 0 : (decision & default_left_bit) != 0;
  if (limit != infinity) {
    split.node.threshold = threshold_above(limit);
    return;
  }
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

struct ZeroTests {
  std::vector<ForeignNode> const& linked;
  std::vector<bool> const& marked;
  std::vector<ForeignNode> copies = {};

  std::int64_t add(ForeignNode const& node) {
    constexpr std::size_t max_added = 1 << 18;
    if (copies.size() > linked.size() + max_added)
      fail("too many splits take zero as missing where others do not; train with one setting of zero_as_missing");
    copies.push_back(node);
    return std::int64_t(copies.size()) - 1;
  }

  std::int64_t add_split(std::int32_t feature, double threshold, std::int64_t left, std::int64_t right) {
    ForeignNode split{{}, left, right};
    split.node.feature = feature;
    split.node.threshold = threshold;
    split.node.cover = copies[left].node.cover + copies[right].node.cover;
    return add(split);
  }

  std::int64_t copy(std::int64_t index, double share) {
    ForeignNode here = linked[index];
    Node& node = here.node;
    node.cover *= share;
    node.gain *= share;
    std::int64_t const place = add(here);
    if (node.is_leaf()) return place;
    std::int64_t& usual = node.missing_goes_left ? here.left : here.right;
    std::int64_t& other = node.missing_goes_left ? here.right : here.left;
    if (marked[index] && (0 < node.threshold) != node.missing_goes_left) {
      share /= 2;
      std::int64_t const negative = copy(other, share), zero = copy(usual, share), positive = copy(other, share);
      other = add_split(node.feature, -tiny, negative, add_split(node.feature, threshold_above(0), zero, positive));
    } else {
      other = copy(other, share);
    }
    usual = copy(usual, share);
    copies[place] = here;
    return place;
  }
};

}  // namespace

void set_lightgbm_rule(ForeignNode& split, double threshold, int decision, std::size_t category_sets, FeatureUse& use) {
  if ((decision & categorical_bit) == 0) return make_numeric(split, threshold, decision, use);
  use.is_categorical = true;
  make_categorical(split, threshold, category_sets);
}

bool takes_zero_as_missing(int decision) {
  return (decision & categorical_bit) == 0 && missing_kind(decision) == missing_is_zero;
}

std::vector<ForeignNode> with_tests_for_zero(std::vector<ForeignNode> const& linked, std::vector<bool> const& marked) {
  ZeroTests tests{linked, marked};
  tests.copy(0, 1);
  return std::move(tests.copies);
}

}  // namespace kermes::detail
