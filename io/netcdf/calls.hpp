#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Helpers around netCDF-C.
namespace kermes::detail::netcdf {

/// Throws "cannot ACTION: netCDF's own reason".
void check(int status, std::string const& action);

std::vector<int> dimensions_of(int group, int variable);

/// netCDF-C reads zeros past the end of a classic file, so this throws for one that is shorter than its header says.
void require_whole(int file, std::int64_t size);

}  // namespace kermes::detail::netcdf
