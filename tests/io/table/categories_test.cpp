#include "io/table/hdf5_files.hpp"

namespace kermes::testing_tables {
namespace {

using Names = std::vector<std::string>;

Schema with_categories(Names const& names) {
  Schema schema;
  Feature& feature = schema.features.emplace_back();
  feature.name = "k";
  feature.categorical = true;
  feature.categories = names;
  return schema;
}

TEST(Categories, NumbersAreNamesWhereTheModelsNamesAreNumbers) {
  Schema const known = with_categories({"26", "1", "2.0", "0.1", "16777217"});
  for (std::string const& file : {std::string("k\n1\n2\n26.0\n3\n0.1\n16777217\n16777216\n"),
                                  std::string("0:1\n0:2\n0:26\n0:3\n0:0.1\n0:16777217\n0:16777216\n"),
                                  file_with({{"k", {7}, {1, 2, 26, 3, 0.1F, 16777217, 16777216}}}),
                                  file_with({{"x", {7, 1}, {1, 2, 26, 3, 0.1, 16777217, 16777216}}})}) {
    Seen const seen = read(file, prediction(known));
    EXPECT_EQ(seen.rows, "1; 2; 0; _; 3; 4; _");
    EXPECT_THAT(seen.warnings, testing::ElementsAre(testing::HasSubstr("(2, such as '3')")));
  }
  EXPECT_EQ(read(file_with({{"k", {1}, {1}}}), prediction(with_categories({"u", "v"}))).rows, "1");
}

TEST(Categories, TruthValuesAndOtherLibrariesSpellings) {
  Schema const truths = with_categories({"true", "false"});
  EXPECT_EQ(read("k\nFalse\nTRUE\n1\n", prediction(truths)).rows, "1; 0; 0");
  EXPECT_EQ(read(file_with({{"k", {2}, {0, 1}}}), prediction(truths)).rows, "1; 0");
  EXPECT_EQ(
      read("k,z\n Private,0\n ?,0\nNA,0\nnan,0\n,0\n", prediction(with_categories({" ?", " Private", "NA"}))).rows,
      "1; 0; 2; _; _");
  Schema const plain = read("k,y\n0,0\n1,1\n", training("y")).schema;
  EXPECT_EQ(read("k\nTrue\nFalse\n", prediction(plain)).rows, "1; 0");
}

TEST(Categories, DeclaredOnesGetTheSameCodesInEveryFormat) {
  for (auto const& [label, file] : std::vector<std::pair<std::string, std::string>>{
           {"y", "a,b,y\n1.5,7,0\n-1,2,0\n1.25,7,0\n"},
           {"", "0 0:1.5 1:7\n0 0:-1 1:2\n0 0:1.25 1:7\n"},
           {"", file_with({{"x", {3, 2}, {1.5, 7, -1, 2, 1.25, 7}}, {"y", {3}, {0, 0, 0}}})}}) {
    TableRequest request = training(label);
    request.columns.categorical = "0-1";
    Seen const seen = read(file, request);
    EXPECT_EQ(seen.rows, "2 7 | 0; 0 2 | 0; 1 7 | 0");
    EXPECT_EQ(seen.schema.features[0].categories, (Names{"-1", "1.25", "1.5"}));
    EXPECT_EQ(seen.schema.features[1].categories, Names{});
  }
}

TEST(Categories, ALightgbmModelReadsTheFileThatItWasTrainedOn) {
  Schema known;
  known.label_first = true;
  known.features.resize(2);
  EXPECT_EQ(read("9\t1\t2\n8\t3\t4\n", prediction(known)).rows, "1 2; 3 4");
  EXPECT_EQ(read("1\t2\n3\t4\n", prediction(known)).rows, "1 2; 3 4");
  TableRequest evaluation = training();
  evaluation.known = &known;
  EXPECT_EQ(read("9,1,2\n", evaluation).rows, "1 2 | 9");
  known.features[0].name = "Unnamed:_0";
  known.features[1].name = "_flow_rate";
  EXPECT_EQ(read(",y, flow rate\n0,9,2\n", prediction(known)).rows, "0 2");
}

}  // namespace
}  // namespace kermes::testing_tables
