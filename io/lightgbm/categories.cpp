#include <cmath>

#include "formats/category_types.hpp"
#include "lightgbm/parts.hpp"
#include "xgboost/json.hpp"

// Python lists the names of each column that pandas held as categories, in order, but not which columns those were.
// The trees see only the codes: as categories, or as numbers if the column was ordered or not declared categorical.
// So the lists are aligned with the features whose ranges fit them best.
namespace kermes::detail {
namespace {

using List = nlohmann::json;

void give_names(List const& list, Feature& feature) {
  feature.categorical = true;
  for (List const& name : list)
    feature.categories.push_back(name.is_string()    ? name.get<std::string>()
                                 : name.is_boolean() ? (name.get<bool>() ? "True" : "False")
                                                     : name.dump());
  if (!list.empty() && list[0].is_string()) set_category_type(feature, "string");
}

/// A feature that may hold codes.
struct Candidate {
  std::size_t feature = 0;
  bool is_categorical = false;
  double greatest = -1;  // -1 if LightGBM dropped the feature

  /// How well a list of that many names fits; 0 if not at all.
  int fit(std::size_t names) const {
    if (greatest >= double(names)) return 0;
    bool const uses_the_last = greatest + 1 == double(names);
    return is_categorical ? 6 + int(uses_the_last) : uses_the_last ? 4 : greatest > 1 ? 2 : 1;
  }
};

std::vector<Candidate> candidates_in(std::vector<std::string_view> const& ranges, std::vector<FeatureUse> const& uses,
                                     FeatureList const& features) {
  std::vector<Candidate> candidates;
  for (std::size_t j = 0; j < ranges.size(); ++j) {
    Candidate candidate{j, features[j].categorical};
    bool holds_codes = uses[j].splits_integers;
    for (std::string_view const piece : pieces_of(ranges[j] == "none" ? "" : ranges[j], "[:]")) {
      double const value = number_from<double>(piece).value_or(0.5);
      holds_codes &= std::isfinite(value) && value >= 0 && value == std::floor(value);
      if (std::isfinite(value)) candidate.greatest = std::max(candidate.greatest, value);
    }
    if (holds_codes || candidate.is_categorical) candidates.push_back(candidate);
  }
  return candidates;
}

/// For each list, the features that it has in any of the best alignments. Empty if there is no alignment.
std::vector<std::vector<std::size_t>> align(List const& lists, std::vector<Candidate> const& candidates) {
  constexpr std::size_t max_cells = 1 << 24;
  constexpr int impossible = -(1 << 29);
  if (candidates.size() < lists.size()) return {};
  std::size_t const count = lists.size(), width = candidates.size() - count + 1;
  if (count * width > max_cells) return {};
  // List i lies at candidate i + skipped. The tables hold the best fit of the lists before it, and after it.
  auto const fit = [&](std::size_t i, std::size_t skipped) {
    int const value = candidates[i + skipped].fit(lists[i].size());
    return value > 0 ? value : impossible;
  };
  std::vector<std::vector<int>> before(count + 1, std::vector<int>(width)), after = before;
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t const last = count - 1 - i;
    int forward = impossible, backward = impossible;
    for (std::size_t s = 0, t = width - 1; s < width; ++s, --t) {
      before[i + 1][s] = forward = std::max(forward, before[i][s] + fit(i, s));
      after[last][t] = backward = std::max(backward, after[last + 1][t] + fit(last, t));
    }
  }
  if (after[0][0] < 0) return {};
  std::vector<std::vector<std::size_t>> places(count);
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t s = 0; s < width; ++s)
      if (before[i][s] + fit(i, s) + after[i + 1][s] == after[0][0]) places[i].push_back(candidates[i + s].feature);
  return places;
}

bool are_their_codes(List const& list) {
  for (std::size_t code = 0; code < list.size(); ++code)
    if (list[code] != code && list[code] != List(code == 1)) return false;
  return true;
}

bool has_a_number(List const& list) {
  return std::any_of(list.begin(), list.end(), [](List const& name) {
    return name.is_number() || name.is_boolean() || (name.is_string() && number_from<double>(name.get<std::string>()));
  });
}

/// Words in the rows are refused where a feature has no names, but numbers would pass for codes.
void leave_unnamed(List const& list, std::string const& owners, bool matters, Model& model) {
  if (are_their_codes(list)) return;
  std::string const problem =
      text("LightGBM does not say which feature has the categories ", list.dump(-1, ' ', true).substr(0, 60), owners,
           ". In a copy of the file, give the line pandas_categorical one entry for each feature, null for those "
           "without names");
  if (matters && has_a_number(list)) fail(problem, "; or delete the line, and give categories as their codes");
  model.note = problem + "; or give them as their codes.";
}

}  // namespace

void name_lightgbm_categories(std::string_view json, std::vector<std::string_view> const& ranges,
                              std::vector<FeatureUse> const& uses, Model& model) {
  if (json.empty()) return;
  List const lists = List::parse(with_number_words_quoted(json), nullptr, false);
  if (lists.is_discarded()) fail("its line pandas_categorical is damaged or cut short");
  if (!lists.is_array() || lists.empty()) return;
  if (lists.size() == ranges.size()) {
    for (std::size_t j = 0; j < lists.size(); ++j)
      if (lists[j].is_array()) give_names(lists[j], model.features[j]);
    return;
  }

  auto const places = align(lists, candidates_in(ranges, uses, model.features));
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (places.empty()) {
      leave_unnamed(lists[i], ", and they fit none", true, model);
    } else if (auto const& found = places[i]; found.size() == 1) {
      give_names(lists[i], model.features[found[0]]);
    } else {
      auto const is_used = [&](std::size_t j) { return uses[j].is_numeric || uses[j].is_categorical; };
      leave_unnamed(lists[i], text(": features ", found[0], " and ", found[1], " both fit"),
                    std::any_of(found.begin(), found.end(), is_used), model);
    }
  }
}

}  // namespace kermes::detail
