#pragma once

#include <hdf5.h>

#include <kermes/model.hpp>

namespace kermes {

/// Stores the model as the group `name` below an open file or group. It replaces an earlier model, and nothing else.
/// In a file opened through MPI, all of the file's ranks call it with equal models.
void save(Model const& model, hid_t location, std::string const& name);

/// Reads the group `name`; "." is `location` itself.
Model load(hid_t location, std::string const& name);

}  // namespace kermes
