#pragma once

#include <memory>

#include "arrays/array_file.hpp"

namespace kermes::detail {

/// CDF-1, CDF-2 or CDF-5.
bool is_classic_netcdf(std::string const& path);

/// Whether this build has netCDF-C.
bool has_netcdf();

/// Throws for a group with compounds or enumerations, which the HDF5 reader takes apart.
std::unique_ptr<ArrayFile> open_netcdf(std::string const& path, std::string const& group);

}  // namespace kermes::detail
