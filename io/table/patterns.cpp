#include "table/patterns.hpp"

#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "table/table.hpp"

namespace kermes::detail {

std::vector<std::string> files_of(std::string const& path) {
  std::size_t const wildcard = path.find_last_of("*?[{");
  std::error_code unused;
  if (wildcard == std::string::npos || std::filesystem::exists(file_and_group(path).first, unused)) return {path};
  std::size_t const colon = std::min(path.find(':', wildcard), path.size());
  glob_t found = {};
  std::unique_ptr<glob_t, void (*)(glob_t*)> const owner(&found, globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is unsafe only where it expands a tilde
  if (glob(path.substr(0, colon).c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &found) != 0)
    fail(path, ": no file matches this pattern");
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::sort(files.begin(), files.end(),
            [](auto const& a, auto const& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  files.erase(std::unique(files.begin(), files.end()), files.end());
  for (std::string& file : files) file += path.substr(colon);
  return files;
}

}  // namespace kermes::detail
