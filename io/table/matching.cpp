#include "table/matching.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {

bool has_named_features(Schema const* known) {
  return known && !known->features.empty() && !known->features[0].name.empty();
}

ColumnList features_by_name(Columns const& columns, Schema const& known, char const* remedy) {
  std::unordered_multimap<std::string, std::int64_t> exact, loose;
  for (std::int64_t j = 0; j < columns.count; ++j) {
    std::string const& name = columns.names[j];
    exact.emplace(name, j);
    loose.emplace(loose_name(name.empty() ? text("Unnamed: ", j) : name), j);  // as pandas names it
  }
  for (auto const& [name, family] : columns.families)
    if (family.size() == 1 && exact.count(name) == 0) exact.emplace(name, family[0]);
  ColumnList found;
  for (Feature const& feature : known.features) {
    auto const [first, end] =
        exact.count(feature.name) > 0 ? exact.equal_range(feature.name) : loose.equal_range(loose_name(feature.name));
    if (first == end)
      fail("no column is named '", feature.name, "', a feature of the model; the columns are ", listed(columns.names),
           ". If they have other names, ", remedy);
    if (std::next(first) != end) fail("two columns are named '", feature.name, "'; rename one");
    found.push_back(first->second);
  }
  return found;
}

bool are_the_models_own(Columns const& columns, std::string const& list, Schema const& known) {
  std::set<std::string> chosen;
  for (std::int64_t const j : columns.find(list, "--features")) chosen.insert(loose_name(columns.names[j]));
  return std::all_of(known.features.begin(), known.features.end(),
                     [&](Feature const& feature) { return chosen.count(loose_name(feature.name)) > 0; });
}

void match_feature_count(Columns const& columns, ColumnList& features, std::size_t expected) {
  while (features.size() > expected && features.back() >= columns.count - columns.blank_at_end) features.pop_back();
  if (features.size() == expected) return;
  fail("it has ", features.size(), " feature columns, but the model has ", expected,
       features.size() > expected ? "; name the others with --label, --weight, --group or --ignore" : "");
}

void match_outputs(Columns const& columns, ColumnList& labels, Schema const& known) {
  if (labels.size() != known.outputs.size()) return;
  ColumnList ordered(labels.size(), -1);
  ColumnList strangers;
  for (std::int64_t const label : labels) {
    std::size_t k = 0;
    while (k < ordered.size() && (ordered[k] >= 0 || known.outputs[k].name != columns.name(label))) ++k;
    if (k < ordered.size() && !columns.name(label).empty())
      ordered[k] = label;
    else
      strangers.push_back(label);
  }
  // Columns of other names take the outputs that are left, in order.
  auto stranger = strangers.begin();
  for (std::int64_t& label : ordered)
    if (label < 0) label = *stranger++;
  labels = ordered;
}

std::string loose_name(std::string name) {
  std::replace(name.begin(), name.end(), ' ', '_');
  return std::string(trimmed(name, "_"));
}

}  // namespace kermes::detail
