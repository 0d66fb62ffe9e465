// Times a caller's kernel that predicts, with and without the validity check, on a ring in two of six inputs.

#include <cstdio>
#include <kermes/forest.hpp>
#include <kermes/train.hpp>

#include "backend/launch.hpp"
#include "runtime/surrogate/shapes.hpp"

namespace {

using kermes::test::Exec;
using Table = kermes::detail::Table<double, Exec>;

Table labels_of(Table const& x) {
  Table const y("y", x.extent(0), 1);
  Kokkos::parallel_for(
      "labels", x.extent(0),
      KOKKOS_LAMBDA(int i) { y(i, 0) = x(i, 0) * x(i, 1) + x(i, 2) * x(i, 3) + x(i, 4) * x(i, 5); });
  return y;
}

template <bool Checked>
double nanoseconds_a_row(Table const& x, Table const& out, kermes::Predictor predict, kermes::ValidityCheck check) {
  Kokkos::fence();
  Kokkos::Timer const timer;
  Kokkos::parallel_for(
      "predict", x.extent(0),
      KOKKOS_LAMBDA(int i) { out(i, 0) = predict(&x(i, 0)) + (Checked ? check.score(&x(i, 0)) : 0); });
  Kokkos::fence();
  return 1e9 * timer.seconds() / double(x.extent(0));
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  auto seen = kermes::test::points(0, 1, 50000, kermes::test::on_ring);
  seen.y = labels_of(seen.x);
  auto const data = seen.dataset(Exec());
  kermes::Model model = kermes::train(Exec(), data, {{"num_round", "60"}, {"max_depth", "6"}});
  Kokkos::Timer const timer;
  model.validity = kermes::fit_validity(Exec(), model, data);
  std::printf("fit_validity on 50000 rows: %.1f ms\n", 1e3 * timer.seconds());

  kermes::Forest<Exec> const forest(Exec(), model);
  kermes::Domain<Exec> const domain(Exec(), model);
  Table const x = kermes::test::points(50000, 1, 1050000, kermes::test::on_ring).x;
  Table const out = labels_of(x);
  double plain = INFINITY;
  double checked = INFINITY;
  for (int repeat = 0; repeat < 5; ++repeat) {
    plain = std::min(plain, nanoseconds_a_row<false>(x, out, forest.predictor(), domain.check()));
    checked = std::min(checked, nanoseconds_a_row<true>(x, out, forest.predictor(), domain.check()));
  }
  std::printf("a row: %.2f ns to predict, %.2f ns with the check (%+.0f%%)\n", plain, checked,
              100 * (checked / plain - 1));
}
