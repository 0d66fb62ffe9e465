#include <cfenv>
#include <filesystem>
#include <kermes/kermes.hpp>

#include "runtime/surrogate/guarded_loop.hpp"
#include "support/errors.hpp"
#include "support/expected_hashes.hpp"

namespace kermes::test {
namespace {

using HostPlace = Kokkos::DefaultHostExecutionSpace;

template <class Test>
double share_that(std::vector<Answer> const& answers, Test const& test) {
  return double(std::count_if(answers.begin(), answers.end(), test)) / double(answers.size());
}
bool is_a_hit(Answer const& answer) { return answer.is_hit; }
bool is_wrong(Answer const& answer) {
  for (int k = 0; answer.is_hit && k < 2; ++k)
    if (std::abs(answer.values[k] - answer.truth[k]) > tolerances[k].at(answer.truth[k])) return true;
  return false;
}

void teach(Surrogate<Place>& surrogate, int steps, double shift = 0, Physics physics = {}) {
  SurrogateReport const report = surrogate.report(Place());
  for (int step = 0; step < steps; ++step) {
    ask(surrogate.guard(), {report.hits + report.fallbacks + 2000 * step, 2000, shift}, physics);
    surrogate.learn(Place());
  }
}

std::vector<Answer> try_out(Surrogate<Place> const& surrogate, double shift = 0, Physics physics = {}) {
  return ask(surrogate.guard(), {1 << 30, 20000, shift}, physics, false);
}

SurrogateOptions small(double audit_share = 0.01) {
  SurrogateOptions options;
  options.max_bytes = 8 << 20;
  options.audit_share = audit_share;
  return options;
}

TEST(Surrogate, LearnsFromNothingAndMeetsItsTolerances) {
  Surrogate surrogate(Place(), 2, tolerances, small());
  Guard const taken_before_learning = surrogate.guard();
  EXPECT_EQ(share_that(try_out(surrogate), is_a_hit), 0);
  teach(surrogate, 12);
  SurrogateReport const before = surrogate.report(Place());
  auto const answers = ask(taken_before_learning, {1 << 30, 20000});
  EXPECT_GT(share_that(answers, is_a_hit), 0.95);
  EXPECT_EQ(share_that(answers, is_wrong), 0);

  SurrogateReport const after = surrogate.report(Place());
  EXPECT_EQ(after.hits - before.hits, std::count_if(answers.begin(), answers.end(), is_a_hit));
  EXPECT_EQ(after.hits + after.fallbacks, 2 * 20000 + 12 * 2000);
  EXPECT_NEAR(double(after.audits - before.audits), 200, 60);
  EXPECT_EQ(after.failed_audits, 0);
  EXPECT_TRUE(after.worst_audit > 0 && after.worst_audit < 1) << after.worst_audit;
  EXPECT_FALSE(after.is_full);
}

TEST(Surrogate, RefusesWhatItDoesNotKnowAndWritesNothing) {
  Surrogate learnt(Place(), 2, tolerances, small(0));
  teach(learnt, 12);
  Model const checkpoint = learnt.checkpoint(Place());
  Surrogate surrogate(HostPlace(), checkpoint);
  Guard const guard = surrogate.guard();
  double state[] = {0.43, 0.57}, expected[2];
  Forest(HostPlace(), checkpoint).predictor()(state, expected);
  EXPECT_FALSE(Guard().predict(0, state, state));
  ASSERT_TRUE(guard.predict(0, state, state));
  EXPECT_THAT(state, testing::ElementsAreArray(expected));

  std::feclearexcept(FE_ALL_EXCEPT);
  for (double const odd : {double(NAN), HUGE_VAL, -HUGE_VAL, 1e300, 3.0, -2.0}) {
    double const row[] = {odd, 0.5};
    EXPECT_FALSE(guard.predict(0, row, state)) << odd;
    EXPECT_THAT(state, testing::ElementsAreArray(expected));
  }
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0);

  surrogate.learn(HostPlace());
  std::int64_t const rows = surrogate.report(HostPlace()).rows;
  double const unusable[] = {NAN, 1};
  for (int id = 0; id < 50; ++id) {
    guard.offer(id, unusable, expected);
    guard.offer(id, expected, unusable);
  }
  surrogate.learn(HostPlace());
  EXPECT_EQ(surrogate.report(HostPlace()).rows, rows);
}

TEST(Surrogate, GivesNoValueBeyondAnOutputsBounds) {
  std::vector<Tolerance> bounded = tolerances;
  bounded[0].max = 2;
  bounded[1].min = 0;
  Surrogate surrogate(Place(), 2, bounded, small());
  teach(surrogate, 8);
  auto const answers = try_out(surrogate);
  EXPECT_EQ(share_that(answers, [](auto& a) { return a.is_hit && (a.values[0] > 2 || a.values[1] < 0); }), 0);
  EXPECT_GT(share_that(answers, [](auto& a) { return a.truth[1] < 0; }), 0.1);
  EXPECT_GT(share_that(answers, is_a_hit), 0.7);
}

TEST(Surrogate, RefinesWhereRowsFellAndKeepsTheRestToTheBit) {
  Surrogate surrogate(Place(), 2, tolerances, small(0));
  teach(surrogate, 10);
  auto const before = try_out(surrogate);
  EXPECT_EQ(share_that(try_out(surrogate, 2), is_a_hit), 0);
  teach(surrogate, 6, 2);
  EXPECT_GT(share_that(try_out(surrogate, 2), is_a_hit), 0.9);
  auto const after = try_out(surrogate);
  int compared = 0, changed = 0;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (before[at].x[0] > 0.45) continue;
    compared += before[at].is_hit;
    changed += before[at].values[0] != after[at].values[0];
  }
  EXPECT_GT(compared, 8000);
  EXPECT_EQ(changed, 0);
}

TEST(Surrogate, StopsTrustingWhereAnAuditFails) {
  Surrogate surrogate(Place(), 2, tolerances, small(0.05));
  teach(surrogate, 10);
  Physics const changed{0.01};
  EXPECT_GT(share_that(try_out(surrogate, 0, changed), is_wrong), 0.15);
  teach(surrogate, 6, 0, changed);
  SurrogateReport const report = surrogate.report(Place());
  EXPECT_GT(report.failed_audits, 0);
  EXPECT_GT(report.worst_audit, 100);
  auto const answers = try_out(surrogate, 0, changed);
  EXPECT_LT(share_that(answers, is_wrong), 0.01);
  EXPECT_GT(share_that(answers, is_a_hit), 0.4);
}

TEST(Surrogate, WhenMemoryIsFullMoreFallsBackButNothingIsWrong) {
  SurrogateOptions options;
  options.max_bytes = 1 << 18;
  Surrogate surrogate(Place(), 2, {{0, 1e-9}, {1e-9, 0}}, options);
  for (int step = 0; step < 30; ++step) {
    teach(surrogate, 1);
    ASSERT_LE(surrogate.report(Place()).bytes, options.max_bytes);
  }
  EXPECT_TRUE(surrogate.report(Place()).is_full);
  auto const answers = try_out(surrogate);
  EXPECT_LT(share_that(answers, is_a_hit), 0.9);
  EXPECT_EQ(share_that(answers, [](auto& a) { return a.is_hit && std::abs(a.values[1] - a.truth[1]) > 1e-9; }), 0);
}

TEST(Surrogate, FollowsAFrontPastTheLimitOfDepthWithIdsThatRepeat) {
  SurrogateOptions options = small(0);
  options.features = {{"x", "", "", {Transform::log}}};
  options.outputs = {{"y", "", "", {Transform::asinh}}};
  Surrogate surrogate(HostPlace(), 1, {{1e-7, 0}}, options);
  int hits = 0;
  for (int pass = 0; pass < 2; ++pass)
    for (int step = 0; step < 150; ++step) {
      for (int cell = 0; cell < 100; ++cell) {
        double const x = 1 + step + (cell + 0.5 * pass) / 100.0, truth = std::sin(x);
        double value = truth;
        bool const is_hit = surrogate.guard().predict(0, &x, &value);
        if (!is_hit) surrogate.guard().offer(0, &x, &truth);
        ASSERT_NEAR(value, truth, 1e-7);
        hits += pass * is_hit;
      }
      if (pass == 0) surrogate.learn(HostPlace());
    }
  EXPECT_GT(hits, 14000);
}

TEST(Surrogate, ARestartFromAFileHasTheSameBits) {
  Surrogate<Place> whole = cramped_surrogate(), part = cramped_surrogate();
  drift(whole, 0, 14);
  Model const expected = whole.checkpoint(Place());
  EXPECT_TRUE(expected.surrogate.counts.is_full);
  EXPECT_GT(expected.surrogate.counts.failed_audits, 0);
  expect_hash("surrogate", expected);

  std::string const path = testing::TempDir() + detail::text("surrogate", getpid(), ".h5");
  int step = 0;
  for (int const stop : {0, 1, 4, 9, 14}) {  // before any row, with offers waiting, and with failed audits waiting
    drift(part, std::exchange(step, stop), stop);
    save(part.checkpoint(Place()), path + ":/closures/eos");
    part = {Place(), load(path + ":/closures/eos")};
  }
  std::filesystem::remove(path);
  EXPECT_EQ(content_hash(part.checkpoint(Place())), content_hash(expected));
}

TEST(Surrogate, GoesOnFromAStoredCheckpoint) {
  Model const stored = load("tests/io/models/format-2/surrogate.h5");
  Surrogate surrogate(Place(), stored);
  EXPECT_EQ(content_hash(surrogate.checkpoint(Place())), content_hash(stored));
  std::int64_t const rows = surrogate.report(Place()).rows;
  surrogate.learn(Place());
  EXPECT_GT(surrogate.report(Place()).rows, rows);
}

TEST(Surrogate, BadSettingsAndCheckpointsAreClearErrors) {
  auto const with = [](auto change) {
    SurrogateOptions options;
    change(options);
    return Surrogate(Place(), 2, tolerances, options);
  };
  EXPECT_ERROR(Surrogate(Place(), 65, tolerances), "65 features");
  EXPECT_ERROR(Surrogate(Place(), 2, {}), "0 tolerances");
  EXPECT_ERROR(Surrogate(Place(), 2, {Tolerance{}}), "one above 0");
  EXPECT_ERROR(Surrogate(Place(), 2, {{NAN, 1}}), "must be finite");
  EXPECT_ERROR(Surrogate(Place(), 2, {{1, 0, 3, 2}}), "min must be below");
  EXPECT_ERROR(with([](auto& options) { options.max_bytes = 1000; }), "max_bytes is 1000");
  EXPECT_ERROR(with([](auto& options) { options.audit_share = 2; }), "audit_share is 2");
  EXPECT_ERROR(with([](auto& options) { options.leaf_degree = 9; }), "leaf_degree is 9");
  EXPECT_ERROR(with([](auto& options) { options.features.resize(3); }), "3 features are described");

  Surrogate<Place> surrogate = cramped_surrogate();
  drift(surrogate, 0, 2);
  Model const good = surrogate.checkpoint(Place());
  auto const restart = [&](auto damage) {
    Model model = good;
    damage(model);
    return Surrogate(Place(), model);
  };
  EXPECT_ERROR(Surrogate(Place(), first_rounds(good, 0)), "no checkpoint");
  EXPECT_ERROR(restart([](Model& model) { model.surrogate.leaves.pop_back(); }), "does not belong");
  EXPECT_ERROR(restart([](Model& model) { model.surrogate.rows[0] = NAN; }), "not finite");
  EXPECT_ERROR(restart([](Model& model) { model.surrogate.leaf_degree = 1; }), "terms of its leaf_degree");
}

}  // namespace
}  // namespace kermes::test
