#include "table/columns.hpp"

#include <algorithm>
#include <set>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "table/description.hpp"
#include "table/matching.hpp"

namespace kermes::detail {
namespace {

/// "3", "-1" or "2-5", not yet checked against the columns.
std::optional<Span> numbers_in(std::string_view word, std::int64_t count) {
  if (auto const one = number_from<int>(word)) {
    std::int64_t const column = *one < 0 ? count + *one : *one;
    return Span{column, column + 1};
  }
  std::size_t const dash = word.find('-');
  if (dash == std::string_view::npos) return std::nullopt;
  auto const first = number_from<int>(word.substr(0, dash));
  auto const last = number_from<int>(word.substr(dash + 1));
  if (!first || !last || *last < *first) return std::nullopt;
  return Span{*first, std::int64_t(*last) + 1};
}

std::optional<std::int64_t> column_named(Columns const& columns, std::string const& name) {
  auto const& names = columns.names;
  auto const found = std::find(names.begin(), names.end(), name);
  if (name.empty() || found == names.end()) return std::nullopt;
  if (std::count(found, names.end(), name) > 1) fail("two columns are named '", name, "'; rename one");
  return found - names.begin();
}

ColumnList find_one(Columns const& columns, std::string const& list, std::string const& flag) {
  ColumnList found = columns.find(list, flag);
  if (found.size() > 1) fail(flag, " takes one column, but '", list, "' is ", found.size());
  return found;
}

/// The columns with no other role. One that a header leaves unnamed is a row index or a stray delimiter.
ColumnList remaining_columns(Columns const& columns, ColumnPlan const& plan, std::string const& ignore) {
  std::vector<bool> taken(columns.count);
  for (ColumnList const& list :
       {plan.labels, plan.weight, plan.group, plan.row_id, plan.base_margins, columns.find(ignore, "--ignore")})
    for (std::int64_t const j : list) taken[j] = true;
  ColumnList rest;
  for (std::int64_t j = 0; j < columns.count; ++j)
    if (!taken[j] && (columns.names.empty() || !columns.names[j].empty())) rest.push_back(j);
  return rest;
}

void require_one_role_each(Columns const& columns, ColumnPlan const& plan) {
  std::vector<bool> used(columns.count);
  for (ColumnList const* list :
       {&plan.labels, &plan.weight, &plan.group, &plan.row_id, &plan.base_margins, &plan.features})
    for (std::int64_t const j : *list) {
      if (used[j]) fail(columns.title(j), " was chosen twice; give each column one role");
      used[j] = true;
    }
}

bool has_spare_first_column(Columns const& columns, TableRequest const& request) {
  Schema const* known = request.known;
  if (!known || !known->label_first || !request.columns.features.empty()) return false;
  ColumnPlan others;
  ColumnChoices const& choices = request.columns;
  for (std::string const& list : {choices.weight, choices.group, choices.row_id, choices.base_margin})
    for (std::int64_t const j : columns.find(list, "a flag")) others.weight.push_back(j);
  ColumnList const rest = remaining_columns(columns, others, choices.ignore);
  if (rest.size() != known->features.size() + 1 || rest[0] != 0) return false;
  return columns.names.empty() || !has_named_features(known) ||
         std::none_of(known->features.begin(), known->features.end(),
                      [&](Feature const& feature) { return loose_name(feature.name) == loose_name(columns.names[0]); });
}

/// The label columns that were asked for, or else those named as the model's outputs.
ColumnList find_labels(Columns const& columns, TableRequest const& request) {
  ColumnList labels = columns.find(request.columns.label, "--label");
  if (request.known && request.labels != Labels::unused) match_outputs(columns, labels, *request.known);
  if (labels.empty() && has_spare_first_column(columns, request)) return {0};
  if (!labels.empty() || request.labels == Labels::unused) return labels;
  if (request.known)
    for (Field const& output : request.known->outputs)
      if (auto const column = column_named(columns, output.name);
          column && (labels.empty() || labels.back() != *column))
        labels.push_back(*column);
  if (labels.empty())
    fail("say which column holds the label with --label: ",
         columns.names.empty() ? text("a number from 0 to ", columns.count - 1) : "one of " + listed(columns.names));
  return labels;
}

FeatureList named_features(Columns const& columns, ColumnList const& chosen) {
  FeatureList features(chosen.size());
  std::set<std::string> seen;
  for (std::size_t j = 0; j < chosen.size() && !columns.names.empty(); ++j) {
    features[j].name = columns.names[chosen[j]];
    if (features[j].name.empty()) fail(columns.title(chosen[j]), " has no name in the header; give it one");
    if (!seen.insert(features[j].name).second) fail("two columns are named '", features[j].name, "'; rename one");
  }
  return features;
}

}  // namespace

ColumnList Columns::find(std::string const& list, std::string const& flag) const {
  if (auto const whole = column_named(*this, list)) return {*whole};  // a name may hold commas
  ColumnList found;
  for (std::string const& word : split_list(list)) {
    if (auto const column = column_named(*this, word)) {
      found.push_back(*column);
    } else if (auto const family = families.find(word); family != families.end()) {
      found.insert(found.end(), family->second.begin(), family->second.end());
    } else if (auto const span = numbers_in(word, count)) {
      if (span->begin < 0 || span->end > count) fail(flag, " ", word, ": the columns are numbered 0 to ", count - 1);
      for (std::int64_t j = span->begin; j < span->end; ++j) found.push_back(j);
    } else if (names.empty()) {
      fail(flag, " ", word, ": the columns have no names; give a number from 0 to ", count - 1,
           ", or --header if the first line holds names");
    } else {
      fail(flag, ": no column is named '", word, "'; ", suggestion(word, names, "the columns are " + listed(names)));
    }
  }
  return found;
}

std::string Columns::title(std::int64_t column) const {
  return text("column ", column, name(column).empty() ? "" : " (" + name(column) + ")");
}

ColumnPlan plan_columns(Columns const& columns, TableRequest const& request) {
  ColumnChoices const& choices = request.columns;
  Schema const* known = request.known;
  bool const by_name = has_named_features(known) && !columns.names.empty() &&
                       (choices.features.empty() || are_the_models_own(columns, choices.features, *known));
  ColumnPlan plan;
  if (request.labels != Labels::unused || !by_name) {
    plan.labels = find_labels(columns, request);
    plan.weight = find_one(columns, choices.weight, "--weight");
    plan.group = find_one(columns, choices.group, "--group");
    plan.row_id = find_one(columns, choices.row_id, "--row-id");
  }
  plan.base_margins = columns.find(choices.base_margin, "--base-margin");
  if (by_name)
    plan.features = features_by_name(columns, *known);
  else if (choices.features.empty())
    plan.features = remaining_columns(columns, plan, choices.ignore);
  else
    plan.features = columns.find(choices.features, "--features");
  if (known) match_feature_count(columns, plan.features, known->features.size());
  if (plan.features.empty()) fail("no column is left to be a feature; if the columns were misread, give --delimiter");
  checked_columns(0, std::int64_t(plan.features.size()));
  require_one_role_each(columns, plan);
  if (request.labels == Labels::unused) plan.labels = plan.weight = plan.group = plan.row_id = {};

  plan.schema.features = known ? known->features : named_features(columns, plan.features);
  plan.schema.outputs = outputs_for(plan.labels.size(), known);
  for (std::size_t k = 0; k < plan.labels.size() && !known; ++k)
    plan.schema.outputs[k].name = columns.name(plan.labels[k]);
  describe(plan.schema, request, [&](std::string const& list, std::string const& flag) {
    ColumnList fields;
    for (std::int64_t const j : columns.find(list, flag)) {
      auto const feature = std::find(plan.features.begin(), plan.features.end(), j);
      auto const label = std::find(plan.labels.begin(), plan.labels.end(), j);
      if (feature != plan.features.end())
        fields.push_back(feature - plan.features.begin());
      else if (label != plan.labels.end())
        fields.push_back(std::int64_t(plan.features.size()) + (label - plan.labels.begin()));
      else
        fail(flag, ": ", columns.title(j), " is neither a feature nor a label");
    }
    return fields;
  });
  return plan;
}

std::vector<std::string> expected_names(TableRequest const& request) {
  ColumnChoices const& choices = request.columns;
  std::vector<std::string> names;
  for (std::string const& list : {choices.label, choices.weight, choices.group, choices.features})
    for (std::string const& word : split_list(list))
      if (!numbers_in(word, 0)) names.push_back(word);
  if (choices.features.empty() && has_named_features(request.known))
    for (Feature const& feature : request.known->features) names.push_back(feature.name);
  return names;
}

}  // namespace kermes::detail
