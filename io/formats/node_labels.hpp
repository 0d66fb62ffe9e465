#pragma once

#include <kermes/importance.hpp>

// A model's parts in words, for people.
namespace kermes::detail {

/// A feature's name or, as XGBoost has it, f0, f1 and so on.
std::string feature_name(Model const& model, std::size_t feature);

/// What the trees see of a field, such as log((rho - 1) / 2).
std::string scaled_name(std::string name, Scaling const& scaling);

/// The test that sends a row left, or a leaf's values.
std::string node_label(Model const& model, Tree const& tree, Node const& node);

Importance importance_named(std::string const& measure);

}  // namespace kermes::detail
