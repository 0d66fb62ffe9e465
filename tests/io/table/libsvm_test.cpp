#include "io/table/reading.hpp"

namespace kermes::testing_tables {
namespace {

TEST(Libsvm, ReadsQueriesCommentsAndEmptyRows) {
  EXPECT_EQ(
      read("# made today\r\n+1 qid:7 2:0.5 0:1 #doc = a:b 9:9\r\n\r\n0 qid:7\r\n2\tqid:3\t1:1.0D+03 ", training()).rows,
      "1 _ 0.5 | 1 | 7; _ _ _ | 0 | 7; _ 1000 _ | 2 | 3");
  EXPECT_EQ(read("0\n1 1:nan 0:0\n1\n", training()).rows, "_ _ | 0; 0 _ | 1; _ _ | 1");
  EXPECT_EQ(read("1 0:1\n-1 0:1e-49\n", training("", Labels::two_classes)).rows, "1 | 1; 1e-49 | 0");
}

TEST(Libsvm, RanksAgreeOnClassesAndColumns) {
  DataFile const file("0 0:1 1:1\n0 0:2 1:2\n1 9:1\n2 9:2\n");
  for (auto const& share : read_on_ranks(file.path(), training("", Labels::classes), 2, Split::rows)) {
    EXPECT_EQ(share.rows, 2);
    EXPECT_EQ(share.class_count, 3);
    EXPECT_EQ(share.own_features.size(), 10);
  }
}

TEST(Libsvm, RanksKeepQueriesWhole) {
  std::string bytes;
  for (int row = 0; row < 90; ++row) bytes += detail::text("1 qid:", row / 40, " 1:1\n");
  for (auto const& share : read_on_ranks(DataFile(bytes).path(), training(), 5, Split::rows))
    EXPECT_TRUE(share.rows == 0 || share.first_row % 40 == 0) << share.first_row;
}

TEST(Libsvm, PredictionHasTheModelsWidth) {
  Schema const known = read("1 2:1\n", training()).schema;
  EXPECT_EQ(read("0:4\n1:5\n", prediction(known)).rows, "4 _ _; _ 5 _");
  Seen const wider = read("0 1:5 8:1\n", prediction(known));
  EXPECT_EQ(wider.rows, "_ 5 _");
  EXPECT_THAT(wider.warnings, testing::ElementsAre(testing::HasSubstr("indices from 3 on")));
}

TEST(Libsvm, NamesTheLineOfAFault) {
  std::string const good = "1 1:1\n0 2:1\n";
  EXPECT_ERROR(read(good + "1 1:x\n", training()), "line 3: index 1 holds 'x'");
  EXPECT_ERROR(read(good + "1 1:\n", training()), "line 3: index 1 holds ''");
  EXPECT_ERROR(read(good + "1 -1:1\n", training()), "line 3: '-1:1' is not of the form INDEX:VALUE");
  EXPECT_ERROR(read(good + "1 2:1 7\n", training()), "line 3: '7' is not of the form");
  EXPECT_ERROR(read(good + "1 2:1 1:1 2:3\n", training()), "line 3: index 2 occurs twice");
  EXPECT_ERROR(read(good + "1 4000000000:1\n", training()), "line 3: index 4000000000 is past the limit");
  EXPECT_ERROR(read(good + "1 qid:1 1:1\n", training()), "line 3: some lines have a qid:");
  EXPECT_ERROR(read(good + "1,2 1:1\n", training()), "line 3: the label '1,2' is not a number");
  EXPECT_ERROR(read(good + "1:1\n", training()), "line 3: the label is missing");
}

TEST(Libsvm, TimesOfDayDoNotMakeAFileSparse) {
  EXPECT_EQ(read("1 12:30 5\n0 12:45 6\n", training("0")).rows, "0 5 | 1; 1 6 | 0");
}

}  // namespace
}  // namespace kermes::testing_tables
