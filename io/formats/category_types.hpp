#pragma once

#include <algorithm>
#include <kermes/features.hpp>

#include "parameters/number_text.hpp"

// Category names are text, but XGBoost takes a data frame only if its categories have the type that the model states.
// So an import notes the type on the feature, where the names alone would suggest another.
namespace kermes::detail {

constexpr std::string_view category_type_note = "category type: ";

/// For codes that came from a dictionary that the file does not hold.
constexpr std::string_view unknown_category_type = "unknown";

inline bool are_integers(std::vector<std::string> const& names) {
  return std::all_of(names.begin(), names.end(), [](std::string const& name) {
    auto const number = number_from<std::int64_t>(name);
    return number && shortest_text(*number) == name;
  });
}

/// "string", NumPy's name of an integer type, or `unknown_category_type`.
inline std::string_view category_type(Feature const& feature) {
  if (feature.note.rfind(category_type_note, 0) == 0)
    return std::string_view(feature.note).substr(category_type_note.size());
  return are_integers(feature.categories) ? "int64" : "string";
}

inline void set_category_type(Feature& feature, std::string_view type) {
  if (category_type(feature) != type) feature.note = std::string(category_type_note).append(type);
}

}  // namespace kermes::detail
