#pragma once

#include <kermes/communicator.hpp>
#include <kermes/model.hpp>
#include <kermes/parameters.hpp>

// The checks and choices before training that need no device.
namespace kermes::detail {

/// Validates the parameters, and that all ranks have the same. Collective.
Parameters agreed(Parameters const& parameters, Communicator const& ranks);

/// Throws unless the parameters can train this model, which holds the data's features. Collective; it also checks
/// that all ranks start from the same model.
void require_supported(Parameters const& parameters, Model const& model, Communicator const& ranks);

/// The description of each margin, given that of each label column.
std::vector<Field> margin_fields(std::vector<Field> const& labels, int margins, Link link);

/// New rows may lack a class, so the model to go on from, if any, says how many there are.
Parameters with_classes_of(Model const* from, Parameters parameters);

/// Throws unless training with this link and number of margins can go on from the model.
void require_fit(Model const& from, Parameters const& parameters, Link link, int margins);

/// Throws if that many rounds pass the limits of a model, or the memory of the host.
void require_room(Parameters const& parameters, int rounds, int margins, double host_bytes);

}  // namespace kermes::detail
