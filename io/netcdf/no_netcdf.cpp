#include "netcdf/netcdf_file.hpp"

namespace kermes::detail {

bool has_netcdf() { return false; }

std::unique_ptr<ArrayFile> open_netcdf(std::string const& /*path*/, std::string const& /*group*/) {
  fail(
      "it is classic NetCDF, and this build has no netCDF-C; build with -DKERMES_NETCDF=ON, or convert it with "
      "`nccopy -k nc4 FILE new.nc`");
}

}  // namespace kermes::detail
