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
};

Events events;

void on_kernel(char const* label, std::uint32_t instance, std::uint64_t*) {
  // Kokkos 3.4 runs an empty kernel of its own when it frees a View of structs.
  if (std::string_view(label) == "Kokkos::View::destruction []") return;
  auto const [kernel, is_new] = events.instance_of.emplace(label, instance);
  EXPECT_EQ(kernel->second, instance) << label;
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

TEST(Tools, EverythingIsLabelledAndRunsOnTheCallersInstance) {
  Exec const exec = detail::separate_instance<Exec>();
  std::optional<Problem> problem;
  auto const callers = events_of([&] { problem.emplace(exec); }).instance_of["host::fill"];
  for (Parameters const& parameters : varied_parameters()) {
    SCOPED_TRACE(parameters.objective);
    Events const seen = events_of([&] {
      Forest const forest(exec, problem->trained(parameters));
      for (Kind const kind : {Kind::value, Kind::leaf, Kind::shap})
        predict(exec, forest, problem->x,
                detail::make_table<float>(exec, "kermes::test", Problem::rows, forest.columns(kind)), kind);
      detail::wait_for(exec);
    });
    EXPECT_THAT(seen.instance_of, Not(IsEmpty()));
    EXPECT_THAT(seen.instance_of, Each(testing::Pair(StartsWith("kermes::"), callers)));
    EXPECT_THAT(seen.allocations, Not(IsEmpty()));
    EXPECT_THAT(seen.allocations, Each(StartsWith("kermes::")));
  }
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

  kermes_array const x = {row, 1, 5, 0, 0, KERMES_DOUBLE, KERMES_HOST, {}};
  kermes_array const out = {&value, 1, 1, 0, 0, KERMES_DOUBLE, KERMES_HOST, {}};
  EXPECT_EQ(kermes_predict(model, &x, KERMES_VALUE, &out), KERMES_OK);
  kermes_free(model);
  kermes_finalize();
  EXPECT_TRUE(Kokkos::is_initialized());
}

}  // namespace
}  // namespace kermes::conventions
