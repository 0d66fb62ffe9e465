#include <cfenv>
#include <clocale>
#include <thread>

#include "backend/lifetime.hpp"
#include "conventions/problem.hpp"

namespace kermes::conventions {
namespace {

using model_tests::through;

TEST(HostProgram, AStaticForestOutlivesKokkos) {
  // They are destroyed after main has finalized Kokkos, where a fault would fail this program.
  Problem const problem;
  static Model const model = problem.trained();
  static Forest<Exec> const forest(Exec(), model);
  EXPECT_EQ(forest.features(), 3);
}

TEST(HostProgram, RowsFilledOnAnInstanceNeedNoFenceBeforePrediction) {
  if (detail::on_host<Exec>) GTEST_SKIP() << "a host has finished each kernel when its launch returns";
  Problem const fenced;
  Forest const forest(fenced.exec, fenced.trained());
  Problem const queued(detail::separate_instance<Exec>());
  EXPECT_EQ(queued.predicted(forest, queued.out), fenced.predicted(forest, fenced.out));
}

TEST(HostProgram, ItsOwnThreadsGetTheSerialAnswer) {
  constexpr int threads = 4;
  Problem const problem;
  Forest const forest(problem.exec, problem.trained());
  std::vector<float> const serial = problem.predicted(forest, problem.out);
  std::vector<Kokkos::View<float*>> outs(threads);
  auto const clear = [&] {
    for (auto& out : outs) out = Kokkos::View<float*>("host::out", Problem::rows);
    Kokkos::fence();
  };
  auto const check = [&](int thread) { EXPECT_EQ(problem.predicted(forest, outs[thread]), serial); };

  clear();
  std::vector<std::thread> running(threads);
  for (int thread = 0; thread < threads; ++thread) running[thread] = std::thread(check, thread);
  for (std::thread& thread : running) thread.join();

#ifdef _OPENMP
  clear();
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) check(thread);
#endif
}

/// Sets the floating-point traps of every thread that runs kernels.
void trap(int exceptions) {
#ifdef _OPENMP
#pragma omp parallel
#endif
  {
    fedisableexcept(FE_ALL_EXCEPT);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(exceptions);
  }
}

TEST(HostProgram, MayTrapFloatingPointExceptions) {
  Problem const problem;
  for (Parameters const& parameters : varied_parameters()) {
    trap(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    Model const model = through("model.json", through("model.h5", problem.trained(parameters)));
    Kokkos::View<float**> const out("host::out", Problem::rows, model.values());
    predict(problem.exec, Forest(problem.exec, model), problem.x, out);
    problem.exec.fence();
    trap(0);
    EXPECT_EQ(model.rounds(), 3);
  }
  trap(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  for (auto const& file : std::filesystem::directory_iterator("tests/io/models/reference"))
    if (file.path().extension() != ".csv") Forest(problem.exec, load(file.path()));
  trap(0);
}

std::vector<std::string> everything_read_and_written(Problem const& problem) {
  model_tests::Folder const folder;
  Model const model = problem.trained({{"eta", "0.25"}, {"max_bin", "1024"}});
  std::vector<std::string> contents;
  for (char const* name : {"model.h5", "model.json"}) {
    save(model, folder / name);
    contents.push_back(detail::read_file(folder / name));
    contents.push_back(to_bytes(load(folder / name)));
  }
  contents.push_back(to_bytes(load("tests/io/models/reference/lightgbm-4.7.0-binary.txt")));
  return contents;
}

TEST(HostProgram, MayUseDecimalCommas) {
  Problem const problem;
  auto const plain = everything_read_and_written(problem);
  if (!std::setlocale(LC_NUMERIC, "comma")) GTEST_SKIP() << "the locale comma is on the LOCPATH only under CTest";
  std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
  EXPECT_EQ(std::to_string(0.5), "0,500000");
  EXPECT_TRUE(everything_read_and_written(problem) == plain);
  std::locale::global(std::locale::classic());
}

}  // namespace
}  // namespace kermes::conventions
