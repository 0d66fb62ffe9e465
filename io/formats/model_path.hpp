#pragma once

#include <filesystem>
#include <string>

namespace kermes::detail {

/// "FILE" or "FILE:/group". A file or folder whose name really has that colon comes first.
struct ModelPath {
  explicit ModelPath(std::string const& path) : file(path) {
    std::size_t const colon = path.rfind(":/");
    std::error_code absent;
    if (colon == path.npos || std::filesystem::is_directory(path.substr(0, colon + 1), absent)) return;
    file = path.substr(0, colon);
    for (auto const& part : std::filesystem::path(path.substr(colon + 1)).relative_path())
      if (!part.empty() && part != ".") group += "/" + part.string();
  }

  std::string file;
  std::string group;  // empty for the whole file
};

}  // namespace kermes::detail
