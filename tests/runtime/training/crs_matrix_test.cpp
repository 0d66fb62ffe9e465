#include <gtest/gtest.h>

#include <KokkosSparse_CrsMatrix.hpp>

#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

TEST(CrsMatrix, TrainsAndPredictsAsRawRowsDo) {
  Problem const problem = sparse();
  std::vector<std::size_t> offsets{0};
  std::vector<int> columns;
  Numbers values;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    for (int column = 0; column < problem.columns; ++column) {
      if (std::isnan(problem.at(row, column))) continue;
      columns.push_back(column);
      values.push_back(problem.at(row, column));
    }
    offsets.push_back(values.size());
  }
  auto const placed = [](auto const& host) { return detail::to_device(Device(), "array", host); };
  KokkosSparse::CrsMatrix<double, int, Device::device_type, void, std::size_t> const x(
      "x", int(problem.rows()), problem.columns, values.size(), placed(values), placed(offsets), placed(columns));

  Parameters const parameters{{"num_round", "3"}};
  Model const model = train(Device(), Dataset(Device(), x, placed(problem.y)), parameters);
  EXPECT_EQ(content_hash(model), content_hash(trained(problem, parameters)));
  Kokkos::View<double*> const out("out", problem.rows());
  predict(Device(), Forest(Device(), model), x, out);
  EXPECT_EQ(detail::to_host(Device(), out), predicted(model, problem));
}

}  // namespace
}  // namespace kermes::test
