#pragma once

#include <cmath>
#include <kermes/detail/numerics/float_bits.hpp>
#include <kermes/model.hpp>
#include <map>
#include <vector>

namespace kermes::detail {

/// For some features, how many of their categories have names.
using NameCounts = std::map<int, std::size_t>;

/// It numbers the features from `first`.
inline NameCounts name_counts(FeatureList const& features, int first = 0) {
  NameCounts counts;
  for (auto const& [j, feature] : features.stored())
    if (int(j) >= first && !feature.categories.empty()) counts[int(j) - first] = feature.categories.size();
  return counts;
}

/// The words of a MissingMarkers. A marker such as -999.9 also stands for its float32. One such as 0 spares the
/// features in which it is the code of a name, as no user chose that code.
inline std::vector<std::uint64_t> marker_words(std::vector<double> const& missing_values, NameCounts const& named) {
  std::vector<std::uint64_t> words;
  auto const add = [&](double value) {
    std::size_t const at = words.size();
    words.insert(words.end(), {wide_key_of(value), 0});
    for (auto const& [feature, names] : named)
      if (value >= 0 && value < double(names) && value == std::floor(value)) words.push_back(feature);
    words[at + 1] = words.size() - at - 2;
  };
  for (double const value : missing_values) {
    add(value);
    if (float const rounded = narrow(value); rounded != value && std::isnormal(rounded)) add(rounded);
  }
  return words;
}

}  // namespace kermes::detail
