#include <kermes/tabulate.hpp>

#include "runtime/mpi/world.hpp"
#include "runtime/surrogate/guarded_loop.hpp"
#include "runtime/surrogate/shapes.hpp"
#include "support/errors.hpp"
#include "support/expected_hashes.hpp"

namespace kermes::test {
namespace {

TEST(Validity, HasTheBitsOfOneProcess) {
  constexpr int rows = 9000;
  auto mine = points(world().rank() < 3 ? world().rank() : rows, std::min(world().size(), 3), rows, on_ring);
  mine.ranks = world();
  Model alone = six_inputs();
  Model shared = alone;
  alone.validity = fit_validity(Exec(), alone, points(0, 1, rows, on_ring).dataset(Exec()));
  shared.validity = fit_validity(Exec(), shared, mine.dataset(Exec()));
  EXPECT_FALSE(shared.validity.grids.empty());
  EXPECT_EQ(content_hash(shared), content_hash(alone));
}

TEST(SampleBuffer, DealsOutTheRowsOfOneProcess) {
  SampleBuffer<Exec> const alone(Exec(), 120, 2, 1);
  SampleBuffer<Exec> const shared(Exec(), 120, 2, 1, world());
  offer(alone, 0, 1, 12000);
  offer(shared, world().rank(), world().size(), 12000 / world().size());
  auto const all = detail::to_host(Exec(), alone.samples(Exec()).x);
  auto const share = std::ptrdiff_t(all.size()) / world().size();
  EXPECT_THAT(detail::to_host(Exec(), shared.samples(Exec()).x),
              testing::ElementsAreArray(&all[share * world().rank()], share));
  if (world().size() == 1) return;
  EXPECT_ERROR(SampleBuffer<Exec>(Exec(), 10 + world().rank(), 2, 1, world()), "different sizes");
}

TEST(Surrogate, HasTheBitsOfOneProcessAlsoAfterARestart) {
  Surrogate<Place> alone = cramped_surrogate();
  drift(alone, 0, 5);
  Surrogate shared(Place(), alone.checkpoint(Place()), world());
  drift(shared, 5, 14, world());
  expect_hash("surrogate", shared.checkpoint(Place()));
  if (world().size() == 1) return;
  EXPECT_ERROR(Surrogate(Place(), 2, {{1.0 + world().rank(), 0}}, {}, world()), "the ranks differ");
}

TEST(Tabulate, TheRanksShareTheCallsAndGetTheBitsOfOneProcess) {
  TabulateOptions options;
  options.communicator = world();
  double calls = 0;
  auto const counted = [&](double const* x, double* y) {
    ++calls;
    Physics()(x, y);
  };
  Tabulation const made = tabulate(Place(), counted, {{0, 0}, {1, 1}}, tolerances, options);
  expect_hash("tabulate", made.model);
  EXPECT_NEAR(calls * world().size() / double(made.calls), 1, 0.05);
}

}  // namespace
}  // namespace kermes::test
