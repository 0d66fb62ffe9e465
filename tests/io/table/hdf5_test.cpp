#include <numeric>

#include "io/table/hdf5_files.hpp"

namespace kermes::testing_tables {
namespace {

using Names = std::vector<std::string>;

TEST(Hdf5Table, ReadsAMatrixOfAnyTypeAndByteOrder) {
  hid_t const f32 = H5T_IEEE_F32BE, f64 = H5T_IEEE_F64BE, i16 = H5T_STD_I16BE, u8 = H5T_STD_U8LE, i64 = H5T_STD_I64LE;
  for (hid_t const type : {f32, f64, i16, u8, i64}) {
    DataFile const file(file_with({{"run/x", {3, 2}, {1, 2, 3, 4, 5, 6}, type},
                                   {"run/y", {3, 2}, {0, 1, 1, 0, 7, 7}, type},
                                   {"run/weight", {3}, {1, 2, 3}, type},
                                   {"run/qid", {3}, {8, 8, 4}, type}}));
    Seen const seen = read_path(file.path() + ":/run", training());
    EXPECT_EQ(seen.rows, "1 2 | 0 1 | 1 | 8; 3 4 | 1 0 | 2 | 8; 5 6 | 7 7 | 3 | 4");
    EXPECT_EQ(read_path(file.path() + ":/run", prediction(seen.schema)).rows, "1 2; 3 4; 5 6");
    for (auto const& share : read_on_ranks(file.path() + ":/run", training(), 3, Split::rows))
      EXPECT_NE(share.first_row, 1);
  }
}

TEST(Hdf5Table, ReadsOneDatasetAFieldByName) {
  std::string const file = file_with({{"x", {2, 1, 2}, {1, 2, 3, 4}},
                                      {"rho", {2, 1, 2}, {1e-49, 1, 2, 3}},
                                      {"p", {2, 1, 2}, {5, 6, 7, 8}, H5T_STD_I32BE},
                                      {"more/t", {4}, {9, 9, 9, 9}},
                                      {"other", {3}, {1, 2, 3}},
                                      {"time", {1}, {0.5}}});
  Seen const all = read(file, training("p"));
  EXPECT_EQ(all.rows, "1e-49 1 | 5; 1 2 | 6; 2 3 | 7; 3 4 | 8");
  EXPECT_EQ(all.feature_names(), (Names{"rho", "x"}));
  TableRequest request = training("p");
  request.columns.features = "x,more/t";
  Seen const chosen = read(file, request);
  EXPECT_EQ(chosen.rows, "1 9 | 5; 2 9 | 6; 3 9 | 7; 4 9 | 8");
  EXPECT_EQ(read(file, prediction(chosen.schema)).rows, "1 9; 2 9; 3 9; 4 9");
  request.columns.features = "x,time";
  EXPECT_EQ(read(file, request).rows, "1 0.5 | 5; 2 0.5 | 6; 3 0.5 | 7; 4 0.5 | 8");
  request.columns.features = "x,other";
  EXPECT_ERROR(read(file, request), "other (3) and the rows (2 by 1 by 2) differ in shape");
  EXPECT_ERROR(read(file, training("rh0")), "did you mean 'rho'?");
}

TEST(Hdf5Table, ReadsEveryStretchOfAFlattenedDataset) {
  std::vector<double> values(24);
  std::iota(values.begin(), values.end(), 0);
  DataFile const file(file_with({{"field", {2, 3, 4}, values}, {"p", {2, 3, 4}, values}}));
  for (int ranks = 1; ranks <= 13; ++ranks)
    for (auto const& share : read_on_ranks(file.path(), training("p"), ranks, Split::rows))
      for (std::int64_t row = 0; row < share.rows; ++row) EXPECT_EQ(share.x.get(row), share.first_row + row);
}

TEST(Hdf5Table, DescribesAMatrixByNumbersAndY) {
  TableRequest request = training();
  request.columns.categorical = "1";
  request.columns.log = "0,y";
  Schema const schema = read(file_with({{"x", {1, 2}, {1, 2}}, {"y", {1}, {3}}}), request).schema;
  EXPECT_TRUE(schema.features[1].categorical);
  EXPECT_EQ(schema.features[0].scaling.transform, Transform::log);
  EXPECT_EQ(schema.outputs[0].scaling.transform, Transform::log);
}

TEST(Hdf5Table, NamesWhatIsWrong) {
  Stored const x{"x", {2, 3}, {1, 2, 3, 4, 5, 6}};
  Stored const y{"y", {2}, {0, 1}};
  EXPECT_ERROR(read(file_with({x}), training()), "no dataset 'y'");
  EXPECT_ERROR(read(file_with({x, {"y", {3}, {0, 1, 0}}}), training()),
               "y (3) does not go with the 2 rows of x (2 by 3)");
  EXPECT_ERROR(read(file_with({x, y, {"qid", {2}, {1, 1.5}}}), training()), "1.5 in row 1");
  hid_t const text = H5T_C_S1;
  EXPECT_ERROR(read(file_with({x, {"y", {2}, {}, text}}), training()), "y does not hold plain numbers");
  EXPECT_ERROR(read(file_with({{"run/x", {1}, {1}}}), training()), "FILE:/group");
  EXPECT_ERROR(read_path(DataFile(file_with({x, y})).path() + ":/nowhere", training()), "the group /nowhere");
  EXPECT_ERROR(read(file_with({x, y}).substr(0, 600), training()), "truncated");
}

TEST(Hdf5Table, RefusesDeclaredSizesBeforeAllocating) {
  auto const read_declared = [](hsize_t rows, hsize_t columns) {
    detail::read_table(DataFile(file_with({{"x", {rows, columns}, {}}, {"y", {rows}, {}}})).path(), training());
  };
  EXPECT_ERROR(read_declared(1'000'000'000, 10'000), "MiB of host memory");
  EXPECT_ERROR(read_declared(3'000'000'000, 1), "rows; the limit is");
  EXPECT_ERROR(read_declared(2, 1 << 30), "columns; the limit is");
}

}  // namespace
}  // namespace kermes::testing_tables
