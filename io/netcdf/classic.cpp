#include <filesystem>
#include <fstream>

#include "netcdf/netcdf_file.hpp"

namespace kermes::detail {

bool is_classic_netcdf(std::string const& path) {
  std::error_code unused;
  if (!std::filesystem::is_regular_file(path, unused)) return false;  // a look would consume a pipe
  std::string magic(4, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return magic == "CDF\1" || magic == "CDF\2" || magic == "CDF\5";
}

}  // namespace kermes::detail
