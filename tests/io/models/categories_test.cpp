#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A stump on the first of three features.
Model with_lists(std::string const& ranges, std::string const& lists, std::string const& threshold = "1.5") {
  return load_bytes(lightgbm_stump({{"idx=0", "idx=2"},
                                    {"Column_0", "a b c"},
                                    {"[0:2]", ranges},
                                    {"threshold=1", "threshold=" + threshold},
                                    {"null", lists}}));
}

std::string exported(Model const& model) {
  Folder const folder;
  save(model, folder / "model.json");
  return detail::read_file(folder / "model.json");
}

Model with_encoding(std::string const& encoding, std::string const& version = "3,4") {
  return load_bytes(
      xgboost_stumps(1, {{"3,4", version}, {"\"tree_info\"", "\"cats\":{\"enc\":[" + encoding + "]},\"tree_info\""}}));
}

TEST(Categories, LightgbmsOrderedOnesAreFoundAmongTheNumbers) {
  Model const model = with_lists("[0:3] [0:1] -1:0:1", R"([[1, 2, 6, 26], ["ice", "fog"]])");
  EXPECT_THAT(model.features[0].categories, ElementsAre("1", "2", "6", "26"));
  EXPECT_TRUE(model.features[0].categorical);
  EXPECT_FALSE(model.features[1].categorical);
  EXPECT_THAT(model.features[2].categories, ElementsAre("ice", "fog"));
  EXPECT_THAT(with_lists("[0:2] [0:2] [0:9]", "[[5, 7, 9]]", "0.37").features[1].categories,
              ElementsAre("5", "7", "9"));
  EXPECT_THAT(with_lists("-1:0:70 [0:1] [-1:1]", "[[5, 7]]").features[1].categories, ElementsAre("5", "7"));
}

TEST(Categories, LightgbmsAreSpeltAsPandasWritesThem) {
  auto const names = [](std::string const& list) {
    return with_lists("0:1 [-1:1] [-1:1]", "[" + list + "]").features[0].categories;
  };
  EXPECT_THAT(names("[0.1, 2.0, 1e+300, Infinity]"), ElementsAre("0.1", "2.0", "1e+300", "inf"));
  EXPECT_THAT(names("[0.10000000149011612, 0.5]"), ElementsAre("0.10000000149011612", "0.5"));
  EXPECT_THAT(names("[false, true]"), ElementsAre("False", "True"));
  EXPECT_THAT(names("[-3, 9007199254740993]"), ElementsAre("-3", "9007199254740993"));
  EXPECT_THAT(names(R"(["\u00e9 NaN", "007", ""])"), ElementsAre("é NaN", "007", ""));
}

TEST(Categories, AreNeverGuessedBetweenTwoFeatures) {
  EXPECT_ERROR(with_lists("[0:2] [0:2] [0:9]", "[[5, 7, 9]]"), "features 0 and 1 both fit");
  EXPECT_ERROR(with_lists("[0:9] [0:9] [0:9]", "[[5, 7, 9]]"), "fit none");
  EXPECT_THAT(with_lists("[0:2] [0:2] [0:9]", "[null, [5, 7, 9], null]").features[1].categories,
              ElementsAre("5", "7", "9"));
  EXPECT_THAT(with_lists("[0:2] [0:2] [0:9]", "[[0, 1, 2]]").note, IsEmpty());
  Model const words = with_lists("[0:2] [0:2] [0:9]", R"([["a", "b", "c"]])");
  EXPECT_THAT(words.features[0].categories, IsEmpty());
  EXPECT_THAT(words.note, HasSubstr("both fit"));
}

TEST(Categories, KeepTheirTypeOnTheWayToXgboost) {
  EXPECT_THAT(exported(with_lists("[0:3] [-1:1] [-1:1]", "[[26, 2, 6, 1]]")),
              testing::AllOf(HasSubstr(R"({"type":15,"values":[26,2,6,1]})"), HasSubstr(R"("sorted_idx":[3,1,2,0])")));
  EXPECT_THAT(exported(with_lists("0:1 [-1:1] [-1:1]", R"([["1", "2"]])")),
              HasSubstr(R"({"offsets":[0,1,2],"values":[49,50]})"));
  for (char const* encoding : {R"({"type":13,"values":[-1,5]})", R"({"type":12,"values":[1,40000]})",
                               R"({"offsets":[0,1,2],"values":[49,50]})"})
    EXPECT_THAT(exported(through("model.h5", with_encoding(encoding))), HasSubstr(encoding));
  EXPECT_THAT(with_encoding(R"({"type":12,"values":[-25536]})").features[0].categories, ElementsAre("40000"));
  EXPECT_THAT(exported(with_encoding(R"({"offsets":[0,1,3],"values":[97,-61,-97]})")),
              HasSubstr(R"("sorted_idx":[1,0])"));
}

TEST(Categories, WithoutNamesAreTheirOwnValuesUnlessXgboostCodedThem) {
  Model model = load_bytes(xgboost_stumps(1, {{"type\":[0", "type\":[1"}}));
  EXPECT_THAT(exported(model), testing::Not(HasSubstr("cats")));
  model.features[0].note.clear();
  EXPECT_THAT(exported(model), HasSubstr(R"({"type":15,"values":[0,1,2,)"));
  EXPECT_EQ(to_bytes(through("model.json", model)), to_bytes(model));
}

TEST(Categories, ThatXgboostDamagedAreLeftOut) {
  Model const model = with_encoding(R"({"offsets":[0,2,3,4,6],"values":[97,98,122,-61,-87,-26]})", "3,2");
  EXPECT_THAT(model.features[0].categories, IsEmpty());
  EXPECT_THAT(model.note, HasSubstr("damaged the category names of feature 0"));
}

}  // namespace
}  // namespace kermes::model_tests
