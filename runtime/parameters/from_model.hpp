#pragma once

#include <kermes/model.hpp>
#include <kermes/parameters.hpp>

// The eta of a model's rounds, which may have come from several runs and libraries.
namespace kermes::detail {

/// The `earlier_eta` to record when training goes on from the model with these parameters.
std::vector<double> earlier_eta(Model const& from, Parameters const& next);

/// For each round, what its trees' leaves were multiplied by. Throws if that is not known.
std::vector<double> leaf_steps(Model const& model);

}  // namespace kermes::detail
