#pragma once

#include <kermes/communicator.hpp>
#include <kermes/model.hpp>

#include "training/smooth/judge.hpp"

// What a Surrogate and `tabulate` share: a closure is described by its fields and its outputs' tolerances.
namespace kermes::detail {

/// A smooth model without trees. Throws unless the description is sound.
Model blank_closure(int features, std::vector<Tolerance> const& tolerances, std::vector<Field> const& feature_fields,
                    std::vector<Field> const& output_fields);

/// Throws unless all ranks have this model. Collective.
void require_agreement(Model const& model, Communicator const& ranks, char const* remedy);

/// One that aims at leaves whose bounds meet the tolerances. `extents` are those of all rows.
Judge judge_of(std::vector<Field> const& outputs, std::vector<Tolerance> const& tolerances,
               std::vector<Extent> const& extents);

}  // namespace kermes::detail
