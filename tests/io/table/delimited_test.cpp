#include "io/table/reading.hpp"
#include "text/lines.hpp"

namespace kermes::testing_tables {
namespace {

using Names = std::vector<std::string>;

std::string repeated(std::string const& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Delimited, OrdinaryFilesGiveTheCleanFilesResult) {
  for (std::string const file : {
           "a,b,y\n1.5,-2,0\n1000,4,1\n",
           "a\tb\ty\n1.5\t-2\t0\n1000\t4\t1\n",
           "a;b;y\n1.5;-2;0\n1000;4;1\n",
           "a|b|y\n1.5|-2|0\n1000|4|1\n",
           "a;b;y\n1,5;-2;0\n1000,0;4;1\n",
           "a b y\n1,5 -2 0\n1000,0 4,0 1\n",
           "a,b,y\n\"1,5\",-2,0\n1000,4,1\n",
           "   a    b  y\n 1.5   -2\t0 \n1000    4  1  # last\n",
           "a,b,y\r\n1.5,-2,0\r\n1000,4,1\r\n\x1a",
           "a,b,y\r1.5,-2,0\r1000,4,1\r",
           "\xef\xbb\xbf\"a\",\"b\",\"y\"\n\"1.5\",\"-2\",\"0\"\n\"1000\",\"4\",\"1\"",
           " a , b , y \n 1.5 , -2 , 0 \n 1000 ,\t\"4\" , 1 \n",
           "\n\na,b,y\n\n1.5,-2,0\n  \n,,\n1000,4,1\n\n\n",
           "# run 7, step 3\na,b,y\n1.5,-2,0\n  # 9,9,9\n1000,4,1\n",
           "# a b y\n1.5 -2 0\n1000 4 1\n",
           "Shock tube, run 7\n\na,b,y\n1.5,-2,0\n1000,4,1\n",
           "Shock tube,,\nExported,2024,\n,,\na,b,y\n1.5,-2,0\n1000,4,1\n",
           "Shock tube data\na b y\n1.5 -2 0\n1000 4 1\n",
           "sep=;\na;b;y\n1.5;-2;0\n1000;4;1\n",
           "a,b,y,\n1.5,-2,0,\n1000,4,1,\n",
           "a,b,y\n1.5,-2,0,\n1000,4,1,\n",
           ",a,b,y\n0,1.5,-2,0\n1,1000,4,1\n",
           "y,a,b\n0,+1.5,\u22122\n1.,1.0D+03,.4e1\n",
       }) {
    Seen const seen = read(file, training("y"));
    EXPECT_EQ(seen.rows, "1.5 -2 | 0; 1000 4 | 1") << file;
    EXPECT_EQ(seen.feature_names(), (Names{"a", "b"})) << file;
    EXPECT_FALSE(seen.doubles);
  }
}

TEST(Delimited, FindsOutWhetherThereIsAHeader) {
  for (std::string const file :
       {"1,2,0\n3,4,1\n", "a,b,y\n1,2,0\n3,4,1\n", "Title\n1,2,0\n3,4,1\n", "Title,,\na,b,y\n1,2,0\n3,4,1\n",
        "The run of 3 May\n1 2 0\n3 4 1\n", "1,2,0,\n3,4,1,\n", "# a,b,y\n1,2,0\n3,4,1\n"})
    EXPECT_EQ(read(file, training("2")).rows, "1 2 | 0; 3 4 | 1") << file;
  EXPECT_EQ(read("u,1\nv,2\n", training("-1")).rows, "0 | 1; 1 | 2");
  EXPECT_EQ(read("u,no\nv,yes\nu,no\n", training("1", Labels::two_classes)).rows, "0 | 0; 1 | 1; 0 | 0");
  EXPECT_EQ(read("1,2,\n" + repeated("1,2,\n", 2000) + "1,2,3\n", training("0")).schema.features.size(), 2U);
}

TEST(Delimited, AnAmbiguousFileNamesTheFlagThatSettlesIt) {
  std::string const years = "id,2019,2020\n1,2,3\n4,5,6\n";
  EXPECT_ERROR(read(years, training("2")), "--header or --no-header");
  EXPECT_ERROR(read("0,1,2\n0.5,1,1\n", training("2")), "--header or --no-header");
  TableRequest request = training("2");
  request.text.header = true;
  EXPECT_EQ(read(years, request).rows, "1 2 | 3; 4 5 | 6");

  std::string const commas = "a\ty\n1,250\t0\n";
  EXPECT_ERROR(read(commas, training("y")), "line 2: '1,250' may have a decimal comma");
  request = training("y");
  request.text.decimal = ',';
  EXPECT_EQ(read(commas, request).rows, "1.25 | 0");

  std::string const titled = "run,7\n1,2,3\n4,5,6\n";
  EXPECT_ERROR(read(titled, training("2")), "--skip 1");
  request = training("2");
  request.text.skip_lines = 1;
  EXPECT_EQ(read(titled, request).rows, "1 2 | 3; 4 5 | 6");
}

TEST(Delimited, MissingValuesAndQuotedText) {
  EXPECT_EQ(read("a,b,c,d,e,y\n,NA,nan,?,#N/A,0\n1,2,3,4,inf,1\n", training("y")).rows,
            "_ _ _ _ _ | 0; 1 2 3 4 inf | 1");
  EXPECT_EQ(read("a,y\n#N/A,0\n1,1\n", training("y")).rows, "_ | 0; 1 | 1");
  TableRequest request = training("y");
  request.text.missing_words = {"-999"};
  EXPECT_EQ(read("a,y\n-999,0\n1,1\n", request).rows, "_ | 0; 1 | 1");

  Seen const seen = read("\"密度, ρ\",y\n\"5\"\" disk\",0\n\"a,b\",1\n?,0\nNa,1\n", training("y"));
  EXPECT_EQ(seen.rows, "0 | 0; 2 | 1; _ | 0; 1 | 1");
  EXPECT_EQ(seen.schema.features[0].name, "密度, ρ");
  EXPECT_EQ(seen.schema.features[0].categories, (Names{"5\" disk", "Na", "a,b"}));
  EXPECT_EQ(read("a,y\n1.0-100,0\n", training("y")).rows, "1e-100 | 0");
}

TEST(Delimited, ATypingErrorIsReportedAndMakesNoCategories) {
  std::string const rows = repeated("1.5,2,0\n", 1500);
  EXPECT_ERROR(read("a,b,y\n" + rows + "\n1.5,2x,0\n" + rows, training("y")), "line 1503: column 1 (b) holds '2x'");
  EXPECT_ERROR(read("a,b,y\n1.5,O,0\n" + rows, training("2")), "line 2: column 1 (b) holds 'O'");
  EXPECT_ERROR(read("1.5,O,0\n" + rows, training("2")), "line 1 may be a header or a row: column 1 holds 'O'");
  EXPECT_ERROR(read("a,y\n1,0\n2,1\n3,l\n", training("y", Labels::two_classes)), "line 4: column 1 (y) holds 'l'");
  EXPECT_ERROR(read("a,y\n12%,0\n15%,1\n", training("y")), "line 2: column 0 (a) holds '12%'");
  EXPECT_ERROR(read("a,y\n300 K,0\n1.5K,1\n", training("y")), "line 2: column 0 (a) holds '300 K'");
  EXPECT_ERROR(read("a,y\n1-,0\n2-,1\n", training("y")), "line 2: column 0 (a) holds '1-'");
  EXPECT_ERROR(read("a,y\n-,0\n-,1\n-,1\n2.5,0\n3.5,1\n", training("y")), "--missing '-'");
  EXPECT_ERROR(read("a,b,y\n" + rows + "1,2\n", training("y")), "line 1502: there are 2 cells, but the table has 3");
  EXPECT_ERROR(read("a,b,y\n1,2\n" + rows, training("y")), "line 2: there are 2 cells");
  EXPECT_ERROR(read("1,2\n" + rows, training("2")), "line 1");
  EXPECT_ERROR(read("a,b,y\n" + rows + "1,\"2,0\n", training("y")), "line 1502: the quote in column 1 is not closed");
}

TEST(Delimited, Categories) {
  Seen const late = read("a,y\n" + repeated(",0\n", 1500) + "v,1\nu,1\n7,0\n", training("y"));
  EXPECT_EQ(late.schema.features[0].categories, (Names{"7", "u", "v"}));
  EXPECT_EQ(read("a,y\n11th,0\n10-19,1\nu v,0\n\u00a0u\u00a0v,1\n", training("y")).rows, "1 | 0; 0 | 1; 2 | 0; 2 | 1");
  TableRequest request = training("y");
  request.columns.categorical = "a,b";
  Seen const declared = read("a,b,y\n5,10,0\n2.0,-1,1\n2,9,0\n", request);
  EXPECT_EQ(declared.rows, "5 2 | 0; 2 0 | 1; 2 1 | 0");
  EXPECT_EQ(declared.schema.features[0].categories, Names{});
  EXPECT_EQ(declared.schema.features[1].categories, (Names{"-1", "9", "10"}));
  EXPECT_EQ(read("b,a\n1e1,3\n", prediction(declared.schema)).rows, "3 2");
}

TEST(Delimited, PredictionKeepsTheTrainingsCodesAndColumns) {
  Schema const known = read("k,x,y\na,1,0\nb,2,1\nc,3,0\n", training("y")).schema;
  EXPECT_EQ(read("x,note,k\n5,hello,c\n", prediction(known)).rows, "2 5");
  Seen const unknown = read("k,x\nd,5\nc,6\n,\n", prediction(known));
  EXPECT_EQ(unknown.rows, "_ 5; 2 6; _ _");
  EXPECT_THAT(unknown.warnings,
              testing::ElementsAre(testing::HasSubstr("such as 'd'"), testing::HasSubstr("bare delimiters (1)")));
  EXPECT_EQ(read("c,5\n", prediction(known)).rows, "2 5");
  EXPECT_EQ(read("1\t5\n\t\n", prediction(known)).rows, "1 5; _ _");
  EXPECT_EQ(read("k,x\n", prediction(known)).rows, "");
  EXPECT_ERROR(read("k,z\na,1\n", prediction(known)), "no column is named 'x'");
  EXPECT_ERROR(read("k,x\na,one\n", prediction(known)), "line 2: column 1 (x) holds 'one'");
  EXPECT_ERROR(read("a,1,0\n", prediction(known)), "3 feature columns, but the model has 2");
  TableRequest request = prediction(known);
  request.columns.label = "0";
  EXPECT_EQ(read("9,b,1\n", request).rows, "1 1");
  request = prediction(known);
  request.columns.features = "1,0";
  EXPECT_EQ(read("k,x\nc,5\n", request).rows, "2 5");
  EXPECT_EQ(read("size,kind\n5,c\n", request).rows, "2 5");
}

TEST(Delimited, Classes) {
  Seen const from_one = read("1,10\n2,1\n3,2\n", training("1", Labels::classes));
  EXPECT_EQ(from_one.rows, "1 | 2; 2 | 0; 3 | 1");
  EXPECT_EQ(from_one.schema.classes, (Names{"1", "2", "10"}));
  EXPECT_EQ(read("1,0\n2,1\n3,2\n", training("1", Labels::classes)).schema.classes, Names{});
  EXPECT_EQ(read("1,4\n2,1\n", training("1", Labels::numbered_classes)).rows, "1 | 4; 2 | 1");
  EXPECT_EQ(read("1,1\n2,-1\n", training("1", Labels::two_classes)).rows, "1 | 1; 2 | 0");
  EXPECT_EQ(read("1,1\n2,0.25\n", training("1", Labels::two_classes)).rows, "1 | 1; 2 | 0.25");
  EXPECT_ERROR(read("x,y\n1,a\n2,b\n3,c\n", training("y", Labels::two_classes)), "they are a, b, c");
  EXPECT_ERROR(read("x,y\n1,a\n2,b\n", training("y")), "objective=binary:logistic");

  Schema const known = read("x,y\n1,>50K\n2,<=50K\n", training("y", Labels::two_classes)).schema;
  TableRequest request = training("", Labels::classes);
  request.known = &known;
  EXPECT_EQ(read("x,y\n1,>50K\n", request).rows, "1 | 1");
  EXPECT_ERROR(read("x,y\n1,>50K\n2,>50K.\n", request), "row 1 has the unknown label '>50K.'");
}

TEST(Delimited, ValuesBeyondFloatStayDoubles) {
  Seen const tiny = read("a,b,y\n1,1,0\n2,1e-49,1\n", training("y"));
  EXPECT_TRUE(tiny.doubles);
  EXPECT_EQ(tiny.rows, "1 1 | 0; 2 1e-49 | 1");
  EXPECT_EQ(read("a,y\n1e60,1e-49\n", training("y")).rows, "1e+60 | 1e-49");
  TableRequest request = training("y");
  request.columns.log = "a,y";
  request.columns.offsets = {"a=1e9"};
  request.columns.units = {"y=Pa"};
  Seen const scaled = read("a,y\n2,1\n", request);
  EXPECT_TRUE(scaled.doubles);
  EXPECT_EQ(scaled.schema.features[0].scaling.offset, 1e9);
  EXPECT_EQ(scaled.schema.outputs[0].scaling.transform, Transform::log);
  EXPECT_EQ(scaled.schema.outputs[0].unit, "Pa");
}

TEST(Delimited, ColumnsTakeTheirRoles) {
  std::string const file = "id,a,w,q,m,junk,b,y,z\n9007199254740993,1,2,3,4,x,5,6,7\n";
  TableRequest request = training("7-8");
  request.columns.weight = "w";
  request.columns.group = "q";
  request.columns.row_id = "0";
  request.columns.base_margin = "m";
  request.columns.ignore = "junk";
  EXPECT_EQ(read(file, request).rows, "1 5 | 6 7 | 2 | 3 | 9007199254740993 | 4");
  request.columns.features = "b,w";
  EXPECT_ERROR(read(file, request), "column 2 (w) was chosen twice");
  EXPECT_ERROR(read(file, training("junc")), "did you mean 'junk'?");
  EXPECT_ERROR(read(file, training("9")), "numbered 0 to 8");
  EXPECT_ERROR(read(file, training()), "--label");
  EXPECT_ERROR(read("a,a,y\n1,2,3\n", training("y")), "two columns are named 'a'");
}

TEST(Delimited, RanksShareTheRowsAndKeepQueriesWhole) {
  std::string bytes = "q,x,y\n";
  for (int row = 0; row < 400; ++row) bytes += detail::text("query", 100 + row / 7, ",1,0\n");
  TableRequest request = training("y");
  request.columns.group = "q";
  std::int64_t rows = 0;
  for (auto const& share : read_on_ranks(DataFile(bytes).path(), request, 4, Split::rows)) {
    EXPECT_EQ(share.first_row, rows);
    EXPECT_EQ(share.first_row % 7, 0);
    EXPECT_NEAR(share.rows, 100, 8);
    rows += share.rows;
  }
  EXPECT_EQ(rows, 400);
}

TEST(Delimited, RefusesWhatIsNoTableOrPastTheLimits) {
  EXPECT_ERROR(read("", training("0")), "no rows");
  EXPECT_ERROR(read("a,y\n", training("y")), "no rows");
  EXPECT_ERROR(read("\xff\xfey", training("y")), "UTF-16");
  EXPECT_ERROR(read("\x1f\x8b\x08", training("y")), "gunzip");
  EXPECT_ERROR(read({"PK\3\4\0\0", 6}, training("y")), "a zip archive");
  EXPECT_ERROR(read_path("no/such.csv", training("y")), "no/such.csv: cannot read it: No such file");
  EXPECT_ERROR(read_path(".", training("y")), "Is a directory");
  EXPECT_ERROR(detail::read_table(DataFile(std::string(detail::longest_line + 1, '1')).path(), training("0")),
               "longer than the limit");
  std::string names = "k,y\n";
  for (int row = 0; row <= limits::categories; ++row) names += detail::text('n', row, ",0\n");
  EXPECT_ERROR(read_on_ranks(DataFile(names).path(), training("y"), 2, Split::rows), "--ignore 0");
  EXPECT_ERROR(detail::Block(detail::Number::float32, 1 << 30, 1 << 20), "need 4294967297 MiB of host memory");
}

}  // namespace
}  // namespace kermes::testing_tables
