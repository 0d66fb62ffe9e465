#include <atomic>
#include <thread>

#include "backend/current_device.hpp"
#include "backend/launch_graph.hpp"
#include "conventions/problem.hpp"

namespace kermes::conventions {
namespace {

#ifdef KOKKOS_ENABLE_CUDA

TEST(CudaHost, AnotherThreadMayFenceTheDeviceDuringTraining) {
  Problem const problem;
  auto const trained = [&] {
    return to_bytes(train(problem.exec, Dataset(problem.exec, problem.x, problem.y), {{"num_round", "5"}}));
  };
  std::string const undisturbed = trained();
  std::atomic<bool> done{false};
  std::atomic<int> failures{0};
  std::thread fencing([&, device = problem.exec.cuda_device()] {
    cudaSetDevice(device);
    while (!done) failures += cudaDeviceSynchronize() != cudaSuccess;
  });
  for (int run = 0; run < 20; ++run) EXPECT_NO_THROW(EXPECT_TRUE(trained() == undisturbed));
  done = true;
  fencing.join();
  EXPECT_EQ(failures.load(), 0);
}

struct AppendDigit {
  int* number;
  int digit;
  KOKKOS_FUNCTION void operator()(std::int64_t) const { *number = *number * 10 + digit; }
};

/// Runs a graph four times, and returns how often it had to make the launches.
int launches_in_four_runs(bool copies) {
  Exec const exec;
  auto const numbers = detail::to_device(exec, "kermes::test", std::vector<int>{0, 0});
  detail::LaunchGraph<Exec> graph;
  int launches = 0;
  for (int run = 0; run < 4; ++run)
    graph.run(exec, &launches, [&] {
      ++launches;
      for (int const digit : {1, 2}) detail::for_each(exec, "kermes::test", 1, AppendDigit{numbers.data(), digit});
      if (copies) detail::copy<Exec::memory_space, Exec::memory_space>(exec, numbers.data() + 1, numbers.data(), 1);
    });
  EXPECT_THAT(detail::to_host(exec, numbers), testing::ElementsAre(12121212, copies ? 12121212 : 0));
  return launches;
}

TEST(CudaHost, ARecordingReplaysInOrderAndLeavesNothingOut) {
#ifdef KERMES_TUNED_FOR_CUDA
  EXPECT_EQ(launches_in_four_runs(false), 2);
#endif
  EXPECT_EQ(launches_in_four_runs(true), 4);
}

TEST(CudaHost, KeepsItsCurrentDevice) {
  int devices = 0;
  cudaGetDeviceCount(&devices);
  int const ours = Exec().cuda_device(), other = (ours + 1) % devices;
  EXPECT_EQ(detail::current_device(), ours);
  if (devices < 2) GTEST_SKIP() << "the rest needs two GPUs";
  cudaSetDevice(other);
  void* values = nullptr;
  cudaMalloc(&values, 8);
  {
    detail::DeviceKeeper const keeper;
    EXPECT_THROW(detail::require_on_kokkos_device(values, "x"), Error);
    Problem().trained();
  }
  EXPECT_EQ(detail::current_device(), other);
  cudaFree(values);
  cudaSetDevice(ours);
}

#else

TEST(CudaHost, FencesGraphsAndTheCurrentDevice) { GTEST_SKIP() << "this build has no CUDA"; }

#endif

}  // namespace
}  // namespace kermes::conventions
