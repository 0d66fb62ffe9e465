#include <filesystem>

#include "arrays/table_reader.hpp"
#include "hdf5/table_reader.hpp"
#include "netcdf/netcdf_file.hpp"
#include "table/agreement.hpp"
#include "table/markers.hpp"
#include "table/names.hpp"
#include "text/delimited.hpp"
#include "text/libsvm.hpp"

namespace kermes::detail {
namespace {

/// Null for a file that is neither HDF5 nor NetCDF.
std::unique_ptr<ArrayFile> open_arrays(std::string const& path, std::string const& group) {
  if (is_classic_netcdf(path)) return open_netcdf(path, group);
  if (group.empty() && !is_hdf5_file(path)) return nullptr;
  std::unique_ptr<ArrayFile> file = open_hdf5(path, group);
  if (!file->is_netcdf() || !has_netcdf()) return file;
  // netCDF-C refuses a locked file and hides datasets that it does not know. HDF5 then reads it by the same rules.
  std::vector<std::string> const names = file->names();
  file.reset();
  try {
    file = open_netcdf(path, group);
    if (file->names() != names) file.reset();
  } catch (Error const&) {
    file.reset();
  }
  return file ? std::move(file) : open_hdf5(path, group);
}

DataTable read_any_format(std::string const& path, QueryFile const& queries, TableRequest const& request) {
  std::pair<std::string, std::string> const place = file_and_group(path);
  std::unique_ptr<ArrayFile> arrays;
  std::optional<TextFile> file;
  bool libsvm = false;
  request.ranks.together([&] {
    arrays = open_arrays(place.first, place.second);
    if (arrays) return;
    file.emplace(path);
    libsvm = is_libsvm(*file, request.text);
  });
  std::int64_t const size = file ? file->size() : -1;
  if (largest_of_all(request.ranks, size) != -largest_of_all(request.ranks, -size))
    fail("the ranks see files of different sizes; give one file that all can read");
  if (arrays) return read_arrays(*arrays, queries, request);
  return libsvm ? read_libsvm(*file, queries, request) : read_delimited(*file, queries, request);
}

}  // namespace

std::pair<std::string, std::string> file_and_group(std::string const& path) {
  std::error_code unused;
  for (std::size_t colon = path.find(':'); colon != std::string::npos; colon = path.find(':', colon + 1))
    if (!std::filesystem::exists(path, unused) && std::filesystem::is_regular_file(path.substr(0, colon), unused))
      return {path.substr(0, colon), path.substr(colon + 1)};
  return {path, ""};
}

DataTable read_table(std::string const& path, TableRequest const& given) {
  try {
    TableRequest request = given;
    std::string const file = file_and_group(path).first;
    QueryFile const queries(file, request);
    std::error_code unused;
    // A pipe can be read only once, and a file of queries counts the rows of the whole.
    if (on_any(request.ranks, queries || !std::filesystem::is_regular_file(file, unused))) request.piece_bytes = 0;
    DataTable table = read_any_format(path, queries, request);
    request.is_one_of_many |= table.next || request.start.offset + request.start.rows > 0;
    table.has_numbered_queries = queries && !table.groups;
    if (table.has_numbered_queries) queries.assign(table, request);
    if (table.next) table.next->rows = request.start.rows + sum_of_all(request.ranks.over_rows(), table.rows);
    if (request.ranking && request.labels != Labels::unused && !table.groups &&
        (table.rows > 0 || !request.is_one_of_many))
      fail(
          "ranking needs the query of each row: give --group, or qid in the file, or the number of rows of each "
          "query in ",
          file, ".query");
    if (table.y && !table.weights && std::filesystem::exists(file + ".weight", unused))
      table.warnings.push_back(file + ".weight is not read; to weigh the rows, give a column with --weight");
    leave_out_unlabelled(table, request);
    table.schema.doubles = table.x.type() == Number::float64;
    table.first_row = request.start.rows + sum_of_lower(request.ranks.over_rows(), table.rows);
    table.all_rows = sum_of_all(request.ranks.over_rows(), table.rows);
    if (table.all_rows == 0 && request.labels != Labels::unused && !request.is_one_of_many)
      fail("it has no rows of data");
    if (!request.keeps_labels) assign_classes(table, request);
    return table;
  } catch (Error const& error) {
    fail(path, ": ", error.what());
  }
}

}  // namespace kermes::detail
