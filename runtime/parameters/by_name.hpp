#pragma once

#include <kermes/features.hpp>
#include <string>

// The parameters that may name features: {a:1,b:-1} for one number each, and [[a,b],[c]] for sets. A name may stand in
// quotes, and must if it holds a bracket, a comma or a colon, or if it is a number in a set.
namespace kermes::detail {

/// Throws if it does, but cannot be read.
bool names_features(std::string const& parameter, std::string const& value);

/// The same value without names.
std::string by_number(std::string const& parameter, std::string const& value, FeatureList const& features);

}  // namespace kermes::detail
