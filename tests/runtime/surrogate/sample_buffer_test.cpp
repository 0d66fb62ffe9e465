#include <numeric>

#include "runtime/surrogate/shapes.hpp"
#include "support/errors.hpp"

namespace kermes::test {
namespace {

std::vector<std::int64_t> ids_in(SampleBuffer<Exec> const& buffer) {
  return detail::to_host(Exec(), buffer.samples(Exec()).ids);
}

void offer_two_rows_as_one(SampleBuffer<Exec> const& buffer) {
  Sampler const sampler = buffer.sampler();
  detail::for_each(
      Exec(), "kermes::offer", 2, KOKKOS_LAMBDA(std::int64_t i) {
        double const row[] = {double(i), double(1 - i)};
        sampler.offer(5, row, row);
      });
}

TEST(SampleBuffer, KeepsWholeRowsUniformly) {
  SampleBuffer<Exec> const buffer(Exec(), 1000, 2, 1);
  offer(buffer, -100000, 1, 200000);
  auto const samples = buffer.samples(Exec());
  auto const ids = detail::to_host(Exec(), samples.ids);
  std::vector<double> x;
  for (auto const id : ids) x.insert(x.end(), {1e-49 * double(id), -double(id)});
  ASSERT_EQ(ids.size(), 1000);
  EXPECT_EQ(detail::to_host(Exec(), samples.x), x);
  EXPECT_EQ(detail::to_host(Exec(), samples.y), std::vector<double>(ids.begin(), ids.end()));
  EXPECT_NEAR(std::accumulate(ids.begin(), ids.end(), 0.0) / 1000, 0, 6000);
}

TEST(SampleBuffer, DependsOnIdsAndSeedAlone) {
  SampleBuffer<Exec> const buffer(Exec(), 64, 2, 1);
  offer(buffer, 0, 1, 50000);
  auto const forwards = ids_in(buffer);
  buffer.clear(Exec());
  EXPECT_THAT(ids_in(buffer), testing::IsEmpty());
  offer(buffer, 49999, -2, 25000);
  EXPECT_NE(ids_in(buffer), forwards);
  offer(buffer, 49999, -1, 50000);
  EXPECT_EQ(ids_in(buffer), forwards);

  SampleBuffer<Exec> const reseeded(Exec(), 64, 2, 1, {}, 1);
  offer(reseeded, 0, 1, 50000);
  EXPECT_NE(ids_in(reseeded), forwards);
}

TEST(SampleBuffer, NeverReturnsAMixtureOfRows) {
  SampleBuffer<Exec> const buffer(Exec(), 4, 2, 1);
  offer_two_rows_as_one(buffer);
  EXPECT_THAT(ids_in(buffer), testing::IsEmpty());
  EXPECT_ERROR(SampleBuffer<Exec>(Exec(), 0, 2, 1), "capacity must be from 1");
}

}  // namespace
}  // namespace kermes::test
