#include <kermes/surrogate.hpp>
#include <kermes/tabulate.hpp>

#include "c/fields.hpp"
#include "c/model.hpp"

struct kermes_surrogate {
  explicit kermes_surrogate(kermes::Surrogate<kermes::detail::HostExec> made) : whole(std::move(made)) {}

  kermes::Surrogate<kermes::detail::HostExec> whole;
  kermes::Guard guard = whole.guard();
};

namespace kermes::detail {
namespace {

std::vector<Tolerance> tolerances_of(kermes_closure const& closure) {
  std::vector<Tolerance> tolerances;
  for (int k = 0; k < closure.output_count; ++k) {
    kermes_tolerance const& given = understood(required(closure.tolerances, "tolerances")[k], "a kermes_tolerance");
    if ((given.min != 0 && !given.has_min) || (given.max != 0 && !given.has_max))
      fail("the tolerance of output ", k, " has a min or max, but not has_min or has_max");
    tolerances.push_back(
        {given.absolute, given.relative, given.has_min ? given.min : -HUGE_VAL, given.has_max ? given.max : HUGE_VAL});
  }
  return tolerances;
}

/// Fills in what both kinds of options have, and returns the tolerances.
template <class Options>
std::vector<Tolerance> describe(kermes_closure const& closure, Options& options) {
  std::vector<Tolerance> tolerances;
  communicator_of(closure.ranks).together([&] {
    tolerances = tolerances_of(understood(closure, "the kermes_closure"));
    options.features = fields_from(closure.features, closure.feature_count);
    options.outputs = fields_from(closure.outputs, closure.output_count);
    options.seed = closure.seed;
  });
  return tolerances;
}

Tabulation tabulated(HostExec const& exec, kermes_closure const& closure, kermes_function function, void* context,
                     double const* low, double const* high) {
  TabulateOptions options;
  std::vector<Tolerance> const tolerances = describe(closure, options);
  options.communicator = communicator_of(closure.ranks);
  if (closure.max_calls != 0) options.max_calls = closure.max_calls;
  BatchFunction const call = [&](std::int64_t rows, double const* x, double* y) {
    if (int const status = function(context, rows, x, y)) fail("the function to tabulate returned ", status);
  };
  int const features = std::max(closure.feature_count, 0);
  return tabulate(exec, call, {{low, low + features}, {high, high + features}}, tolerances, options);
}

}  // namespace

extern "C" {

kermes_status kermes_surrogate_create(kermes_closure const* closure, kermes_surrogate** surrogate) {
  return on_host_space([&](HostExec const& exec) {
    required(surrogate, "surrogate");
    kermes::SurrogateOptions options;
    auto const tolerances = describe(*required(closure, "closure"), options);
    if (closure->max_bytes != 0) options.max_bytes = closure->max_bytes;
    if (closure->audit_share != 0) options.audit_share = closure->audit_share < 0 ? 0 : closure->audit_share;
    if (closure->leaf_degree != 0) options.leaf_degree = closure->leaf_degree;
    *surrogate =
        new kermes_surrogate({exec, closure->feature_count, tolerances, options, communicator_of(closure->ranks)});
  });
}

kermes_status kermes_surrogate_restore(kermes_model const* checkpoint, kermes_ranks const* ranks,
                                       kermes_surrogate** surrogate) {
  return on_host_space([&](HostExec const& exec) {
    required(surrogate, "surrogate");
    *surrogate = new kermes_surrogate({exec, required(checkpoint, "checkpoint")->unbound(), communicator_of(ranks)});
  });
}

kermes_status kermes_surrogate_learn(kermes_surrogate* surrogate) {
  return on_host_space([&](HostExec const& exec) { required(surrogate, "surrogate")->whole.learn(exec); });
}

kermes_status kermes_surrogate_get_report(kermes_surrogate const* surrogate, kermes_surrogate_report* report) {
  return on_host_space([&](HostExec const& exec) {
    required(report, "report");
    kermes::SurrogateReport const r = required(surrogate, "surrogate")->whole.report(exec);
    *report = {r.hits, r.fallbacks, r.audits, r.failed_audits, r.worst_audit, r.rows, r.leaves, r.bytes, r.is_full, {}};
  });
}

kermes_status kermes_surrogate_checkpoint(kermes_surrogate const* surrogate, kermes_model** checkpoint) {
  return on_host_space([&](HostExec const& exec) {
    required(checkpoint, "checkpoint");
    *checkpoint = new kermes_model(required(surrogate, "surrogate")->whole.checkpoint(exec));
  });
}

int kermes_surrogate_predict(kermes_surrogate const* surrogate, int64_t id, double const* row, int64_t stride,
                             double* values) {
  return surrogate && row && values && surrogate->guard.predict(id, StridedRow<double>{row, stride}, values);
}

kermes_status kermes_surrogate_offer(kermes_surrogate const* surrogate, int64_t id, double const* row, int64_t stride,
                                     double const* values) {
  if (!surrogate || !row || !values) return failed("the argument surrogate, row or values is NULL");
  surrogate->guard.offer(id, StridedRow<double>{row, stride}, values);
  return KERMES_OK;
}

void kermes_surrogate_free(kermes_surrogate* surrogate) { free_with_kokkos(surrogate); }

kermes_status kermes_tabulate(kermes_closure const* closure, kermes_function function, void* context, double const* low,
                              double const* high, kermes_model** model, kermes_tabulation* tabulation) {
  return on_host_space([&](HostExec const& exec) {
    required(model, "model");
    required(tabulation, "tabulation");
    kermes::Tabulation made = tabulated(exec, *required(closure, "closure"), required(function, "function"), context,
                                        required(low, "low"), required(high, "high"));
    auto kept = std::make_unique<kermes_model>(std::move(made.model));
    for (kermes::Box const& box : made.unmet)
      for (auto const* ends : {&box.low, &box.high}) kept->unmet.insert(kept->unmet.end(), ends->begin(), ends->end());
    *tabulation = {made.calls, int64_t(made.unmet.size()), kept->unmet.data(), made.unmet_share, {}};
    *model = kept.release();
  });
}

}  // extern "C"
}  // namespace kermes::detail
