#include "surrogate/row_order.hpp"

#include <algorithm>
#include <mutex>

namespace kermes::detail {

std::vector<Binding> bindings_of(Model const& model) {
  std::vector<Binding> features;
  for (auto const& [index, feature] : model.features.stored())
    if (!feature.name.empty()) features.push_back({feature.name, feature.unit});
  return features;
}

std::vector<int> positions_in(std::vector<Binding> const& fields, std::vector<Binding> const& features) {
  if (features.empty()) fail("fields cannot be bound by name: the model's features have no names");
  std::string names;
  for (Binding const& feature : features) names += (names.empty() ? "" : ", ") + feature.name;
  if (fields.size() != features.size())
    fail(fields.size(), " fields were given, but the model has ", features.size(), " features: ", names);
  std::vector<int> positions(features.size(), -1);
  for (std::size_t at = 0; at < fields.size(); ++at) {
    Binding const& field = fields[at];
    auto const feature = std::find_if(features.begin(), features.end(), [&](auto& f) { return f.name == field.name; });
    if (feature == features.end()) fail("the model has no feature '", field.name, "'; it has ", names);
    if (!field.unit.empty() && !feature->unit.empty() && field.unit != feature->unit)
      fail("field '", field.name, "' is in ", field.unit, ", but the model takes it in ", feature->unit);
    int& position = positions[feature - features.begin()];
    if (position >= 0) fail("field '", field.name, "' is given twice; the model takes ", names);
    position = int(at);
  }
  return positions;
}

// Names and intercepts tell a model, and stay when it is loaded again, trained further or given a validity check.
RowOrderGuard::RowOrderGuard(Model const& model) {
  for (auto const& [index, feature] : model.features.stored()) model_.append(feature.name).push_back('\0');
  model_.append(reinterpret_cast<char const*>(model.intercepts.data()), model.intercepts.size() * sizeof(float));
}

void RowOrderGuard::claim(Use use) const {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Use const>> uses;
  std::lock_guard const lock(mutex);
  if (use_) return;
  for (auto at = uses.begin(); at != uses.end();) at = at->second.expired() ? uses.erase(at) : std::next(at);
  std::shared_ptr<Use const> shared = uses[model_].lock();
  if (!shared) uses[model_] = shared = std::make_shared<Use const>(use);
  if (*shared != use)
    fail("domain.check() reads rows in the model's order, but a predictor of that model is bound to another; ",
         "give the check its fields too, with domain.check(exec, fields)");
  use_ = std::move(shared);
}

}  // namespace kermes::detail
