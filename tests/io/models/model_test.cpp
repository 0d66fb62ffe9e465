#include <cmath>
#include <kermes/importance.hpp>
#include <kermes/limits.hpp>

#include "io/models/support.hpp"

namespace kermes::model_tests {
namespace {

using testing::ElementsAre;

void validate_changed(std::function<void(Model&, Tree&)> const& change) {
  Model model = load_bytes(xgboost_stumps(1));
  change(model, model.trees[0]);
  validate(model);
}

#define EXPECT_INVALID(change, text) \
  EXPECT_ERROR(validate_changed([]([[maybe_unused]] Model& model, [[maybe_unused]] Tree& tree) { change; }), text)

TEST(Model, RefusesWhatPredictionWouldTrust) {
  EXPECT_INVALID(model.features.clear(), "0 features");
  EXPECT_INVALID(model.features[0].scaling.scale = 0, "scale not 0");
  EXPECT_INVALID(model.features.emplace_back().name = "b", "name all features or none");
  EXPECT_INVALID(model.outputs.clear(), "0 outputs for 1 intercepts");
  EXPECT_INVALID(model.intercepts[0] = NAN, "intercept is not finite");
  EXPECT_INVALID(model.link = Link(77), "unknown link 77");
  EXPECT_INVALID(model.classes.resize(3), "3 classes");
  EXPECT_INVALID(model.round_ends[0] = 2, "rounds hold 2 trees");
  EXPECT_INVALID(model.best_round = 1, "best round is 1");
  EXPECT_INVALID(tree.output = 1, "from output 1");
  EXPECT_INVALID(tree.width = 2, "adds to 2 margins");
  EXPECT_INVALID(tree.nodes[0].left = 0, "in tree 0, node 0 has child 0");
  EXPECT_INVALID(tree.nodes[0].left = 2, "node 0 has child 2");
  EXPECT_INVALID(tree.nodes[0].feature = 1, "splits feature 1");
  EXPECT_INVALID(tree.nodes[0].threshold = NAN, "threshold of NaN");
  EXPECT_INVALID(tree.nodes[0].category_set = 0, "category set 0");
  EXPECT_INVALID(tree.nodes[2].left = 0, "leaf number 0");
  EXPECT_INVALID(tree.nodes.emplace_back(), "node 3 has no parent");
  EXPECT_INVALID(tree.leaf_values.pop_back(), "1 leaf values");
  EXPECT_INVALID(tree.leaf_values[0] = INFINITY, "leaf value is not finite");
  EXPECT_INVALID(tree.linear_leaves.resize(1), "1 linear leaves");
  EXPECT_INVALID(tree.linear_leaves.resize(2), "0 coefficients");
}

void make_chain(Tree& tree, int depth) {
  tree.nodes.assign(2 * depth + 1, Node());
  for (int level = 0; level < depth; ++level) {
    tree.nodes[2 * level].feature = 0;
    tree.nodes[2 * level].left = 2 * level + 1;
    tree.nodes[2 * level + 1].left = level;
  }
  tree.nodes.back().left = depth;
  tree.leaf_values.assign(depth + 1, 0);
}

TEST(Model, LimitsDepth) {
  validate_changed([](Model&, Tree& tree) { make_chain(tree, limits::depth); });
  EXPECT_INVALID(make_chain(tree, limits::depth + 1), "deeper than the limit");
}

TEST(Model, FirstRoundsDropsTheRest) {
  Model model = load_bytes(xgboost_stumps(3));
  model.best_round = 2;
  EXPECT_EQ(content_hash(first_rounds(model, 2)), content_hash(load_bytes(xgboost_stumps(2))));
  EXPECT_EQ(content_hash(first_rounds(model, 0)), content_hash(load_bytes(xgboost_stumps(0))));
  EXPECT_ERROR(first_rounds(model, 4), "the model has 3");
}

TEST(Model, BytesHoldItWhole) {
  Model const model = sample_model();
  std::string const bytes = to_bytes(model);
  EXPECT_EQ(content_hash(from_bytes(bytes)), content_hash(model));
  for (std::size_t size = 0; size < bytes.size(); size += 7)
    EXPECT_ERROR(from_bytes(bytes.substr(0, size)), "not a whole model");
}

TEST(Model, Importances) {
  Model model = load_bytes(xgboost_stumps(2));
  model.features.emplace_back();
  model.trees[0].nodes[0].gain = 6;
  model.trees[1].nodes[0].gain = 2;
  model.trees[1].nodes[0].cover = 10;
  EXPECT_THAT(importances(model, Importance::weight), ElementsAre(2, 0));
  EXPECT_THAT(importances(model, Importance::gain), ElementsAre(4, 0));
  EXPECT_THAT(importances(model, Importance::total_gain), ElementsAre(8, 0));
  EXPECT_THAT(importances(model, Importance::cover), ElementsAre(5, 0));
  EXPECT_THAT(importances(model, Importance::total_cover), ElementsAre(10, 0));
}

}  // namespace
}  // namespace kermes::model_tests
