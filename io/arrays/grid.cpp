#include <algorithm>

#include "arrays/sources.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

using Owners = std::vector<Owner>;
using Variables = std::vector<Variable const*>;

Owners owners_of(Catalogue& catalogue, std::vector<std::string> const& names) {
  Owners owners;
  for (std::string const& name : names)
    if (Owner const owner = catalogue.owner(name); owner.variable && !owner.variable->members.empty())
      owners.push_back(owner);
  return owners;
}

Variables variables_of(Owners const& owners) {
  Variables variables;
  for (Owner const& owner : owners)
    if (variables.empty() || variables.back() != owner.variable) variables.push_back(owner.variable);
  return variables;
}

Variables numeric_arrays(Catalogue const& catalogue) {
  Variables variables;
  for (Variable const* variable : catalogue.own())
    if (!variable->members.empty() && !variable->shape.empty() && !catalogue.is_bounds(*variable))
      variables.push_back(variable);
  return variables;
}

/// Their own grids, and those that are left when some axes are components; the largest first.
std::vector<RowGrid> possible_grids(Variables const& variables) {
  std::vector<RowGrid> grids;
  std::set<std::pair<Shape, std::vector<std::string>>> seen;
  for (Variable const* variable : variables) {
    if (!seen.emplace(variable->shape, variable->dimensions).second) continue;
    auto const rank = std::int64_t(variable->shape.size());
    grids.push_back(grid_of(*variable));
    for (std::int64_t end = rank; end > 0; --end)
      for (std::int64_t first = end - 1; first >= 0 && end - first < rank; --first)
        grids.push_back(grid_of(*variable, {first, end}));
  }
  std::stable_sort(grids.begin(), grids.end(), [](RowGrid const& a, RowGrid const& b) { return a.size() > b.size(); });
  return grids;
}

/// How many columns the names stand for on this grid, or -1 if one has no place there.
std::int64_t count_columns(Owners const& owners, RowGrid const& grid) {
  std::int64_t count = 0;
  for (Owner const& owner : owners) {
    auto const placement = place(*owner.variable, grid);
    if (!placement || (owner.component >= 0 && placement->components <= std::max<std::int64_t>(owner.component, 1)))
      return -1;
    count += owner.component >= 0 ? 1 : placement->components;
  }
  return count;
}

bool lie_by_name(Owners const& owners, RowGrid const& grid) {
  return std::all_of(owners.begin(), owners.end(), [&](Owner const& owner) {
    auto const placement = place(*owner.variable, grid);
    return placement && !placement->by_position;
  });
}

bool has_coordinate(Catalogue& catalogue, Variable const& variable, std::size_t axis) {
  return std::any_of(catalogue.own().begin(), catalogue.own().end(), [&](Variable const* other) {
    return other->shape == Shape{variable.shape[axis]} &&
           (variable.dimensions.empty() || other->name == variable.dimensions[axis]) && catalogue.is_coordinate(*other);
  });
}

/// Whether the label is several outputs on the grid of a field with fewer axes, as rates (n, 9) are beside T (n).
bool has_components(Catalogue& catalogue, Variable const& label, Variable const& field, bool has_peer) {
  auto const placement = place(label, grid_of(field));
  if (!placement || !placement->fills_grid || placement->components < 2 || field.size() < 2) return false;
  bool spatial = false;
  for (std::size_t axis = 0; axis < label.shape.size(); ++axis)
    spatial = spatial || (placement->axes[axis] == Placement::component && has_coordinate(catalogue, label, axis));
  if (!has_peer) return !spatial || !catalogue.is_coordinate(field);
  bool const last_axis = placement->axes.back() == Placement::component && label.shape.back() == placement->components;
  return last_axis && placement->components <= field.size() && !spatial && !catalogue.is_coordinate(field);
}

RowGrid grid_of_labels(Catalogue& catalogue, Owners const& labels, Owners const& features) {
  Variable const& label = *labels[0].variable;
  Variables fields = features.empty() ? numeric_arrays(catalogue) : variables_of(features);
  if (labels[0].component >= 0) {
    std::vector<RowGrid> grids = possible_grids({&label});
    std::stable_partition(grids.begin(), grids.end(), [&](RowGrid const& grid) {
      return std::any_of(fields.begin(), fields.end(),
                         [&](Variable const* field) { return field->shape == grid.shape; });
    });
    for (RowGrid const& grid : grids)
      if (count_columns(labels, grid) > 0 && count_columns(features, grid) >= 0) return grid;
    return grid_of(label);
  }
  Variables peers = numeric_arrays(catalogue);
  peers.insert(peers.end(), fields.begin(), fields.end());
  bool const has_peer = std::any_of(peers.begin(), peers.end(), [&](Variable const* field) {
    auto const placement = place(*field, grid_of(label));
    auto const is_it = [&](Owner const& owner) { return owner.variable == field && !owner.is_part; };
    return placement && placement->fills_grid && std::none_of(labels.begin(), labels.end(), is_it);
  });
  // A coordinate among the features says that its axis belongs to the grid.
  auto const holds_features = [&](RowGrid const& grid) {
    return std::all_of(features.begin(), features.end(), [&](Owner const& owner) {
      auto const placement = place(*owner.variable, grid);
      return placement && (placement->components == 1 || !catalogue.is_coordinate(*owner.variable));
    });
  };
  std::stable_sort(fields.begin(), fields.end(), [](auto const* a, auto const* b) { return a->size() > b->size(); });
  for (Variable const* field : fields)
    if (has_components(catalogue, label, *field, has_peer) && holds_features(grid_of(*field))) return grid_of(*field);
  return grid_of(label);
}

/// Where no field is named: the shape that most have. One table alone has its columns last.
RowGrid usual_grid(Variables const& variables) {
  if (variables.empty()) fail("the group has no numeric datasets; choose a group with FILE:/group");
  if (variables.size() == 1 && variables[0]->is_plain() && variables[0]->shape.size() == 2)
    return grid_of(*variables[0], {1, 2});
  std::map<Shape, int> counts;
  for (Variable const* variable : variables) counts[variable->shape] += variable->size() > 1 ? 1 : 0;
  return grid_of(**std::max_element(variables.begin(), variables.end(), [&](auto const* a, auto const* b) {
    return std::pair(counts[a->shape], a->size()) < std::pair(counts[b->shape], b->size());
  }));
}

template <class Fields>
std::vector<std::string> names_of(Fields const& fields) {
  std::vector<std::string> names;
  for (Field const& field : fields)
    if (!field.name.empty() && (names.empty() || names.back() != field.name)) names.push_back(field.name);
  return names;
}

/// Each name of a model is one column.
std::optional<RowGrid> grid_of_model(Catalogue& catalogue, Owners const& features, Owners const& labels,
                                     bool may_go_by_position, TableRequest const& request) {
  if (features.empty()) return std::nullopt;
  bool const labelled = request.labels != Labels::unused;
  auto const max_features =
      std::int64_t(request.columns.features.empty() ? features.size() : request.known->features.size());
  auto const max_labels = std::int64_t(std::max(labels.size(), request.known->outputs.size()));
  for (Variables const& variables : {variables_of(labelled ? labels : features),
                                     variables_of(labelled ? features : labels), numeric_arrays(catalogue)}) {
    std::optional<RowGrid> best;
    std::int64_t most = 0;
    for (RowGrid const& grid : possible_grids(variables)) {
      std::int64_t const feature_count = count_columns(features, grid);
      std::int64_t const label_count = labelled ? count_columns(labels, grid) : 0;
      if (feature_count < 0 || feature_count > max_features || label_count < 0 || label_count > max_labels) continue;
      if (!may_go_by_position && !lie_by_name(features, grid)) continue;
      if (feature_count + label_count > most) best = grid;
      most = std::max(most, feature_count + label_count);
    }
    if (best) return best;
  }
  return std::nullopt;
}

}  // namespace

RowGrid choose_grid(Catalogue& catalogue, TableRequest const& request) {
  Owners labels = owners_of(catalogue, split_list(request.columns.label));
  Owners features = owners_of(catalogue, split_list(request.columns.features));
  if (request.known) {
    if (labels.empty()) labels = owners_of(catalogue, names_of(request.known->outputs));
    if (request.columns.features.empty()) features = owners_of(catalogue, names_of(request.known->features));
    for (bool const may_go_by_position : {false, true})
      if (auto const grid = grid_of_model(catalogue, features, labels, may_go_by_position, request)) return *grid;
  }
  if (!labels.empty()) return grid_of_labels(catalogue, labels, features);
  return usual_grid(features.empty() ? numeric_arrays(catalogue) : variables_of(features));
}

}  // namespace kermes::detail
