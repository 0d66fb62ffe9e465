#include "surrogate/closure_model.hpp"

#include <kermes/detail/inference/link.hpp>

#include "collectives/combine.hpp"
#include "model/surrogate_state.hpp"

namespace kermes::detail {
namespace {

/// The least error that an output may have where its labels lie. Both are after its scaling.
double scaled_tolerance(Tolerance const& tolerance, Scaling const& scaling, Extent const& labels) {
  auto const at = [&](double label) {
    return tolerance.at(decode(scaling, label)) / max(magnitude(decode_slope(scaling, label)), 0x1p-1022);
  };
  double const zero = min(max(encode(scaling, 0), labels.low), labels.high);
  return min(min(at(labels.low), at(labels.high)), at(zero));
}

}  // namespace

Model blank_closure(int features, std::vector<Tolerance> const& tolerances, std::vector<Field> const& feature_fields,
                    std::vector<Field> const& output_fields) {
  std::size_t const outputs = tolerances.size();
  if (features < 1 || features > max_smooth_inputs)
    fail("there are ", features, " features, but a closure has 1 to ", max_smooth_inputs);
  if (outputs < 1 || outputs > max_smooth_outputs)
    fail("there are ", outputs, " tolerances; give one for each of 1 to ", max_smooth_outputs, " outputs");
  if (!feature_fields.empty() && int(feature_fields.size()) != features)
    fail(feature_fields.size(), " features are described, but there are ", features);
  if (!output_fields.empty() && output_fields.size() != outputs)
    fail(output_fields.size(), " outputs are described, but there are ", outputs, " tolerances");
  check_tolerances(tolerances);

  Model model;
  model.objective = "reg:squarederror";
  model.parameters = {{"booster", "smooth"}};
  for (int j = 0; j < features; ++j) {
    Feature& feature = model.features.emplace_back();
    if (!feature_fields.empty()) static_cast<Field&>(feature) = feature_fields[j];
    feature.is_double = true;
    model.smooth.inputs.push_back({j, 0, 0, {}});
  }
  model.outputs = output_fields;
  model.outputs.resize(outputs);
  model.intercepts.resize(outputs);
  model.smooth.label_mins = model.smooth.label_maxes = std::vector<double>(outputs);
  validate(model);
  return model;
}

void require_agreement(Model const& model, Communicator const& ranks, char const* remedy) {
  if (ranks.size() == 1) return;
  auto const hash = std::int64_t(content_hash(model));
  std::int64_t const largest = combined(ranks, Combine::max, hash);
  ranks.together([&] {
    if (ranks.over_columns().size() > 1) fail("a closure needs rows, not columns, split over the ranks");
    if (hash != largest) fail("the ranks differ; ", remedy);
  });
}

Judge judge_of(std::vector<Field> const& outputs, std::vector<Tolerance> const& tolerances,
               std::vector<Extent> const& extents) {
  constexpr double slack = 16;  // by which a leaf's bound, with its shape and margin, exceeds its worst held-out error
  int const inputs = int(extents.size() - outputs.size()) - 1;
  return {inputs, {extents.begin() + inputs, extents.end()}, Judge::LocalTolerance([=](int k, Extent const& labels) {
            return scaled_tolerance(tolerances[k], outputs[k].scaling, labels) / slack;
          })};
}

}  // namespace kermes::detail
