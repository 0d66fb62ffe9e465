#pragma once

#include <kermes/parameters.hpp>

#include "training/rows.hpp"

// Tells a model that is constant because of a parameter from one whose rows have nothing to teach.
namespace kermes::detail {

/// Whether no tree of the model tells any rows apart.
bool is_idle(Model const& model, Parameters const& parameters);

struct Hindrance {
  std::string message;  // empty if no parameter is to blame
  int patience = 0;     // the rounds in which a tree may yet split, by the luck of a sample or as the margins move
};

/// Grows stumps from the (margin, row) gradients, with one parameter after another out of the way. Collective.
template <class Exec>
Hindrance find_hindrance(Exec const& exec, Rows<Exec> const& rows, Parameters const& parameters, int margins,
                         Gradient const* gradients);

}  // namespace kermes::detail
