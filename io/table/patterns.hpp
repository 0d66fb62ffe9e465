#pragma once

#include <string>
#include <vector>

namespace kermes::detail {

/// The files that a shell's pattern matches, each with the pattern's ":/group", and with numbers in their names
/// ascending. A path that names a file, or has no wildcard, is its only match. It throws if there is none.
std::vector<std::string> files_of(std::string const& path);

}  // namespace kermes::detail
