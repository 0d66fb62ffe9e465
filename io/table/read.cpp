#include <filesystem>

#include "hdf5/table_reader.hpp"
#include "table/agreement.hpp"
#include "table/names.hpp"
#include "text/delimited.hpp"
#include "text/libsvm.hpp"

namespace kermes::detail {
namespace {

DataTable read_any_format(std::string const& path, TableRequest const& request) {
  std::pair<std::string, std::string> const place = file_and_group(path);
  std::optional<TextFile> file;
  bool libsvm = false;
  request.ranks.together([&] {
    if (!place.second.empty() || is_hdf5(place.first)) return;
    file.emplace(path);
    libsvm = is_libsvm(*file, request.text);
  });
  std::int64_t const size = file ? file->size() : 0;
  if (largest_of_all(request.ranks, size) != -largest_of_all(request.ranks, -size))
    fail("the ranks see files of different sizes; give one file that all can read");
  if (!file) return read_hdf5_table(place.first, place.second, request);
  return libsvm ? read_libsvm(*file, request) : read_delimited(*file, request);
}

}  // namespace

std::pair<std::string, std::string> file_and_group(std::string const& path) {
  std::error_code unused;
  for (std::size_t colon = path.find(':'); colon != std::string::npos; colon = path.find(':', colon + 1))
    if (!std::filesystem::exists(path, unused) && std::filesystem::is_regular_file(path.substr(0, colon), unused))
      return {path.substr(0, colon), path.substr(colon + 1)};
  return {path, ""};
}

DataTable read_table(std::string const& path, TableRequest const& request) {
  try {
    DataTable table = read_any_format(path, request);
    table.first_row = sum_of_lower(request.ranks.over_rows(), table.rows);
    table.all_rows = sum_of_all(request.ranks.over_rows(), table.rows);
    if (table.all_rows == 0 && request.labels != Labels::unused) fail("it has no rows of data");
    assign_classes(table, request);
    return table;
  } catch (Error const& error) {
    fail(path, ": ", error.what());
  }
}

}  // namespace kermes::detail
