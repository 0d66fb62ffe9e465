#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// The bytes of a file that has this valid model in its root group.
std::string hdf5_image(Model const& model);

Model read_hdf5(std::string const& path, std::string const& group);

}  // namespace kermes::detail
