#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "backend/launch.hpp"

namespace kermes::detail {
namespace {

using HostExec = Kokkos::DefaultHostExecutionSpace;

/// The tasks are slow enough for every thread to get one.
std::size_t threads_that_work() {
  std::vector<std::thread::id> workers(100);
  for_each_host_task(HostExec(), "test", std::int64_t(workers.size()), [&](std::int64_t task) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    workers[task] = std::this_thread::get_id();
  });
  EXPECT_EQ(std::count(workers.begin(), workers.end(), std::thread::id()), 0);
  return std::set(workers.begin(), workers.end()).size();
}

TEST(HostThreads, LimitTheKernelsOfAnyThreadWhileTheyLive) {
  if (HostExec().concurrency() < 2) GTEST_SKIP() << "the host has one thread";
  {
    HostThreads const one(1);
    EXPECT_EQ(threads_that_work(), 1);
    std::thread([] {
      HostThreads const two(2);
      EXPECT_EQ(threads_that_work(), 2);
    }).join();
  }
  EXPECT_GT(threads_that_work(), 1);
}

}  // namespace
}  // namespace kermes::detail
