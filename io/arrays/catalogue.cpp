#include "arrays/catalogue.hpp"

#include <algorithm>
#include <kermes/limits.hpp>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "table/matching.hpp"

namespace kermes::detail {
namespace {

bool has_member(Variable const& variable, std::string const& name) {
  return std::any_of(variable.members.begin(), variable.members.end(), [&](Member const& member) {
    return member.name == name || member.name.rfind(name + '.', 0) == 0;
  });
}

}  // namespace

Catalogue::Catalogue(ArrayFile& file) : file_(file) {
  for (std::string const& name : file.names()) {
    try {
      if (Variable const* variable = find(name)) own_.push_back(variable);
    } catch (Error const& error) {
      failures_[name] = error.what();  // it matters only if the field is used
    }
  }
  for (Variable const* variable : own_) bounds_.insert(variable->text_of("bounds"));
}

Variable const* Catalogue::find(std::string const& name) {
  if (auto const known = variables_.find(name); known != variables_.end()) return &known->second;
  std::optional<Variable> variable = name.empty() ? std::nullopt : file_.find(name);
  if (!variable) return nullptr;
  double elements = 1;
  for (std::int64_t const extent : variable->shape) elements *= extent < 0 ? 0x1p63 : std::max(1.0, double(extent));
  if (elements > double(limits::rows_per_rank) * limits::features)
    fail(variable->title(), " is past the limits on size");
  return &variables_.emplace(name, std::move(*variable)).first->second;
}

Variable const& Catalogue::get(std::string const& name) {
  if (Variable const* variable = find(name)) return *variable;
  std::vector<std::string> const present = file_.names();
  fail("the group has no dataset '", name, "'; ",
       suggestion(name, present, present.empty() ? "choose a group with FILE:/group" : "it has " + listed(present)));
}

Owner Catalogue::owner(std::string const& name) {
  if (name.empty()) return {};
  if (Variable const* variable = find(name)) return {variable};
  for (std::size_t end = name.find_first_of("./", 1); end != std::string::npos; end = name.find_first_of("./", end + 1))
    if (Variable const* variable = find(name.substr(0, end))) {
      std::string const rest = name.substr(end + 1);
      if (has_member(*variable, rest)) return {variable, -1, true};
      if (auto const component = number_from<std::int64_t>(rest.substr(0, rest.find('.'))))
        return {variable, *component, true};
    }
  if (number_from<int>(name)) return {};
  for (Variable const* variable : own_)
    if (bool const member = has_member(*variable, name); member || loose_name(variable->name) == loose_name(name))
      return {variable, -1, member};
  return {};
}

bool Catalogue::is_coordinate(Variable const& variable) {
  if (variable.shape.size() != 1 || !variable.is_plain()) return false;
  if (!variable.dimensions.empty()) return variable.dimensions[0] == variable.name.substr(variable.name.rfind('/') + 1);
  constexpr std::int64_t enough = 1000;
  std::vector<double> values(std::min(variable.shape[0], enough));
  if (values.size() < 2) return false;
  file_.read(variable, {{0}, {std::int64_t(values.size())}}, values.data());
  return std::adjacent_find(values.begin(), values.end(), std::greater_equal<>()) == values.end() ||
         std::adjacent_find(values.begin(), values.end(), std::less_equal<>()) == values.end();
}

}  // namespace kermes::detail
