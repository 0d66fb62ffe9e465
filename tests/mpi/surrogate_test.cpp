#include "mpi/world.hpp"
#include "support/errors.hpp"
#include "surrogate/shapes.hpp"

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

}  // namespace
}  // namespace kermes::test
