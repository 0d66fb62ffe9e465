#include <pthread.h>

#include "conventions/problem.hpp"

// CTest runs these a second time, with OMP_STACKSIZE=64K.
namespace kermes::conventions {
namespace {

/// The models of most paths of training, and every kind of prediction from them.
std::vector<std::string> all_results(Problem const& problem) {
  std::vector<Parameters> cases = varied_parameters();
#ifdef KERMES_KOKKOS_KERNELS
  cases.push_back({{"linear_tree", "true"}});
#endif
  cases.push_back({{"max_bin", "1024"}, {"sampling_method", "gradient_based"}, {"subsample", "0.5"}});
  cases.push_back({{"objective", "rank:ndcg"}});
  cases.push_back({{"booster", "dart"}, {"one_drop", "true"}, {"tree_method", "approx"}});
  std::vector<std::string> results;
  auto const queries = detail::to_device(problem.exec, "kermes::test", std::vector<int>(Problem::rows, 7));
  for (Parameters& parameters : cases) {
    parameters.num_round = 2;
    Dataset ranked(problem.exec, problem.x, problem.y);
    Model const model = parameters.objective == "rank:ndcg"
                            ? train(problem.exec, ranked.set_groups(queries), parameters)
                            : problem.trained(parameters);
    results.push_back(to_bytes(model));
    Forest const forest(problem.exec, model);
    for (Kind const kind : {Kind::value, Kind::leaf, Kind::shap, Kind::interactions}) {
      if ((kind == Kind::shap || kind == Kind::interactions) && parameters.linear_tree) continue;
      auto const out = detail::make_table<float>(problem.exec, "kermes::test", Problem::rows, forest.columns(kind));
      predict(problem.exec, forest, problem.x, out, kind);
      std::vector<float> const values = detail::to_host(problem.exec, out);
      results.emplace_back(reinterpret_cast<char const*>(values.data()), values.size() * sizeof(float));
    }
  }
  auto const complete = Kokkos::subview(problem.x, Kokkos::ALL, std::pair(1, 3));
  results.push_back(
      to_bytes(train(problem.exec, Dataset(problem.exec, problem.x, problem.y), {{"tree_method", "exact"}})));
  results.push_back(to_bytes(train(problem.exec, Dataset(problem.exec, complete, problem.y), {{"booster", "smooth"}})));
  auto const batches = Dataset<Exec>::in_batches(3, [&](int) { return Dataset(problem.exec, problem.x, problem.y); });
  results.push_back(to_bytes(train(problem.exec, batches, {{"max_memory_mib", "1"}})));
  return results;
}

/// Runs `work` on a new thread with 64 KiB of stack. A large guard keeps a frame from reaching past it unnoticed.
void on_small_stack(std::function<void()> work) {
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  if (pthread_attr_setstacksize(&settings, 64 << 10) != 0) GTEST_SKIP() << "this system has no stack so small";
  pthread_attr_setguardsize(&settings, 1 << 20);
  pthread_t thread;
  auto const start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &settings, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&settings);
}

TEST(SmallStack, TrainsAndPredictsAlike) {
  if (!detail::on_host<Exec>) GTEST_SKIP() << "kernels on a device use no stack of the host";
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer's own frames are larger";
#endif
  Problem const problem;
  std::vector<std::string> const expected = all_results(problem);
  on_small_stack([&] { EXPECT_TRUE(all_results(problem) == expected); });
}

TEST(SmallStack, PredictsInsideTheHostsParallelRegion) {
  constexpr int threads = 3;
  Problem const problem;
  Forest const forest(problem.exec, problem.trained());
  std::vector<float> const serial = problem.predicted(forest, problem.out);
  std::vector<Kokkos::View<float*>> outs(threads);
  for (auto& out : outs) out = Kokkos::View<float*>("host::out", Problem::rows);
  Kokkos::fence();
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads)
#endif
  for (int thread = 0; thread < threads; ++thread) EXPECT_EQ(problem.predicted(forest, outs[thread]), serial);
}

TEST(SmallStack, AThreadKeepsItsScratch) {
  void* const first = detail::HostScratch::of_this_thread(1 << 20);
  Problem const problem;
  problem.predicted(Forest(problem.exec, problem.trained()), problem.out);
  EXPECT_EQ(detail::HostScratch::of_this_thread(1), first);
}

}  // namespace
}  // namespace kermes::conventions
