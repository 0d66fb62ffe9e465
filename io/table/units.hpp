#pragma once

#include <string>

namespace kermes::detail {

/// Whether two texts spell one unit, as "m/s", "m s-1" and "meters second^-1" do. Nothing is converted.
bool same_unit(std::string const& a, std::string const& b);

}  // namespace kermes::detail
