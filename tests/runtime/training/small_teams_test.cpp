#include "support/expected_hashes.hpp"
#include "support/scenarios.hpp"

namespace kermes::test {
namespace {

// Only SYCL's instance keeps its device's limit where a test can lower it.
#ifdef KOKKOS_ENABLE_SYCL
TEST(SmallTeams, MeetTheExpectedHashes) {
  auto& limit = Device().impl_internal_space_instance()->m_maxWorkgroupSize;
  auto const own = std::exchange(limit, detail::sure_team_threads);
  for (Scenario const& scenario : scenarios())
    EXPECT_NO_THROW(expect_hash(scenario.name, trained(scenario.problem(), scenario.parameters))) << scenario.name;
  limit = own;
}
#endif

}  // namespace
}  // namespace kermes::test
