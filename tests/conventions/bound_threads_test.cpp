#include <gtest/gtest.h>

#include "backend/lifetime.hpp"

namespace kermes::conventions {
namespace {

// CTest runs it with OMP_PROC_BIND=spread, which ties this thread to one core.
TEST(BoundThreads, AllTheCoresOfTheProcessAreCounted) {
  if (!std::getenv("OMP_PLACES")) GTEST_SKIP() << "no threads are bound";
  cpu_set_t inherited;
  ASSERT_EQ(sched_getaffinity(getppid(), sizeof inherited, &inherited), 0);
  EXPECT_EQ(detail::usable_cores(), CPU_COUNT(&inherited));
}

}  // namespace
}  // namespace kermes::conventions
