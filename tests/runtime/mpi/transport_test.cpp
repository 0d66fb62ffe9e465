#include "mpi/transport.hpp"
#include "runtime/mpi/world.hpp"
#include "support/errors.hpp"

namespace kermes::test {
namespace {

using detail::Combine;
using testing::ElementsAre;

/// With pieces of 16 bytes, short messages take the path of those past 2^31.
class Transport : public testing::TestWithParam<std::size_t> {
 protected:
  std::shared_ptr<detail::Transport> transport = detail::mpi_transport(MPI_COMM_WORLD, GetParam());
  int rank = transport->rank();
  int size = transport->size();
};

INSTANTIATE_TEST_SUITE_P(Pieces, Transport, testing::Values(16, 1 << 30));

std::string message(int from, int to) { return std::string(std::size_t(21) * from + to, char('a' + from + 5 * to)); }

TEST_P(Transport, CombinesAndCountsItsTraffic) {
  std::vector<std::int64_t> sums{1, -rank, INT64_MAX};
  std::vector<std::int64_t> largest{-1 - rank, rank, rank - 1};
  std::vector<std::int64_t> before{1, 2, -3};
  transport->combine(Combine::sum, sums.data(), 3);
  transport->combine(Combine::max, largest.data(), 3);
  transport->sum_over_lower_ranks(before.data(), 3);
  EXPECT_THAT(sums, ElementsAre(size, size * (1 - size) / 2, std::int64_t(std::uint64_t(INT64_MAX) * size)));
  EXPECT_THAT(largest, ElementsAre(-1, size - 1, size - 2));
  EXPECT_THAT(before, ElementsAre(rank, 2 * rank, -3 * rank));
  EXPECT_EQ(transport->traffic.collectives, 3);
  EXPECT_EQ(transport->traffic.bytes, 72);
}

TEST_P(Transport, PassesMessagesOfAnyLength) {
  std::vector<std::string> outgoing(size);
  for (int to = 0; to < size; ++to) outgoing[to] = message(rank, to);
  auto const exchanged = transport->exchange(outgoing);
  auto const gathered = transport->gather(message(rank, 0));
  for (int from = 0; from < size; ++from) {
    std::string announced = message(rank, 0);
    transport->broadcast(announced, from);
    EXPECT_EQ(announced, message(from, 0));
    EXPECT_EQ(gathered[from], message(from, 0));
    EXPECT_EQ(exchanged[from], message(from, rank));
  }
}

TEST(DeviceBuffers, AreUsedOnlyIfTheUserAsks) {
  if (std::getenv("KERMES_GPU_AWARE_MPI")) GTEST_SKIP() << "KERMES_GPU_AWARE_MPI is set";
  EXPECT_FALSE(detail::mpi_transport(MPI_COMM_WORLD)->takes_device_memory("Cuda"));
}

TEST(Communicator, OutlivesThePartOfTheWorldThatItWasGiven) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, 0, &half);
  auto const ranks = communicator(half, Split::columns);
  MPI_Comm_free(&half);
  EXPECT_EQ(ranks.rank(), world().rank() / 2);
  EXPECT_EQ(ranks.over_rows().size(), 1);
  EXPECT_NO_THROW(ranks.together([] {}));
  EXPECT_ERROR(communicator(MPI_COMM_NULL), "MPI_COMM_NULL");
}

TEST(Communicator, GivesEveryRankTheFirstError) {
  int const first = world().size() / 2;
  auto const work = [&] {
    if (world().rank() >= first) detail::fail("trouble on rank ", world().rank());
  };
  EXPECT_ERROR(world().together(work), detail::text("trouble on rank ", first));
}

}  // namespace
}  // namespace kermes::test
