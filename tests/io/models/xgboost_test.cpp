#include <cmath>

#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

std::vector<float> intercepts(std::string const& objective, std::string const& score,
                              std::string const& classes = "0") {
  return load_bytes(xgboost_stumps(0, {{"reg:squarederror", objective},
                                       {"base_score\":\"0", "base_score\":\"" + score},
                                       {"num_class\":\"0", "num_class\":\"" + classes}}))
      .intercepts;
}

Model stump_with(std::string const& from, std::string const& to) { return load_bytes(xgboost_stumps(1, {{from, to}})); }

TEST(Xgboost, InterceptsGoThroughTheLink) {
  EXPECT_THAT(intercepts("multi:softprob", "5E-1", "3"), ElementsAre(.5F, .5F, .5F));
  EXPECT_THAT(intercepts("multi:softprob", "[1E-1,2E-1,7E-1]", "3"), ElementsAre(.1F, .2F, .7F));
  EXPECT_THAT(intercepts("binary:logistic", "0.2"), ElementsAre(FloatNear(-1.386294F, 1e-6F)));
  EXPECT_THAT(intercepts("count:poisson", "3000"), ElementsAre(FloatNear(8.006368F, 1e-6F)));
  EXPECT_THAT(intercepts("binary:logitraw", "0.2"), ElementsAre(.2F));
}

TEST(Xgboost, RefusesBrokenTrees) {
  EXPECT_ERROR(stump_with("[1,-1,-1]", "[7,-1,-1]"), "in tree 0, a child index points outside the tree");
  EXPECT_ERROR(stump_with("[2,-1,-1]", "[0,-1,-1]"), "points to an ancestor");
  EXPECT_ERROR(stump_with("num_nodes\":\"3", "num_nodes\":\"200000000"), "has 3 values, but needs 200000000");
  EXPECT_ERROR(stump_with("num_feature\":\"1", "num_feature\":\"4000000000"), "num_feature is 4000000000");
  EXPECT_ERROR(stump_with("indices\":[0", "indices\":[5"), "splits feature 5");
  EXPECT_ERROR(stump_with("[1.0,-1.0,", "[1.0,NaN,"), "leaf value nan");
  EXPECT_ERROR(stump_with("\"split_indices\"", "\"other\""), "split_indices");
}

TEST(Xgboost, RefusesWhatItCannotReproduce) {
  EXPECT_ERROR(stump_with("reg:squarederror", "reg:future"), "reg:future is unknown");
  EXPECT_ERROR(stump_with("\"gbtree\"", "\"gblinear\""), "gblinear");
  EXPECT_ERROR(load_bytes(xgboost_stumps(1, {{"type\":[0", "type\":[1"}, {"categories\":[0", "categories\":[70000"}})),
               "category code 70000");
}

TEST(Xgboost, RefusesDeepNestingAndFalseCounts) {
  EXPECT_ERROR(load_bytes("{\"a\":" + std::string(100000, '[')), "nested deeper than the limit of 64");
  EXPECT_ERROR(load_bytes("{U\1a" + std::string(100000, '[')), "nested deeper than the limit of 64");
  EXPECT_ERROR(load_bytes("{U\1a[$d#l\x7f\x7f\x7f\x7f"), "which the file does not hold");
}

TEST(Xgboost, RefusesTruncatedFiles) {
  for (char const* name : {"squared.json", "logistic.ubj"}) {
    std::string const bytes = detail::read_file(std::string("tests/io/models/reference/xgboost-3.4.2-") + name);
    for (std::size_t size = 2; size < bytes.size(); size += 499)
      EXPECT_ERROR(load_bytes(bytes.substr(0, size)), "cut short");
  }
}

TEST(Xgboost, ReadsCategoryNames) {
  auto const names = [](std::string const& encoding) {
    return stump_with("\"tree_info\"", "\"cats\":{\"enc\":[" + encoding + "]},\"tree_info\"").features[0].categories;
  };
  EXPECT_THAT(names(R"({"offsets":[0,1,3],"values":[97,-61,-97]})"), ElementsAre("a", "ß"));
  EXPECT_THAT(names(R"({"type":15,"values":[30,-4]})"), ElementsAre("30", "-4"));
}

TEST(Xgboost, ExportKeepsNamesAndNumbers) {
  Model model = load_bytes(xgboost_stumps(2, {{"[1.0,", "[-Infinity,"}, {"[1.0,", "[Infinity,"}}));
  model.features[0].name = "true \"NaN\" \\";
  model.features.push_back({{"ρ", "", "", {}}, true, {"null", "ß"}, false});
  model.best_round = 0;
  EXPECT_EQ(to_bytes(through("model.json", model)), to_bytes(model));
}

TEST(Xgboost, ExportRefusesWhatXgboostLacks) {
  Model const stump = load_bytes(xgboost_stumps(1));
  Model linear = stump, scaled = stump, rooted = stump, zeroed = stump;
  linear.trees[0].linear_leaves.assign(2, {{}, {1.0}});
  scaled.features[0].scaling.transform = Transform::log;
  rooted.link = Link::signed_square;
  zeroed.features[0].zero_is_missing = true;
  EXPECT_ERROR(through("model.json", linear), "cannot express linear leaves");
  EXPECT_ERROR(through("model.json", scaled), "scaling of feature 0");
  EXPECT_ERROR(through("model.json", rooted), "output transform");
  EXPECT_ERROR(through("model.json", zeroed), "zero is missing");
}

TEST(Xgboost, ExportRefusesWhatFloat32OrNanCannotHold) {
  Model fine = load_bytes(xgboost_stumps(1)), marked = fine;
  fine.features[0].is_double = true;
  marked.missing_values = {-999};
  EXPECT_ERROR(through("model.json", fine), "need doubles");
  EXPECT_ERROR(through("model.ubj", marked), "-999 stands for a missing value");
  EXPECT_ERROR(through("model.json", load_bytes(lightgbm_stump({{"threshold=1", "threshold=1e40"}}))), "past float32");

  Model times = load_bytes(lightgbm_stump({{"threshold=1", "threshold=1700000010.5"}}));
  EXPECT_EQ(through("model.json", times).trees[0].nodes[0].threshold, 1700000128);
  times.trees.push_back(times.trees[0]);
  times.round_ends.push_back(2);
  times.trees[1].nodes[0].threshold += 20;
  EXPECT_ERROR(through("model.json", times), "which are one float32");
}

TEST(Xgboost, KeepsTheWrappersMissingValue) {
  auto const markers = [](std::string const& value) {
    return stump_with("attributes\":{", R"(attributes":{"scikit_learn":"{\"missing\": )" + value + "}\"")
        .missing_values;
  };
  EXPECT_THAT(markers("-999.9"), ElementsAre(-999.9));
  EXPECT_THAT(markers("NaN"), ElementsAre());
}

}  // namespace
}  // namespace kermes::model_tests
