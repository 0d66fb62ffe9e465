#include <fstream>

#include "io/table/hdf5_files.hpp"

namespace kermes::testing_tables {
namespace {

using Names = std::vector<std::string>;
using namespace std::string_literals;

TEST(Rows, AFirstCellMayStartWithAHash) {
  std::string const file = "#by hand\nk,a,y\n#4,1,0\nb,2,1\n# a note\n#k,a,y\n#ff,3,0\n";
  Seen const seen = read(file, training("y"));
  EXPECT_EQ(seen.rows, "0 1 | 0; 2 2 | 1; 1 3 | 0");
  EXPECT_EQ(read(file, prediction(seen.schema)).rows, "0 1; 2 2; 1 3");
  EXPECT_EQ(read("k a y\n#4 1 0\n#5 2 1\n", training("y")).rows, "0 1 | 0; 1 2 | 1");
  EXPECT_EQ(read("#4,1,0\n#5,2,1\n", training("2")).rows, "0 1 | 0; 1 2 | 1");
  EXPECT_EQ(read("#a,b,y\n1.5,2,0\n#2.5,3,1\n", training("y")).rows, "1.5 2 | 0");
  EXPECT_EQ(read("#step 100\n1 2\n3 4\n", training("1")).rows, "1 | 2; 3 | 4");
  EXPECT_ERROR(read("id,a,y\n3,1,0\n#4,2,1\n", training("y")), "line 3: '#4,2,1' may be a comment or a row");
  std::string many = "k,a,y\n";
  for (int row = 0; row < 1500; ++row) many += "steel,1,0\n";
  EXPECT_ERROR(read(many + "#steel,2,1\n", training("y")), "line 1502: '#steel,2,1' may be a comment or a row");
}

TEST(Rows, AQuotedCellMayHoldLineBreaks) {
  std::string file = "\"a\nb\",note,y\r\n", expected;
  for (int row = 0; row < 30; ++row) {
    file += detail::text(row, row % 3 == 0 ? ",plain," : ",\"5,6,7\r\n\r\n# \"\"no\"\"\r\n8,\",", row % 2, "\r\n");
    expected += detail::text(row > 0 ? "; " : "", row, row % 3 == 0 ? " 1 | " : " 0 | ", row % 2);
  }
  Seen const seen = read(file, training("y"));
  EXPECT_EQ(seen.rows, expected);
  EXPECT_EQ(seen.feature_names(), (Names{"a\nb", "note"}));
  EXPECT_EQ(seen.schema.features[1].categories[0], "5,6,7\n\n# \"no\"\n8,");
  EXPECT_ERROR(read(file + "x,plain,0\n", training("y")), "line 93: column 0");
  EXPECT_EQ(read("a,k,y\n1,5\" disk,0\n2,3\" disk,1\n", training("y")).rows, "1 1 | 0; 2 0 | 1");
  EXPECT_ERROR(read("a,k,y\n1,u,0\n2,\",1\n3,\",0\n", training("y")), "line 3: a quoted cell runs over lines");
}

TEST(Rows, ALastRowOfTotalsIsNotTrainedOn) {
  for (std::string const file : {"k,a,y\nu,1,2\nv,3,4\nTotal,4,6\n\n", ",a,y\n0,1,2\n1,3,4\nGRAND TOTAL:,4,6\n",
                                 "k,a,y\n1,1,2\n2,3,4\nmean,2,3\n"})
    EXPECT_ERROR(read(file, training("y")), "line 4, the last row, starts with");
  EXPECT_EQ(read("k,y\naverage,1\ngood,2\naverage,3\n", training("y")).rows, "0 | 1; 1 | 2; 0 | 3");
}

TEST(Rows, ALineOfUnitsIsNamed) {
  EXPECT_ERROR(read("t,p,y\nK,Pa,-\n1,2,3\n4,5,6\n", training("y")),
               "line 2 holds no number, and may be a line of units");
}

TEST(Rows, QueriesComeFromAFileBesideTheData) {
  std::vector<double> const ones(6, 1);
  for (auto const& [label, bytes] :
       std::vector<std::pair<std::string, std::string>>{{"0", "1,1\n1,1\n\n1,1\n1,1\n1,1\n1,1\n"},
                                                        {"", "1 0:1\n1 0:1\n1 0:1\n1 0:1\n1 0:1\n1 0:1\n"},
                                                        {"", file_with({{"x", {6, 1}, ones}, {"y", {6}, ones}})}}) {
    DataFile const file(bytes);
    std::string const queries = file.path() + ".query";
    TableRequest request = training(label);
    request.ranking = true;
    EXPECT_ERROR(read_path(file.path(), request), "ranking needs the query of each row");
    std::ofstream(queries) << "4\r\n0\r\n2\r\n";
    EXPECT_EQ(read_path(file.path(), request).rows, "1 | 1 | 0; 1 | 1 | 0; 1 | 1 | 0; 1 | 1 | 0; 1 | 1 | 2; 1 | 1 | 2");
    for (auto const& share : read_on_ranks(file.path(), request, 3, Split::rows))
      EXPECT_TRUE(share.rows == 0 || share.first_row % 4 == 0) << share.first_row;
    std::ofstream(queries) << "4\n3\n";
    EXPECT_ERROR(read_path(file.path(), request), "it has 6 rows, but the queries in");
    std::remove(queries.c_str());
  }
}

TEST(Rows, OtherFormatsAreNamedWithAWayToConvertThem) {
  EXPECT_ERROR(read("\x93NUMPY\1\0"s, training()), "a NumPy .npy file; convert it with");
  EXPECT_ERROR(read("PK\3\4\0x.npy"s, training()), "a NumPy .npz file");
  EXPECT_ERROR(read("PK\3\4\0xl/workbook.xml"s, training()), "read_excel");
  EXPECT_ERROR(read("PAR1\x15\0"s, training()), "read_parquet");
  EXPECT_ERROR(read("ARROW1\0\0"s, training()), "read_feather");
  EXPECT_ERROR(read("\xfd\x37zXZ\0"s, training()), "unxz");
  EXPECT_ERROR(read("\7\0"s, training()), "neither UTF-8 text nor HDF5");
  EXPECT_EQ(read("PAR1,CDF\n1,2\n", training("CDF")).rows, "1 | 2");
}

}  // namespace
}  // namespace kermes::testing_tables
