#include <kermes/validity.hpp>

#include "support/errors.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

/// A density from 1 to 2, and an energy from 1000 to 2000.
Problem states() {
  Problem problem{2, {}, {}};
  for (int row = 0; row < 4000; ++row) {
    problem.x.insert(problem.x.end(), {1.5 + draw(1, row) / 2, 1500 + 500 * draw(2, row)});
    problem.y.push_back(problem.at(row, 0) * problem.at(row, 1));
  }
  problem.features.resize(2);
  problem.features[0].name = "density";
  problem.features[1].name = "energy";
  return problem;
}

Model fitted(Problem const& problem, Numbers const& missing_values = {}) {
  Model model = trained(states(), {{"num_round", "1"}});
  model.missing_values = missing_values;
  model.validity = fit_validity(Device(), model, Placed(problem).data);
  return model;
}

struct Verdict {
  ValidityCheck check;
  double row[2];
  int* accepted;

  KOKKOS_FUNCTION void operator()(std::int64_t) const { *accepted = int(check.accepts(row)); }
};

bool accepts(ValidityCheck const& check, double first, double second) {
  auto const accepted = detail::make_array<int>(Device(), "accepted", 1);
  detail::for_each(Device(), "verdict", 1, Verdict{check, {first, second}, accepted.data()});
  return detail::to_host(Device(), accepted)[0] != 0;
}

std::vector<Binding> swapped() { return {Binding{"energy"}, Binding{"density"}}; }

TEST(RowOrder, ABoundCheckReadsTheCallersOrder) {
  Model const model = fitted(states());
  Forest const forest(Device(), model);
  Domain const domain(Device(), model);
  forest.predictor(Device(), swapped());
  EXPECT_TRUE(accepts(domain.check(Device(), swapped()), 1500, 1.5));
  EXPECT_FALSE(accepts(domain.check(Device(), swapped()), 1.5, 1500));
  EXPECT_ERROR(domain.check(Device(), {Binding{"energy"}, Binding{"mass"}}), "no feature 'mass'");
  EXPECT_FALSE(accepts(Domain<Device>().check(Device(), swapped()), 1500, 1.5));
}

TEST(RowOrder, AnUnboundCheckCannotStandBesideAReorderedPredictor) {
  Model const model = fitted(states());
  Domain domain(Device(), from_bytes(to_bytes(model)));
  Forest forest(Device(), model);
  forest.predictor(Device(), swapped());
  EXPECT_ERROR(domain.check(), "domain.check(exec, fields)");

  forest = {Device(), model};
  EXPECT_TRUE(accepts(domain.check(), 1.5, 1500));
  EXPECT_ERROR(forest.predictor(Device(), swapped()), "domain.check(exec, fields)");
  EXPECT_NO_THROW(forest.predictor(Device(), {Binding{"density"}, Binding{"energy"}}));
  domain = {};
  EXPECT_NO_THROW(forest.predictor(Device(), swapped()));
}

TEST(ValidityRows, TakeTheModelsMarkersAsMissing) {
  auto const holed = [](double marker) {
    return changed(states(), [=](Problem& p, std::size_t row) { p.at(row, 0) = row % 4 ? p.at(row, 0) : marker; });
  };
  Model const model = fitted(holed(-999.9), {-999.9});
  EXPECT_EQ(content_hash(model), content_hash(fitted(holed(NAN), {-999.9})));
  Domain const domain(Device(), model);
  for (double const missing : {-999.9, double(-999.9F), double(NAN)})
    EXPECT_TRUE(accepts(domain.check(), missing, 1500));
  EXPECT_FALSE(accepts(domain.check(), -999, 1500));
  EXPECT_FALSE(accepts(domain.check(), 1.5, -999.9));
}

TEST(ValidityRows, AreToldApartWhereFloatsMerge) {
  Domain const domain(Device(), fitted(changed(states(), [](Problem& p, std::size_t row) {
                        p.at(row, 0) = 1.7e9 + double(row % 2 * 40) + 10 * (1 + draw(1, row));
                        p.at(row, 1) *= 1e-60;
                      })));
  EXPECT_TRUE(accepts(domain.check(), 1.7e9 + 10, 1500e-60));
  EXPECT_FALSE(accepts(domain.check(), 1.7e9 + 30, 1500e-60));
  EXPECT_FALSE(accepts(domain.check(), 1.7e9 + 62, 1500e-60));
  EXPECT_FALSE(accepts(domain.check(), 1.7e9 + 10, 500e-60));
}

TEST(ValidityRows, WithoutWeightAreLeftOut) {
  Problem more = states();
  more.weights.assign(more.rows(), 1);
  for (int row = 0; row < 500; ++row) {
    more.x.insert(more.x.end(), {9, 9});
    more.y.push_back(0);
    more.weights.push_back(0);
  }
  EXPECT_EQ(content_hash(fitted(more)), content_hash(fitted(states())));
}

}  // namespace
}  // namespace kermes::test
