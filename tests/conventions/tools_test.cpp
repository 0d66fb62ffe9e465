#include <kermes/kermes.h>

#include <set>

#include "backend/lifetime.hpp"
#include "conventions/problem.hpp"

namespace kermes::conventions {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using testing::Each;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

struct Events {
  std::map<std::string, std::uint32_t> instance_of;  // each kernel, by label
  std::set<std::string> allocations, fences;
  std::vector<std::string> open_regions;
  std::set<std::string> places;  // the regions around each kernel, as a path
};

Events events;

void on_kernel(char const* label, std::uint32_t instance, std::uint64_t*) {
  // Kokkos 3.4 runs an empty kernel of its own when it frees a View of structs.
  if (std::string_view(label) == "Kokkos::View::destruction []") return;
  auto const [kernel, is_new] = events.instance_of.emplace(label, instance);
  EXPECT_EQ(kernel->second, instance) << label;
  std::string place;
  for (std::string const& region : events.open_regions) place += region + '/';
  events.places.insert(place);
}

void on_push(char const* label) { events.open_regions.emplace_back(label); }

void on_pop() {
  ASSERT_THAT(events.open_regions, Not(IsEmpty()));
  events.open_regions.pop_back();
}

void on_allocation(Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t) {
  // Kokkos makes its own scratch memory.
  if (std::string_view(label).substr(0, 8) != "Kokkos::") events.allocations.insert(label);
}

void on_fence(char const* label, std::uint32_t, std::uint64_t*) {
  // Kokkos itself fences around each kernel while a tool listens.
  if (std::string_view(label).find("Tools") == std::string_view::npos) events.fences.insert(label);
}

void listen(bool on) {
  tools::set_begin_parallel_for_callback(on ? on_kernel : nullptr);
  tools::set_begin_parallel_reduce_callback(on ? on_kernel : nullptr);
  tools::set_begin_parallel_scan_callback(on ? on_kernel : nullptr);
  tools::set_push_region_callback(on ? on_push : nullptr);
  tools::set_pop_region_callback(on ? on_pop : nullptr);
  tools::set_allocate_data_callback(on ? on_allocation : nullptr);
  tools::set_begin_fence_callback(on ? on_fence : nullptr);
}

Events events_of(std::function<void()> const& work) {
  events = {};
  listen(true);
  work();
  listen(false);
  return events;
}

/// What training and each kind of prediction do on the instance, for each of the varied parameters.
std::vector<Events> events_of_everything(Problem const& problem) {
  std::vector<Events> all;
  for (Parameters const& parameters : varied_parameters())
    all.push_back(events_of([&] {
      Exec const& exec = problem.exec;
      Forest const forest(exec, problem.trained(parameters));
      for (Kind const kind : {Kind::value, Kind::leaf, Kind::shap})
        predict(exec, forest, problem.x,
                detail::make_table<float>(exec, "kermes::test", Problem::rows, forest.columns(kind)), kind);
      detail::wait_for(exec);
    }));
  return all;
}

TEST(Tools, EverythingIsLabelled) {
  for (Events const& seen : events_of_everything(Problem())) {
    EXPECT_THAT(seen.instance_of, Not(IsEmpty()));
    EXPECT_THAT(seen.instance_of, Each(testing::Key(StartsWith("kermes::"))));
    EXPECT_THAT(seen.allocations, Not(IsEmpty()));
    EXPECT_THAT(seen.allocations, Each(StartsWith("kermes::")));
  }
}

TEST(Tools, EveryKernelLiesInTheRegionOfItsStep) {
  for (Events const& seen : events_of_everything(Problem())) {
    EXPECT_THAT(seen.open_regions, IsEmpty());
    EXPECT_THAT(seen.places, Each(StartsWith("kermes::")));
    for (char const* place : {"kermes::train/kermes::prepare/kermes::find_bin_edges/", "kermes::predict/",
                              "kermes::train/kermes::round/kermes::grow_trees/kermes::find_splits/"
                              "kermes::search_histograms/"})
      EXPECT_THAT(seen.places, testing::Contains(place));
  }
}

TEST(Tools, EverythingRunsOnTheCallersInstance) {
  auto const instance_of = [](Exec const& exec) {
    return events_of([&] { Problem const problem(exec); }).instance_of["host::fill"];
  };
  Exec const exec = detail::separate_instance<Exec>();
  std::uint32_t const callers = instance_of(exec);
  if (callers == instance_of(Exec())) GTEST_SKIP() << "this backend has only the default instance";
  for (Events const& seen : events_of_everything(Problem(exec))) {
    EXPECT_THAT(seen.instance_of, Not(IsEmpty()));
    EXPECT_THAT(seen.instance_of, Each(testing::Pair(testing::_, callers)));
  }
}

TEST(Tools, OnlyTheFirstExplanationMakesTables) {
  Problem const problem;
  Forest const forest(problem.exec, problem.trained());
  auto const out = detail::make_table<float>(problem.exec, "kermes::test", Problem::rows, forest.columns(Kind::shap));
  auto const explain = [&] { predict(problem.exec, forest, problem.x, out, Kind::shap); };
  EXPECT_THAT(events_of(explain).allocations, Not(IsEmpty()));
  Events const again = events_of(explain);
  EXPECT_THAT(again.allocations, IsEmpty());
  EXPECT_THAT(again.fences, IsEmpty());
}

TEST(Tools, PredictionNeitherAllocatesNorFences) {
  Problem const problem;
  Forest const forest(problem.exec, problem.trained());
  Events const seen = events_of([&] { predict(problem.exec, forest, problem.x, problem.out); });
  EXPECT_THAT(seen.allocations, IsEmpty());
  EXPECT_THAT(seen.fences, IsEmpty());
  EXPECT_THAT(seen.instance_of, Not(IsEmpty()));
  problem.exec.fence();
}

TEST(Tools, TheCInterfaceLeavesTheHostsKokkosAlone) {
  kermes_model* model = nullptr;
  ASSERT_EQ(kermes_load("tests/io/models/format-1/logistic.h5", nullptr, &model), KERMES_OK);
  double row[5] = {}, value = 0;
  Events const seen = events_of([&] { kermes_predict_row(model, row, 1, &value); });
  EXPECT_GT(value, 0);
  EXPECT_THAT(seen.instance_of, IsEmpty());

  kermes_array const x = {row, 1, 5, 0, 0, KERMES_DOUBLE, KERMES_HOST, {}, {}};
  kermes_array const out = {&value, 1, 1, 0, 0, KERMES_DOUBLE, KERMES_HOST, {}, {}};
  EXPECT_EQ(kermes_predict(model, &x, KERMES_VALUE, &out), KERMES_OK);
  kermes_free(model);
  kermes_finalize();
  EXPECT_TRUE(Kokkos::is_initialized());
}

}  // namespace
}  // namespace kermes::conventions
