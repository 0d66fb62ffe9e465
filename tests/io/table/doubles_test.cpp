#include <random>
#include <set>

#include "io/table/hdf5_files.hpp"
#include "parameters/number_text.hpp"

namespace kermes::testing_tables {
namespace {

/// A feature with these values, as delimited text, LibSVM and HDF5.
std::vector<std::pair<std::string, std::string>> files_with(std::vector<double> const& values) {
  std::string csv = "a,y\n", libsvm;
  for (double const value : values) {
    csv += detail::shortest_text(value) + ",0\n";
    libsvm += "0 0:" + detail::shortest_text(value) + '\n';
  }
  hsize_t const rows = values.size();
  return {{csv, "y"}, {libsvm, ""}, {file_with({{"a", {rows}, values}, {"y", {rows}, values}}), "y"}};
}

TEST(Doubles, ValuesThatWouldMergeAreKept) {
  for (std::vector<double> const& values : std::vector<std::vector<double>>{{1.7e9, 5, 1.7e9 + 1},
                                                                            {20180131, 20180132},
                                                                            {1e-60, 1e-20},
                                                                            {0.3, 1, 2, 0.1 + 0.2},
                                                                            {0.1, double(0.1F)},
                                                                            {8.589973e9, 8.589974e9},
                                                                            {1, 1 + 0x1p-52}})
    for (auto const& [bytes, label] : files_with(values))
      for (int const ranks : {1, 2, 4})
        for (Split const split : {Split::rows, Split::columns})
          for (auto const& share : read_on_ranks(DataFile(bytes).path(), training(label), ranks, split)) {
            ASSERT_EQ(share.x.type(), detail::Number::float64) << values[0];
            for (std::int64_t row = 0; row < share.rows && share.own_features.size() > 0; ++row)
              EXPECT_EQ(share.x.get(row), values[share.first_row + row]);
          }
}

TEST(Doubles, Float32ServesWhereNothingMerges) {
  for (std::vector<double> const& values : std::vector<std::vector<double>>{
           {0.1, 123456, -7.25e-12, 0, NAN, HUGE_VAL}, {double(0.1F), double(0.2F)}, {0.0009876543, 0.0009876543, 0.1}})
    for (auto const& [bytes, label] : files_with(values)) {
      TableRequest request = training(label);
      request.text.missing_words = {"nan"};
      EXPECT_FALSE(read(bytes, request).doubles) << values[0];
    }
}

TEST(Doubles, ReadingNeverMergesNeighbouringDecimals) {
  std::mt19937 draw(1);
  int narrow = 0;
  for (int trial = 0; trial < 600; ++trial) {
    int const digits = 6 + trial % 3, exponent = int(draw() % 70) - 42;
    auto const first = std::int64_t(std::pow(10, digits - 1) * (1 + double(draw() % 8900) / 1000));
    std::string csv = "a,y\n";
    for (int step = 0; step < 40; ++step) csv += detail::text(first + step, 'e', exponent, ",0\n");
    detail::DataTable const table = detail::read_table(DataFile(csv).path(), training("y"));
    std::set<double> distinct;
    for (int row = 0; row < 40; ++row) distinct.insert(table.x.get(row));
    ASSERT_EQ(distinct.size(), 40U) << first << 'e' << exponent;
    narrow += table.x.type() == detail::Number::float32 ? 1 : 0;
  }
  EXPECT_GT(narrow, 350);
}

TEST(Doubles, ManyLongValuesAreReadAgainAndTheFirstFaultIsStillTheOneNamed) {
  std::string csv = "a,y\n";
  for (int row = 1; row <= 40000; ++row) csv += detail::shortest_text(row / 7.001) + ",0\n";
  detail::DataTable const table = detail::read_table(DataFile(csv).path(), training("y"));
  EXPECT_EQ(table.x.get(39999), 40000 / 7.001);
  EXPECT_ERROR(read("a,y\n1e-60,0\n1,x\n2,0\n3,0\n4,0\n5,z\n", training("y")), "line 3");
}

TEST(Doubles, AModelThatComparesDoublesGetsThem) {
  for (auto const& [bytes, label] : files_with({0.1})) {
    Schema known = read(bytes, training(label)).schema;
    EXPECT_FALSE(read(bytes, prediction(known)).doubles);
    known.features[0].is_double = true;
    EXPECT_TRUE(read(bytes, prediction(known)).doubles);
  }
  Schema const trained = read("a,y\n1700000000,0\n1700000001,1\n", training("y")).schema;
  TableRequest validation = training("y");
  validation.known = &trained;
  EXPECT_TRUE(read("a,y\n1700000001,0\n", validation).doubles);
  EXPECT_EQ(detail::read_table(DataFile("a,y\n1,1700000001\n").path(), training("y")).y.get(0), 1700000001);
}

TEST(Doubles, BlankSparseFeaturesTakeNoMemory) {
  DataFile const file("1 16000000:1\n0 3:2\n");
  TableRequest request = training();
  request.columns.categorical = "3";
  for (Split const split : {Split::rows, Split::columns})
    for (auto const& share : read_on_ranks(file.path(), request, 2, split)) {
      EXPECT_EQ(share.schema.features.size(), 16000001U);
      EXPECT_EQ(share.schema.features.stored().size(), 1U);
      EXPECT_EQ(detail::read_table(file.path(), prediction(share.schema)).schema.features.stored().size(), 1U);
    }
}

}  // namespace
}  // namespace kermes::testing_tables
