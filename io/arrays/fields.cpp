#include <algorithm>
#include <set>

#include "arrays/sources.hpp"
#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "table/columns.hpp"

namespace kermes::detail {
namespace {

using Names = std::vector<std::string>;

/// The fields on a grid, as the columns of a table.
class FieldTable {
 public:
  FieldTable(Catalogue& catalogue, TableRequest const& request)
      : catalogue_(catalogue), request_(request), grid_(choose_grid(catalogue, request)) {
    ColumnChoices const& choices = request.columns;
    for (std::string const& name : split_list(choices.ignore)) ignored_.insert(name);
    takes_all_ = choices.features.empty() &&
                 (!request.known || request.known->features.empty() || request.known->features[0].name.empty());
    for (auto const& [name, reason] : catalogue.failures())
      if (takes_all_ && ignored_.count(name) == 0) fail(reason, "; to do without it, give --ignore ", name);
    for (Variable const* variable : catalogue.own()) consider(*variable);
    add_named();
    name_columns();
  }

  Sources sources() const {
    if (columns_.count == 0) fail("the group has no numeric datasets; choose a group with FILE:/group");
    ColumnPlan plan = plan_columns(columns_, request_);
    Sources sources{grid_.size(),
                    choose(plan.features),
                    choose(plan.labels),
                    choose(plan.weight),
                    choose(plan.group),
                    choose(plan.row_id),
                    choose(plan.base_margins),
                    std::move(plan.schema),
                    {}};
    Names left_out;
    for (auto const& [variable, title] : left_out_)
      if (!has(variable) || !variable->other_members.empty()) left_out.push_back(title);
    if (takes_all_ && !left_out.empty())
      sources.warnings.push_back("left out, as they do not hold a number for each row: " + listed(left_out));
    if (!request_.known && !sources.labels.empty() && sources.labels[0].columns.size() > 1)
      sources.warnings.push_back(text(sources.labels[0].variable->title(), " is taken as ",
                                      sources.labels[0].columns.size(), " labels for each of ", sources.rows, " rows"));
    return sources;
  }

 private:
  bool has(Variable const* variable) const { return added_.count(variable) > 0; }

  void add(Variable const& variable, Placement const& placement) {
    std::int64_t const count = placement.components * std::int64_t(variable.members.size());
    if (placement.components > limits::features || columns_.count + count > limits::features)
      fail(variable.title(), " takes the columns past the limit of ", limits::features);
    fields_.push_back({&variable, placement, {columns_.count, columns_.count + count}});
    added_.insert(&variable);
    columns_.count += count;
  }

  [[noreturn]] void fail_for_shape(Variable const& variable) const {
    Variable rows;
    rows.name = "the rows";
    rows.shape = grid_.shape;
    rows.dimensions = grid_.dimensions;
    fail(variable.title(), " and ", rows.title(),
         " differ in shape, and their axes cannot be matched in one way; choose the fields with --features");
  }

  /// Takes a field of the group if it has numbers for each row.
  void consider(Variable const& variable) {
    if (catalogue_.is_bounds(variable)) return;
    auto const placement = variable.members.empty() ? std::nullopt : place(variable, grid_);
    bool const fills = placement && placement->fills_grid && !variable.shape.empty();
    if (fills) add(variable, *placement);
    if (!takes_all_ || ignored_.count(variable.name) > 0) return;
    for (std::string const& member : variable.other_members)
      if (fills && ignored_.count(member) == 0) left_out_.emplace_back(&variable, variable.name + '.' + member);
    if (fills || variable.size() <= 1) return;
    // Its axes are swapped, or it was not written to the end.
    if (!placement && !variable.members.empty() &&
        (variable.dimensions.empty() ? variable.size() == grid_.size() : variable.dimensions == grid_.dimensions))
      fail_for_shape(variable);
    if (!catalogue_.is_coordinate(variable)) left_out_.emplace_back(&variable, variable.title());
  }

  /// By name, a field may also lie in another group, or have fewer axes.
  void add_named() {
    ColumnChoices const& choices = request_.columns;
    bool const labelled = request_.labels != Labels::unused;
    Names names = split_list(choices.features);
    if (names.empty() && !takes_all_)
      for (Feature const& feature : request_.known->features) names.push_back(feature.name);
    Names lists = {choices.base_margin};
    if (labelled) lists.insert(lists.end(), {choices.label, choices.weight, choices.group, choices.row_id});
    for (std::string const& list : lists)
      for (std::string const& name : split_list(list)) names.push_back(name);
    if (labelled && request_.known && choices.label.empty())
      for (Field const& output : request_.known->outputs) names.push_back(output.name);
    for (std::string const& name : names) {
      Variable const* variable = catalogue_.owner(name).variable;
      if (!variable || has(variable)) continue;
      if (variable->members.empty()) fail("dataset ", variable->name, " does not hold plain numbers");
      auto const placement = place(*variable, grid_);
      if (!placement) fail_for_shape(*variable);
      add(*variable, *placement);
    }
  }

  /// A component is Y.3. A member is cells.rho, or just rho where that is no other column's name.
  void name_columns() {
    std::map<std::string, int> uses;
    for (Source const& field : fields_) {
      ++uses[field.variable->name];
      for (Member const& member : field.variable->members) ++uses[member.name];
    }
    for (Source const& field : fields_)
      for (std::int64_t component = 0; component < field.placement.components; ++component)
        for (Member const& member : field.variable->members) {
          std::string const& own = field.variable->name;
          bool const alone = field.placement.components == 1;
          std::string const rest = text(alone ? "" : text('.', component), member.name.empty() ? "" : ".", member.name);
          bool const is_short = alone && !member.name.empty() && !number_from<int>(split_list(member.name, '.')[0]) &&
                                uses[member.name] == 1;
          std::set<std::string> others = {own};
          for (std::size_t end = 1; end <= rest.size(); ++end) {
            if (end < rest.size() && rest[end] != '.') continue;
            others.insert({own + rest.substr(0, end), own + '/' + rest.substr(1, end - 1)});
            if (is_short) others.insert(rest.substr(1, end - 1));
          }
          for (std::string const& other : others)
            columns_.families[other].push_back(std::int64_t(columns_.names.size()));
          columns_.names.push_back(is_short ? member.name : own + rest);
        }
    for (std::string const& name : ignored_)
      if (catalogue_.failures().count(name) > 0 || is_unused(name)) columns_.families[name];
  }

  bool is_unused(std::string const& name) const {
    return std::any_of(catalogue_.own().begin(), catalogue_.own().end(), [&](Variable const* variable) {
      Names const& others = variable->other_members;
      return variable->name == name || std::find(others.begin(), others.end(), name) != others.end();
    });
  }

  std::vector<Source> choose(ColumnList const& columns) const {
    std::vector<Source> chosen;
    for (std::int64_t const j : columns) {
      Source const& field = *std::partition_point(fields_.begin(), fields_.end(),
                                                  [&](Source const& source) { return source.columns.end <= j; });
      std::int64_t const own = j - field.columns.begin;
      if (chosen.empty() || chosen.back().variable != field.variable || chosen.back().columns.end != own)
        chosen.push_back({field.variable, field.placement, {own, own}});
      ++chosen.back().columns.end;
    }
    return chosen;
  }

  Catalogue& catalogue_;
  TableRequest const& request_;
  RowGrid grid_;
  bool takes_all_ = true;  // no list says which fields are the features
  std::set<std::string> ignored_;
  std::vector<Source> fields_;  // with their places among `columns_`
  std::set<Variable const*> added_;
  std::vector<std::pair<Variable const*, std::string>> left_out_;
  Columns columns_;
};

}  // namespace

Sources field_sources(Catalogue& catalogue, TableRequest const& request) {
  return FieldTable(catalogue, request).sources();
}

}  // namespace kermes::detail
