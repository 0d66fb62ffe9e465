#pragma once

#include <memory>

#include "arrays/array_file.hpp"

namespace kermes::detail {

bool is_hdf5_file(std::string const& path);

/// A group of an HDF5 or NetCDF-4 file. The path of a dataset gives a group of that one alone.
std::unique_ptr<ArrayFile> open_hdf5(std::string const& path, std::string const& group);

}  // namespace kermes::detail
