#include "io/table/hdf5_files.hpp"
#include "table/units.hpp"

namespace kermes::testing_tables {
namespace {

namespace h5 = detail::h5;
using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

TableRequest with_features(std::string const& label, std::string const& features) {
  TableRequest request = training(label);
  request.columns.features = features;
  return request;
}

TableRequest evaluation(Schema const& known, std::string const& label = "") {
  TableRequest request = training(label);
  request.known = &known;
  return request;
}

TEST(Fields, CoordinatesCalledXAndYMakeNoMatrix) {
  std::string const file = file_with({{"x", {3}, {10, 20, 30}},
                                      {"y", {2}, {-1, 1}},
                                      {"rho", {2, 3}, {1, 2, 3, 4, 5, 6}},
                                      {"pressure", {2, 3}, {7, 8, 9, 7, 8, 9}}});
  Seen const seen = read(file, training("pressure"));
  EXPECT_EQ(seen.rows, "1 | 7; 2 | 8; 3 | 9; 4 | 7; 5 | 8; 6 | 9");
  EXPECT_THAT(seen.warnings, testing::IsEmpty());
  EXPECT_ERROR(read(file, training()), "--label");
  Seen const placed = read(file, with_features("pressure", "x,y"));
  EXPECT_EQ(placed.rows, "10 -1 | 7; 20 -1 | 8; 30 -1 | 9; 10 1 | 7; 20 1 | 8; 30 1 | 9");
  EXPECT_EQ(read(file, prediction(placed.schema)).rows, "10 -1; 20 -1; 30 -1; 10 1; 20 1; 30 1");
  EXPECT_EQ(read(file_with({{"x", {2}, {1, 2}}, {"y", {2}, {3, 4}}, {"z", {2}, {5, 6}}}), training("y")).rows,
            "1 5 | 3; 2 6 | 4");
}

TEST(Fields, AnAxisThatCouldBeEitherIsNotGuessed) {
  std::string const file = file_with({{"x", {2}, {1, 2}}, {"rho", {2, 2}, {1, 2, 3, 4}}, {"p", {2, 2}, {5, 6, 7, 8}}});
  EXPECT_ERROR(read(file, with_features("p", "rho,x")), "x (2) and the rows (2 by 2)");
  EXPECT_ERROR(read(file_with({{"rho", {3, 2}, {}}, {"t", {2, 3}, {}}, {"p", {2, 3}, {}}}), training("p")),
               "rho (3 by 2)");
}

TEST(Fields, EachComponentIsAColumn) {
  for (Stored const& y : {Stored{"Y", {3, 2}, {1, 2, 3, 4, 5, 6}}, Stored{"Y", {2, 3}, {1, 3, 5, 2, 4, 6}}}) {
    std::string const file = file_with({y, {"T", {3}, {9, 7, 8}}, {"q", {3}, {0, 1, 0}}});
    Seen const seen = read(file, training("q"));
    EXPECT_EQ(seen.rows, "9 1 2 | 0; 7 3 4 | 1; 8 5 6 | 0");
    EXPECT_EQ(seen.feature_names(), (Names{"T", "Y.0", "Y.1"}));
    EXPECT_EQ(read(file, prediction(seen.schema)).rows, "9 1 2; 7 3 4; 8 5 6");
    EXPECT_EQ(read(file, prediction(read(file, with_features("q", "Y")).schema)).rows, "1 2; 3 4; 5 6");
    EXPECT_EQ(read(file, with_features("Y.1", "Y.0,T")).rows, "1 9 | 2; 3 7 | 4; 5 8 | 6");
    Seen const outputs = read(file, training("Y"));
    EXPECT_EQ(outputs.rows, "9 0 | 1 2; 7 1 | 3 4; 8 0 | 5 6");
    EXPECT_EQ(read(file, evaluation(outputs.schema)).rows, outputs.rows);
    EXPECT_EQ(read(file, evaluation(outputs.schema, "Y")).rows, outputs.rows);
  }
  std::string const rates =
      file_with({{"T", {3}, {9, 7, 8}}, {"Y", {3, 2}, {1, 2, 3, 4, 5, 6}}, {"w", {3, 2}, {6, 5, 4, 3, 2, 1}}});
  EXPECT_EQ(read(rates, training("w")).rows, "9 1 2 | 6 5; 7 3 4 | 4 3; 8 5 6 | 2 1");
}

TEST(Fields, EachMemberOfACompoundIsAColumn) {
  struct Cell {
    float rho;
    char tag[4];
    std::int16_t u[2];
    double p;
  };
  DataFile const file(file_with({}, [](hid_t root) {
    Cell const cells[] = {{1.5, "a", {2, 3}, 4}, {5, "b", {6, 7}, 8}};
    hsize_t const two = 2;
    h5::Handle const type(H5Tcreate(H5T_COMPOUND, sizeof(Cell)), "test");
    H5Tinsert(type, "rho", offsetof(Cell, rho), H5T_NATIVE_FLOAT);
    H5Tinsert(type, "tag", offsetof(Cell, tag), H5T_C_S1);
    H5Tinsert(type, "u", offsetof(Cell, u), h5::Handle(H5Tarray_create2(H5T_NATIVE_INT16, 1, &two), "test"));
    H5Tinsert(type, "p", offsetof(Cell, p), H5T_NATIVE_DOUBLE);
    h5::Handle const space(H5Screate_simple(1, &two, nullptr), "test");
    h5::Handle const dataset(H5Dcreate2(root, "cells", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "test");
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells);
  }));
  Seen const seen = read_path(file.path(), training("p"));
  EXPECT_EQ(seen.rows, "1.5 2 3 | 4; 5 6 7 | 8");
  EXPECT_EQ(seen.feature_names(), (Names{"rho", "u.0", "u.1"}));
  EXPECT_THAT(seen.warnings, ElementsAre(HasSubstr("cells.tag")));
  EXPECT_EQ(read_path(file.path() + ":/cells", prediction(seen.schema)).rows, "1.5 2 3; 5 6 7");
  EXPECT_EQ(read_path(file.path(), with_features("cells.p", "u,cells/rho")).rows, "2 3 1.5 | 4; 6 7 5 | 8");
}

TEST(Fields, OneThatCannotBeReadIsNamed) {
  std::vector<Stored> const good = {{"a", {2}, {1, 2}}, {"p", {2}, {3, 4}}};
  std::string const linked = file_with(
      good, [](hid_t root) { H5Lcreate_external("kermes-absent.h5", "/rho", root, "rho", H5P_DEFAULT, H5P_DEFAULT); });
  EXPECT_ERROR(read(linked, training("p")), "cannot open dataset rho, a link to kermes-absent.h5:/rho");
  EXPECT_ERROR(read(linked, with_features("p", "rho")), "cannot open dataset rho");
  TableRequest request = training("p");
  request.columns.ignore = "rho";
  EXPECT_EQ(read(linked, request).rows, "1 | 3; 2 | 4");

  auto const with_rho = [&](std::function<void(hid_t, hid_t)> const& set, bool write) {
    return file_with(good, [&](hid_t root) {
      hsize_t const two = 2, origin = 0;
      h5::Handle const space(H5Screate_simple(1, &two, nullptr), "test");
      h5::Handle const creation(H5Pcreate(H5P_DATASET_CREATE), "test");
      set(creation, space);
      h5::Handle const rho(H5Dcreate2(root, "rho", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT),
                           "test");
      if (write) h5::check(H5Dwrite_chunk(rho, H5P_DEFAULT, 0, &origin, 4, "data"), "test");
    });
  };
  auto const unknown_filter = [](hid_t creation, hid_t) {
    hsize_t const two = 2;
    H5Pset_chunk(creation, 1, &two);
    H5Pset_filter(creation, 400, H5Z_FLAG_OPTIONAL, 0, nullptr);
  };
  EXPECT_ERROR(read(with_rho(unknown_filter, true), training("p")), "dataset rho is compressed with filter 400");
  auto const absent_source = [](hid_t creation, hid_t space) {
    H5Pset_virtual(creation, space, "kermes-absent.h5", "/rho", space);
  };
  EXPECT_ERROR(read(with_rho(absent_source, false), training("p")), "virtual dataset rho is in kermes-absent.h5:/rho");
  auto const own_source = [](hid_t creation, hid_t space) { H5Pset_virtual(creation, space, ".", "/a", space); };
  EXPECT_EQ(read(with_rho(own_source, false), training("p")).rows, "1 1 | 3; 2 2 | 4");
}

TEST(Fields, CfAttributesCountOnPlainHdf5) {
  hid_t const i16 = H5T_STD_I16LE, i8 = H5T_STD_I8LE, f32 = H5T_IEEE_F32LE;
  std::string const file = file_with({
      {"a", {4}, {-32767, 0, 10, -5}, i16, {{"scale_factor", {0.5}}, {"add_offset", {100}}, {"_FillValue", {-5}}}},
      {"b", {4}, {1e20, -999.9, 3, 4}, f32, {{"missing_value", {1e20, -999.9}}}},
      {"c", {4}, {-1, 0, 5, 6}, f32, {{"valid_range", {0, 5}}}},
      {"d", {4}, {-1, -2, 1, 0}, i8, {{"_FillValue", {-1}}, {"valid_min", {1}}}, {{"_Unsigned", "true"}}},
      {"p", {4}, {1, 2, 3, 4}},
  });
  EXPECT_EQ(read(file, training("p")).rows, "-16283.5 _ _ _ | 1; 100 _ 0 254 | 2; 105 3 5 1 | 3; _ 4 _ _ | 4");
  EXPECT_ERROR(read(file_with({{"a", {1}, {1}, i16, {{"scale_factor", {0}}}}, {"p", {1}, {1}}}), training("p")),
               "a cannot be unpacked");
}

TEST(Fields, UnitsAreKeptAndChecked) {
  auto const in = [](std::string const& speed, std::string const& pressure) {
    hid_t const type = little_endian_double();
    return file_with({{"u", {1}, {1}, type, {}, {{"units", speed}}}, {"p", {1}, {2}, type, {}, {{"units", pressure}}}});
  };
  Schema const known = read(in("m s-1", "Pa"), training("p")).schema;
  EXPECT_EQ(known.features[0].unit, "m s-1");
  EXPECT_EQ(known.outputs[0].unit, "Pa");
  EXPECT_EQ(read(in("meters/second", "hPa"), prediction(known)).rows, "1");
  EXPECT_ERROR(read(in("km/h", "Pa"), prediction(known)), "u has the units 'km/h', but the model has 'm s-1'");
  EXPECT_ERROR(read(in("m/s", "hPa"), evaluation(known)), "p has the units 'hPa'");

  EXPECT_TRUE(detail::same_unit("J/(kg K)", "J kg**-1 K^-1"));
  EXPECT_TRUE(detail::same_unit("kg/m3", "kg.m-3"));
  EXPECT_TRUE(detail::same_unit("days since 2000-1-1", "day since 2000-01-01T00:00:00Z"));
  EXPECT_FALSE(detail::same_unit("days since 2000-01-01", "days since 2001-01-01"));
  EXPECT_FALSE(detail::same_unit("g/kg", "kg/kg"));
  EXPECT_FALSE(detail::same_unit("mPa", "MPa"));
  EXPECT_FALSE(detail::same_unit("K", "degC"));
}

TEST(Fields, LabelsMatchTheModelsOutputsByName) {
  for (std::string const& file :
       {std::string("a,y,y2\n1,2,3\n"), file_with({{"a", {1}, {1}}, {"y", {1}, {2}}, {"y2", {1}, {3}}}),
        file_with({{"x", {1, 1}, {1}}, {"y", {1}, {2}}, {"y2", {1}, {3}}})}) {
    Schema const known = read(file, training("y,y2")).schema;
    EXPECT_EQ(read(file, evaluation(known, "y2,y")).rows, "1 | 2 3");
  }
  Schema const known = read("a,y,y2\n1,2,3\n", training("y,y2")).schema;
  EXPECT_EQ(read("a,y2,z\n1,3,2\n", evaluation(known, "1-2")).rows, "1 | 2 3");
}

}  // namespace
}  // namespace kermes::testing_tables
