#include "io/table/hdf5_files.hpp"

namespace kermes::testing_tables {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TableRequest with_markers(std::vector<std::string> const& words, std::string const& label = "y",
                          Labels labels = Labels::numbers) {
  TableRequest request = training(label, labels);
  request.text.missing_words = words;
  return request;
}

TEST(Missing, MarkersMatchByValueInEveryFormat) {
  hid_t const f32 = H5T_IEEE_F32LE;
  std::vector<double> const a = {-999, -99.9, 1, 2}, y = {1, 2, -99.9, 4};
  for (auto const& [label, file] : std::vector<std::pair<std::string, std::string>>{
           {"y", "a,y\n-999.0,1\n-9.99e1,2\n1,-99.90\n2,4\n"},
           {"y", "a;y\n-999,00;1\n-99,9;2\n1;-99,9\n2;4\n"},
           {"y", "a y\n-9.99D+02 1\n-9.990000152587890625e+01 2\n1 -99.9\n2 4\n"},
           {"", "1 0:-999.0\n2 0:-99.9\n-99.9 0:1\n4 0:2\n"},
           {"y", file_with({{"a", {4}, a}, {"y", {4}, y}})},
           {"y", file_with({{"a", {4}, a, f32}, {"y", {4}, y, f32}})},
           {"", file_with({{"x", {4, 1}, a, f32}, {"y", {4}, y, f32}})}}) {
    Seen const seen = read(file, with_markers({"-999", "-99.9"}, label));
    EXPECT_EQ(seen.rows, "_ | 1; _ | 2; 2 | 4");
    EXPECT_THAT(seen.warnings, ElementsAre("1 of 4 rows have no label, and are left out"));
  }
  EXPECT_EQ(read("k,y\nu,1\n-999.0,2\nv,3\n", with_markers({"-999"})).rows, "0 | 1; _ | 2; 1 | 3");
  EXPECT_EQ(read("a,y\n0,1\n100000000,2\n", with_markers({"1e-60", "99999999"})).rows, "0 | 1; 1e+08 | 2");
}

TEST(Missing, RowsWithNoLabelOrWeightAreLeftOutOfTrainingOnly) {
  std::string const file = "a,w,q,y\n1,1,7,\n2,1,7,5\n3,-999,8,6\n4,2,8,NA\n5,3,9,7\n";
  TableRequest request = with_markers({"-999"});
  request.columns.weight = "w";
  request.columns.group = "q";
  Seen const seen = read(file, request);
  EXPECT_EQ(seen.rows, "2 | 5 | 1 | 7; 5 | 7 | 3 | 9");
  EXPECT_THAT(seen.warnings, ElementsAre(HasSubstr("3 of 5 rows have no label or weight")));
  EXPECT_EQ(read(file, prediction(seen.schema)).rows, "1; 2; 3; 4; 5");
  EXPECT_EQ(read("? 0:1 1:2\n1 1:3\n? 0:4\n2 0:5 1:6\n3\n", training()).rows, "_ 3 | 1; 5 6 | 2; _ _ | 3");
  EXPECT_ERROR(read("a,y\n1,\n2,\n", training("y")), "every row has a missing label");
}

TEST(Missing, ALabelThatMayBeMoreThanAbsentIsReported) {
  for (std::string const& file :
       {std::string("a,y\n1,2\n3,nan\n"), file_with({{"a", {2}, {1, 3}}, {"y", {2}, {2, NAN}}})}) {
    EXPECT_ERROR(read(file, training("y")), "is NaN; to leave such rows out, give --missing nan");
    EXPECT_EQ(read(file, with_markers({"nan"})).rows, "1 | 2");
  }
  std::string const regions = "a,y\n1,EU\n2,NA\n3,AS\n";
  EXPECT_ERROR(read(regions, training("y", Labels::classes)), "line 3: column 1 (y) holds 'NA', which may be a class");
  EXPECT_EQ(read(regions, with_markers({"NA"}, "y", Labels::classes)).rows, "1 | 1; 3 | 0");
  EXPECT_EQ(read("a,y\n0,0\n1,1\n", with_markers({"0"}, "y", Labels::two_classes)).rows, "_ | 0; 1 | 1");
  EXPECT_ERROR(read("a,y\n0,-1\n1,1\n", with_markers({"-1"}, "y", Labels::two_classes)), "the rest are of one class");
}

}  // namespace
}  // namespace kermes::testing_tables
