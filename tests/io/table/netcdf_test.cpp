#include <netcdf.h>

#include <filesystem>

#include "arrays/table_reader.hpp"
#include "files/files.hpp"
#include "hdf5/table_reader.hpp"
#include "io/table/reading.hpp"

namespace kermes::testing_tables {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

struct Written {
  std::string name;
  nc_type type;
  Names dimensions;
  std::vector<double> values;  // whole records; the rest is never written
  std::map<std::string, std::pair<nc_type, std::vector<double>>> attributes = {};
  std::string units = {};
};

void ok(int status) { ASSERT_EQ(status, NC_NOERR) << nc_strerror(status); }

/// The dimensions are time, which is unlimited, y of 2 and x of 2.
std::string netcdf_with(int format, std::vector<Written> const& variables, char const* group_name = nullptr) {
  DataFile const scratch("");
  int file = 0;
  ok(nc_create(scratch.path().c_str(), format, &file));
  std::map<std::string, int> ids;
  for (char const* name : {"time", "y", "x"}) ok(nc_def_dim(file, name, name[0] == 't' ? NC_UNLIMITED : 2, &ids[name]));
  int group = file;
  if (group_name) ok(nc_def_grp(file, group_name, &group));
  for (Written const& variable : variables) {
    std::vector<int> axes;
    for (std::string const& name : variable.dimensions) axes.push_back(ids[name]);
    int id = 0;
    ok(nc_def_var(group, variable.name.c_str(), variable.type, int(axes.size()), axes.data(), &id));
    for (auto const& [name, numbers] : variable.attributes)
      ok(nc_put_att_double(group, id, name.c_str(), numbers.first, numbers.second.size(), numbers.second.data()));
    if (!variable.units.empty()) ok(nc_put_att_text(group, id, "units", variable.units.size(), variable.units.data()));
  }
  ok(nc_enddef(file));
  for (std::size_t id = 0; id < variables.size(); ++id) {
    Written const& variable = variables[id];
    std::vector<std::size_t> count(variable.dimensions.size(), 2);
    if (!count.empty()) count[0] = variable.values.size() >> (count.size() - 1);
    ok(nc_put_vara_double(group, int(id), std::vector<std::size_t>(3).data(), count.data(), variable.values.data()));
  }
  ok(nc_close(file));
  return detail::read_file(scratch.path());
}

std::vector<double> cells_of(detail::Block const& block) {
  std::vector<double> cells(block.rows() * block.columns());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = std::isnan(block.get(i)) ? -1 : block.get(i);
  return cells;
}

class Netcdf : public testing::TestWithParam<int> {
 protected:
  static bool is_classic() { return (GetParam() & NC_NETCDF4) == 0; }

  /// Threads that play ranks cannot share an HDF5 file that netCDF-C has open.
  static Seen read(std::vector<Written> const& variables, TableRequest const& request) {
    DataFile const file(netcdf_with(GetParam(), variables));
    return is_classic() ? read_path(file.path(), request) : read_alone(file.path(), request);
  }
};

INSTANTIATE_TEST_SUITE_P(Formats, Netcdf,
                         testing::Values(NC_CLOBBER, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4,
                                         NC_NETCDF4 | NC_CLASSIC_MODEL));

TEST_P(Netcdf, AbsentValuesAreMissingAndRowsWithNoLabelAreLeftOut) {
  std::vector<Written> const variables = {
      {"a", NC_FLOAT, {"time"}, {1, 1e20, 3, 4, 5}, {{"_FillValue", {NC_FLOAT, {1e20}}}}},
      {"b", NC_FLOAT, {"time"}, {1, 2, NC_FILL_FLOAT, 4, 5}},
      {"c", NC_INT, {"time"}, {1, 2, 3}},
      {"d", NC_BYTE, {"time"}, {NC_FILL_BYTE, 2, 3, 4, 5}, {{"valid_max", {NC_BYTE, {4}}}}},
      {"p", NC_DOUBLE, {"time"}, {1, 2, 3, NAN, 5}, {{"_FillValue", {NC_DOUBLE, {NAN}}}}}};
  Seen const seen = read(variables, training("p"));
  EXPECT_EQ(seen.rows, "1 1 1 -127 | 1; _ 2 2 2 | 2; 3 _ 3 3 | 3; 5 5 _ _ | 5");
  EXPECT_THAT(seen.warnings, ElementsAre(HasSubstr("1 of 5 rows have no label")));
  EXPECT_EQ(read(variables, prediction(seen.schema)).rows, "1 1 1 -127; _ 2 2 2; 3 _ 3 3; 4 4 _ 4; 5 5 _ _");
}

TEST_P(Netcdf, PackedValuesAreUnpacked) {
  std::pair const quarter{NC_FLOAT, std::vector{0.25}}, base{NC_FLOAT, std::vector{273.0}};
  Seen const seen =
      read({{"t", NC_SHORT, {"time"}, {4, NC_FILL_SHORT, 400}, {{"scale_factor", quarter}, {"add_offset", base}}, "K"},
            {"u", NC_SHORT, {"time"}, {4, 8, 12}, {{"scale_factor", quarter}, {"valid_range", {NC_SHORT, {5, 9}}}}},
            {"v", NC_SHORT, {"time"}, {4, 8, 12}, {{"scale_factor", quarter}, {"valid_range", {NC_FLOAT, {0, 2}}}}},
            {"p", NC_SHORT, {"time"}, {1, 2, 3}, {{"add_offset", base}}, "Pa"}},
           training("p"));
  EXPECT_EQ(seen.rows, "274 _ 1 | 274; _ 2 2 | 275; 373 _ _ | 276");
  EXPECT_EQ(seen.schema.features[0].unit, "K");
  EXPECT_EQ(seen.schema.outputs[0].unit, "Pa");
  EXPECT_FALSE(seen.doubles);
}

TEST_P(Netcdf, FieldsMeetByTheNamesOfTheirDimensions) {
  std::vector<Written> const variables = {{"x", NC_DOUBLE, {"x"}, {10, 20}},
                                          {"time", NC_DOUBLE, {"time"}, {0.5}},
                                          {"g", NC_DOUBLE, {}, {9}},
                                          {"depth", NC_DOUBLE, {"y"}, {7, 8}},
                                          {"swapped", NC_FLOAT, {"time", "x", "y"}, {1, 3, 2, 4}},
                                          {"pressure", NC_FLOAT, {"time", "y", "x"}, {1, 2, 3, 4}}};
  Seen const seen = read(variables, training("pressure"));
  EXPECT_EQ(seen.rows, "1 | 1; 2 | 2; 3 | 3; 4 | 4");
  EXPECT_THAT(seen.warnings, ElementsAre(HasSubstr("for each row: depth (y 2)")));
  TableRequest request = training("pressure");
  request.columns.features = "x,depth,time,g";
  Seen const named = read(variables, request);
  EXPECT_EQ(named.rows, "10 7 0.5 9 | 1; 20 7 0.5 9 | 2; 10 8 0.5 9 | 3; 20 8 0.5 9 | 4");
  EXPECT_EQ(read(variables, prediction(named.schema)).rows, "10 7 0.5 9; 20 7 0.5 9; 10 8 0.5 9; 20 8 0.5 9");
}

TEST_P(Netcdf, AFileThatIsCutShortIsRefused) {
  for (std::string const axis : {"time", "x"}) {
    std::string bytes =
        netcdf_with(GetParam(), {{"a", NC_SHORT, {axis}, {1, 2}, {}, "m"}, {"p", NC_FLOAT, {axis}, {3, 4}}});
    EXPECT_EQ(read_alone(DataFile(bytes).path(), training("p")).rows, "1 | 3; 2 | 4");
    bytes.pop_back();
    EXPECT_ERROR(read_alone(DataFile(bytes).path(), training("p")), is_classic() ? "cut short" : "truncated");
  }
}

TEST(Netcdf4, Groups) {
  DataFile const file(netcdf_with(NC_NETCDF4, {{"a", NC_INT64, {"x"}, {1, 2}}, {"p", NC_UINT, {"x"}, {3, 4}}}, "run"));
  EXPECT_EQ(read_alone(file.path() + ":/run", training("p")).rows, "1 | 3; 2 | 4");
  TableRequest request = training("run/p");
  request.columns.features = "/run/a";
  EXPECT_EQ(read_alone(file.path(), request).rows, "1 | 3; 2 | 4");
  EXPECT_ERROR(read_alone(file.path(), training("p")), "FILE:/group");
}

TEST(Netcdf4, ABuildWithoutNetcdfReadsTheSame) {
  auto const through_hdf5 = [](std::vector<Written> const& variables) {
    DataFile const file(netcdf_with(NC_NETCDF4, variables));
    return detail::read_arrays(*detail::open_hdf5(file.path(), ""), {}, training("p"));
  };
  detail::DataTable const table = through_hdf5({{"swapped", NC_FLOAT, {"x", "y"}, {1, 3, 2, NC_FILL_FLOAT}},
                                                {"x", NC_SHORT, {"y", "x"}, {5, 6, 7, 8}},
                                                {"p", NC_FLOAT, {"y", "x"}, {1, 2, 3, 4}}});
  EXPECT_THAT(cells_of(table.x), ElementsAre(1, 5, 2, 6, 3, 7, -1, 8));
  EXPECT_ERROR(through_hdf5({{"a", NC_FLOAT, {"time"}, {1, 2}}, {"p", NC_FLOAT, {"time"}, {1, 2, 3}}}), "a (time 2)");
}

TEST(NetcdfNames, AFileNameIsOnlyAFileName) {
  DataFile const file(netcdf_with(NC_CLOBBER, {{"a", NC_INT, {"x"}, {1, 2}}, {"p", NC_INT, {"x"}, {3, 4}}}));
  std::string const odd = file.path() + "\\[log]#mode=bytes";
  std::filesystem::copy_file(file.path(), odd);
  EXPECT_EQ(read_alone(odd, training("p")).rows, "1 | 3; 2 | 4");
  std::filesystem::remove(odd);
}

}  // namespace
}  // namespace kermes::testing_tables
