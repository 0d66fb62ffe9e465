#include "io/c/calls.hpp"

namespace kermes::model_tests {
namespace {

// A program that was compiled against an earlier header depends on these.
static_assert(sizeof(kermes_array) == 1136 && sizeof(kermes_field) == 112 && sizeof(kermes_data) == 6976 &&
                  sizeof(kermes_validity_options) == 88 && sizeof(kermes_tolerance) == 72 &&
                  sizeof(kermes_closure) == 208 && sizeof(kermes_surrogate_report) == 200 &&
                  sizeof(kermes_tabulation) == 160,
              "take new members from `reserved`");

kermes_field named(char const* name, char const* unit = nullptr) {
  kermes_field field = {};
  field.name = name;
  field.unit = unit;
  return field;
}

class CClosures : public testing::Test {
 protected:
  CClosures() {
    for (int i = 0; i < rows; ++i) {
      double const a = 1 + i * 37 % rows / 256.0, b = 5 + a + i % 11 / 64.0, c = 10 + i % 7;
      x.insert(x.end(), {a, b, c});
      turned.insert(turned.end(), {c, a, b});
      y.push_back(a * b + c);
    }
    data.x = array_of(x.data(), 3);
    data.y = array_of(y.data(), 1);
    data.features = features;
  }

  template <class Make>
  static Owned made(Make const& make) {
    kermes_model* model = nullptr;
    EXPECT_OK(make(&model));
    return {model, kermes_free};
  }

  static std::vector<double> predicted(Owned const& model, std::vector<double> const& of, kermes_kind kind) {
    std::vector<double> values(rows * kermes_columns(model.get(), kind));
    kermes_array const in = array_of(of.data(), 3), out = array_of(values.data(), int(values.size()) / rows);
    EXPECT_OK(kermes_predict(model.get(), &in, kind, &out));
    return values;
  }

  std::vector<double> x, turned, y;
  kermes_field features[3] = {named("a", "m"), named("b"), named("c")};
  kermes_data data = {};
};

TEST_F(CClosures, ABoundModelPredictsAndChecksWithTheSameBits) {
  std::vector<char const*> kinds{"num_round=20", "booster=smooth"};
#ifdef KERMES_KOKKOS_KERNELS
  kinds.push_back("linear_tree=true");
#endif
  for (char const* parameters : kinds) {
    SCOPED_TRACE(parameters);
    Owned model = made([&](auto to) { return kermes_train(&data, nullptr, parameters, nullptr, to); });
    model = made([&](auto to) { return kermes_fit_validity(model.get(), &data, nullptr, to); });
    kermes_field const mine[] = {named("c"), named("a", "m"), named("b")};
    Owned const bound = made([&](auto to) { return kermes_bind(model.get(), mine, 3, to); });
    EXPECT_EQ(predicted(bound, turned, KERMES_VALUE), predicted(model, x, KERMES_VALUE));
    EXPECT_EQ(predicted(bound, turned, KERMES_JACOBIAN)[1], predicted(model, x, KERMES_JACOBIAN)[0]);

    int accepted = 0;
    for (int i = 0; i < rows; ++i) {
      double const moved = i % 2 * 0.4, row[] = {x[3 * i], x[3 * i + 1] + moved, x[3 * i + 2]};
      double const turned_row[] = {row[2], row[0], row[1]};
      double scores[2];
      int answers[2];
      EXPECT_OK(kermes_check_row(model.get(), row, 1, answers, scores));
      EXPECT_OK(kermes_check_row(bound.get(), turned_row, 1, answers + 1, scores + 1));
      EXPECT_EQ(scores[0], scores[1]);
      accepted += answers[1];
    }
    EXPECT_TRUE(accepted > 0.45 * rows && accepted < 0.95 * rows) << accepted;
    EXPECT_FAILS(kermes_save(bound.get(), "unwritten.h5", nullptr), "bound to an order");
  }
}

TEST_F(CClosures, WhatAModelLacksAndWhatALaterHeaderAddsAreErrors) {
  Owned const model = made([&](auto to) { return kermes_train(&data, nullptr, "", nullptr, to); });
  double value = 0, bound = 0;
  int accepted = 0;
  kermes_field field = {};
  kermes_model* none = nullptr;
  EXPECT_FAILS(kermes_predict_row_error(model.get(), x.data(), 1, &value, &bound), "booster=smooth");
  EXPECT_FAILS(kermes_invert_row(model.get(), x.data(), 1, 0, 0, 1, 0, 2, &value), "booster=smooth");
  EXPECT_FAILS(kermes_check_row(model.get(), x.data(), 1, &accepted, nullptr), "kermes_fit_validity");
  EXPECT_FAILS(kermes_get_feature(model.get(), 3, &field), "no feature 3");
  EXPECT_FAILS(kermes_evaluate(model.get(), &data, "rmes", &value), "rmse");
  features[0].unit = "km";
  EXPECT_FAILS(kermes_evaluate(model.get(), &data, nullptr, &value), "km");
  features[1].reserved[0] = 1;
  EXPECT_FAILS(kermes_train(&data, nullptr, "", nullptr, &none), "reserved part of a kermes_field");
  data.reserved[std::size(data.reserved) - 1] = 1;
  EXPECT_FAILS(kermes_train(&data, nullptr, "", nullptr, &none), "reserved part of the kermes_data");
}

TEST_F(CClosures, RefitTakesTheEtaOfAnImportedModel) {
  Owned const model = made([&](auto to) { return kermes_train(&data, nullptr, "num_round=30", nullptr, to); });
  Folder const folder;
  EXPECT_OK(kermes_save(model.get(), (folder / "m.json").c_str(), nullptr));
  Owned const imported = loaded(folder / "m.json");
  for (double& label : y) label += 3;
  kermes_model* none = nullptr;
  EXPECT_FAILS(kermes_refit(imported.get(), &data, 0, nullptr, &none), "eta");
  Owned const moved = made([&](auto to) { return kermes_refit(imported.get(), &data, 0, "eta=0.3", to); });
  double error = 0;
  EXPECT_OK(kermes_evaluate(moved.get(), &data, nullptr, &error));
  EXPECT_LT(error, 0.5);
}

TEST_F(CClosures, AFunctionThatFailsStopsTabulate) {
  kermes_tolerance tolerance = {};
  tolerance.absolute = 1e-3;
  kermes_closure closure = {};
  closure.feature_count = closure.output_count = 1;
  closure.tolerances = &tolerance;
  double const low = 0, high = 1;
  kermes_model* none = nullptr;
  kermes_tabulation tabulation = {};
  kermes_function const failing = [](void*, int64_t, double const*, double*) { return 7; };
  EXPECT_FAILS(kermes_tabulate(&closure, failing, nullptr, &low, &high, &none, &tabulation), "returned 7");
  tolerance.max = 1;
  EXPECT_FAILS(kermes_tabulate(&closure, failing, nullptr, &low, &high, &none, &tabulation), "not has_min or has_max");
  EXPECT_EQ(none, nullptr);
}

}  // namespace
}  // namespace kermes::model_tests
