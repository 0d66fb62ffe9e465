#include "model/surrogate_state.hpp"

#include <algorithm>
#include <cmath>
#include <kermes/detail/smooth/packed_smooth.hpp>

namespace kermes::detail {

void check_tolerances(std::vector<Tolerance> const& tolerances) {
  for (std::size_t k = 0; k < tolerances.size(); ++k) {
    auto const [absolute, relative, min, max] = tolerances[k];
    if (!std::isfinite(absolute + relative) || absolute < 0 || relative < 0 || absolute + relative == 0)
      fail("output ", k, " has the absolute tolerance ", absolute, " and the relative one ", relative,
           ", but both must be finite and not negative, and one above 0");
    if (std::isnan(min) || std::isnan(max) || min >= max)
      fail("output ", k, " has the bounds ", min, " and ", max, ", but its min must be below its max");
  }
}

void check_surrogate_settings(SurrogateState const& state) {
  constexpr std::int64_t min_bytes = 1 << 18;
  check_tolerances(state.tolerances);
  if (state.max_bytes < min_bytes) fail("max_bytes is ", state.max_bytes, ", but must be at least ", min_bytes);
  if (std::isnan(state.audit_share) || state.audit_share < 0 || state.audit_share > 1)
    fail("audit_share is ", state.audit_share, ", but must be from 0 to 1");
  if (state.leaf_degree < 1 || state.leaf_degree > max_leaf_degree)
    fail("leaf_degree is ", state.leaf_degree, ", but must be from 1 to ", max_leaf_degree);
}

void check_surrogate(Model const& model) {
  SurrogateState const& state = model.surrogate;
  if (state.tolerances.empty()) return;
  check_surrogate_settings(state);
  SmoothModel const& smooth = model.smooth;
  std::size_t const columns = model.features.size() + model.outputs.size();
  bool fits = model.is_smooth() && smooth.trees.size() <= 1 && state.tolerances.size() == model.outputs.size() &&
              state.rows.size() % columns == 0 && state.offers.size() == state.offer_ids.size() * columns &&
              state.leaves.size() == (smooth.trees.empty() ? 1 : smooth.trees[0].leaves.size());
  for (std::size_t j = 0; j < smooth.inputs.size(); ++j)
    fits = fits && smooth.inputs[j].feature == int(j) && smooth.inputs[j].category_ranks.empty();
  for (SmoothTree const& tree : smooth.trees)
    for (SmoothNode const& node : tree.nodes) fits = fits && node.half_width == 0;
  if (!fits) fail("its surrogate part does not belong to its tree");
  if (!std::all_of(state.rows.begin(), state.rows.end(), [](double value) { return std::abs(value) <= 1e200; }))
    fail("its surrogate part keeps a row that is not finite");
}

}  // namespace kermes::detail
