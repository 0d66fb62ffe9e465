#include <cfenv>
#include <numeric>

#include "runtime/surrogate/shapes.hpp"
#include "support/errors.hpp"

namespace kermes::test {
namespace {

template <class Make>
Model fitted(std::int64_t rows, Make const& make, Model model = six_inputs()) {
  model.validity = fit_validity(Exec(), model, points(0, 1, rows, make).dataset(Exec()));
  return model;
}

double refused_share(Model const& model, Samples<Exec> const& rows) {
  Domain<Exec> const domain(Exec(), model);
  ValidityCheck const check = domain.check();
  auto const x = rows.x;
  auto const refused = detail::make_array<int>(Exec(), "kermes::refused", x.extent(0));
  detail::for_each(
      Exec(), "kermes::check", std::int64_t(x.extent(0)), KOKKOS_LAMBDA(std::int64_t i) {
        refused(i) = int(!check.accepts(&x(i, 0))) + int(check.score(&x(i, 0)) > check.threshold());
      });
  auto const flags = detail::to_host(Exec(), refused);
  EXPECT_THAT(flags, testing::Each(testing::AnyOf(0, 2))) << "the score and the verdict disagree";
  return std::accumulate(flags.begin(), flags.end(), 0.0) / 2 / double(flags.size());
}

template <class Make>
double refused_share(Model const& model, Make const& make) {
  return refused_share(model, points(1000000, 1, 1010000, make));
}

TEST(Validity, FindsTheHoleInARingOrAShell) {
  for (auto const& [axes, rows] : {std::pair(2, 2000), std::pair(2, 50000), std::pair(3, 50000)}) {
    auto const shell = [axes = axes](std::int64_t id) { return on_shell(id, axes, 0.7, 1); };
    Model const model = fitted(rows, shell);
    double const on_it = refused_share(model, shell);
    double const at_centre =
        refused_share(model, [axes = axes](std::int64_t id) { return on_shell(id, axes, 0, 0.35); });
    EXPECT_LE(on_it, 0.02) << axes << " axes, " << rows << " rows";
    EXPECT_GE(at_centre, 0.95) << axes << " axes, " << rows << " rows";
    RecordProperty(detail::text("refused_", axes, "_", rows), detail::text(on_it, " ", at_centre));
  }
}

TEST(Validity, SeesThroughScalings) {
  auto const stretched = [](double inner, double outer) {
    return [=](std::int64_t id) {
      Point point = on_shell(id, 2, inner, outer);
      point[1] = 1e-49 * std::exp(20 * point[1]);
      point[3] = 1e-9 * std::sinh(20 * point[3]);
      return point;
    };
  };
  Model model = six_inputs();
  model.features[1].scaling = {Transform::log};
  model.features[3].scaling = {Transform::asinh, 0, -1e-9};
  model = fitted(20000, stretched(0.7, 1), model);
  EXPECT_LE(refused_share(model, stretched(0.7, 1)), 0.02);
  EXPECT_GE(refused_share(model, stretched(0, 0.5)), 0.95);
}

TEST(Validity, RefusesGapsStrangeValuesAndUnseenMissingOnesWithoutATrap) {
  auto const with = [](int feature, double value) {
    return [=](std::int64_t id) {
      Point point = on_ring(id);
      point[0] += point[0] < 0 ? -1 : 1;
      point[4] = 7;
      if (id % 3 == 0) point[1] = NAN;
      if (feature >= 0) point[feature] = value;
      return point;
    };
  };
  std::feclearexcept(FE_ALL_EXCEPT);
  Model const model = fitted(20000, with(-1, 0));
  EXPECT_LE(refused_share(model, with(1, NAN)), 0.02);
  for (double const value : {0.0, 2.1, -1e308, double(INFINITY), double(NAN)})
    EXPECT_EQ(refused_share(model, with(0, value)), 1) << value;
  EXPECT_EQ(refused_share(model, with(4, 7.001)), 1);
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0);
}

TEST(Validity, RefusesBadArgumentsAndDamagedTables) {
  EXPECT_ERROR(Domain<Exec>(Exec(), six_inputs()), "no validity check");
  EXPECT_ERROR(fitted(0, on_ring), "no rows");
  EXPECT_ERROR(fit_validity(Exec(), six_inputs(), points(0, 1, 9, on_ring).dataset(Exec()), {0}), "false_alarms is 0");
  Model model = fitted(2000, on_ring);
  model.validity.rarities.pop_back();
  EXPECT_ERROR(Domain<Exec>(Exec(), model), "damaged rarities");
  model.validity.grids.at(0) = 6;
  EXPECT_ERROR(Domain<Exec>(Exec(), model), "damaged grids");
  model.validity.ranges[0] = NAN;
  EXPECT_ERROR(Domain<Exec>(Exec(), model), "damaged ranges");
  model.features.resize(5);
  EXPECT_ERROR(fitted(9, on_ring, model), "x has 6 columns");
}

}  // namespace
}  // namespace kermes::test
