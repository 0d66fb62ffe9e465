#include <numeric>

#include "files/files.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/numeric_dataset.hpp"
#include "tables/reading.hpp"

namespace kermes::testing_tables {
namespace {

namespace h5 = detail::h5;
using Names = std::vector<std::string>;

// nvcc garbles HDF5's type macros inside braces, so they are assigned first.
hid_t little_endian_double() { return H5T_IEEE_F64LE; }

struct Stored {
  std::string name;
  std::vector<hsize_t> shape;
  std::vector<double> values;  // none: the dataset is declared but never written
  hid_t type = little_endian_double();
};

/// Every dataset is chunked and compressed.
std::string file_with(std::vector<Stored> const& datasets) {
  DataFile const scratch("");
  {
    h5::Handle const file(H5Fcreate(scratch.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "test");
    h5::Handle const links(H5Pcreate(H5P_LINK_CREATE), "test");
    H5Pset_create_intermediate_group(links, 1);
    for (Stored const& stored : datasets) {
      int const rank = int(stored.shape.size());
      std::vector<hsize_t> chunk = stored.shape;
      for (hsize_t& extent : chunk) extent = std::min<hsize_t>(extent, 2);
      h5::Handle const creation(H5Pcreate(H5P_DATASET_CREATE), "test");
      H5Pset_chunk(creation, rank, chunk.data());
      H5Pset_deflate(creation, 1);
      h5::Handle const space(H5Screate_simple(rank, stored.shape.data(), nullptr), "test");
      h5::Handle const dataset(H5Dcreate2(file, stored.name.c_str(), stored.type, space, links, creation, H5P_DEFAULT),
                               "test");
      if (!stored.values.empty())
        h5::check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.values.data()), "test");
    }
  }
  return detail::read_file(scratch.path());
}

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
  EXPECT_ERROR(read(file, request), "time (1) and x (2 by 1 by 2) differ in shape");
  EXPECT_ERROR(read(file, training("rh0")), "did you mean 'rho'?");
}

TEST(Hdf5Table, ReadsEveryStretchOfAFlattenedDataset) {
  std::vector<double> values(24);
  std::iota(values.begin(), values.end(), 0);
  DataFile const file(file_with({{"field", {2, 3, 4}, values}}));
  h5::Session const session;
  h5::NumericDataset const field(h5::open_file(file.path()), "field");
  for (int begin = 0; begin <= 24; ++begin)
    for (int end = begin; end <= 24; ++end)
      EXPECT_EQ(field.numbers({begin, end}), std::vector(values.begin() + begin, values.begin() + end));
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
