#include "xgboost/categories.hpp"

#include <array>
#include <numeric>

#include "formats/category_types.hpp"

namespace kermes::detail {
namespace {

constexpr std::array<std::string_view, 8> integer_types = {"int8",  "uint8",  "int16", "uint16",
                                                           "int32", "uint32", "int64", "uint64"};
constexpr std::int64_t first_integer_type = 9;

/// Codes without names are their own values. They get this many at least, as XGBoost refuses one that is not listed.
constexpr std::size_t min_own_codes = 256;

std::vector<std::string> own_codes(std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t code = 0; code < count; ++code) names[code] = shortest_text(code);
  return names;
}

void read_integers(Json const& encoding, Feature& feature) {
  std::size_t const type = std::size_t(integer_of(encoding.at("type"))) - first_integer_type;
  if (type >= integer_types.size()) fail("its category names have an unknown type");
  auto& names = feature.categories;
  for (Json const& value : encoding.at("values")) {
    // UBJSON has no wide unsigned types.
    std::uint64_t const mask = ~std::uint64_t(0) >> (64 - (8 << type / 2));
    names.push_back(type % 2 == 1 ? shortest_text(integer_of(value) & mask) : shortest_text(integer_of(value)));
  }
  if (names.size() >= min_own_codes && names.size() % 32 == 0 && names == own_codes(names.size())) names.clear();
  set_category_type(feature, integer_types[type]);
}

std::vector<std::string> read_strings(Json const& encoding) {
  std::string bytes;
  for (Json const& value : encoding.at("values")) bytes.push_back(char(integer_of(value)));
  std::vector<std::string> names;
  Json const& offsets = encoding.at("offsets");
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    std::size_t const begin = integer_of(offsets.at(i - 1)), end = integer_of(offsets.at(i));
    if (begin > end || end > bytes.size()) fail("the offsets of its category names are out of range");
    names.push_back(bytes.substr(begin, end - begin));
  }
  return names;
}

bool is_ascii(std::string const& name) {
  return std::all_of(name.begin(), name.end(), [](char byte) { return std::uint8_t(byte) < 128; });
}

/// Appends the codes in the order of their names.
template <class Name>
void append_sorted(std::vector<Name> const& names, std::vector<int>& sorted) {
  auto const codes = sorted.insert(sorted.end(), names.size(), 0);
  std::iota(codes, sorted.end(), 0);
  std::stable_sort(codes, sorted.end(), [&](int a, int b) { return names[a] < names[b]; });
}

Json strings_json(std::vector<std::string> const& names, std::vector<int>& sorted) {
  using Bytes = std::vector<std::int8_t>;  // signed, which is also how XGBoost orders them
  Bytes all;
  std::vector<Bytes> each;
  std::vector<std::size_t> offsets(names.empty() ? 0 : 1, 0);
  for (std::string const& name : names) {
    each.emplace_back(name.begin(), name.end());
    all.insert(all.end(), name.begin(), name.end());
    offsets.push_back(all.size());
  }
  append_sorted(each, sorted);
  return {{"offsets", offsets}, {"values", all}};
}

Json encoding_json(std::vector<std::string> const& names, std::string_view type, std::vector<int>& sorted) {
  auto const* const integer = std::find(integer_types.begin(), integer_types.end(), type);
  if (integer == integer_types.end() || !are_integers(names)) return strings_json(names, sorted);
  std::vector<std::int64_t> values(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) values[i] = number_from<std::int64_t>(names[i]).value_or(0);
  append_sorted(values, sorted);
  return {{"type", first_integer_type + (integer - integer_types.begin())}, {"values", values}};
}

std::map<std::size_t, std::size_t> codes_in_sets(Model const& model) {
  std::map<std::size_t, std::size_t> counts;
  for (Tree const& tree : model.trees)
    for (Node const& node : tree.nodes)
      if (!node.is_leaf() && node.category_set >= 0)
        counts[node.feature] = std::max(counts[node.feature], 32 * tree.category_sets[node.category_set].size());
  return counts;
}

}  // namespace

void read_categories(Json const& encodings, bool keeps_utf8, Model& model) {
  for (std::size_t j = 0; j < model.features.size(); ++j) {
    bool const is_listed = !encodings.empty() && !encodings.at(j).at("values").empty();
    if (!is_listed && !std::as_const(model.features)[j].categorical) continue;
    Feature& feature = model.features[j];
    feature.categorical = true;
    if (is_listed && !encodings.at(j).contains("offsets")) {
      read_integers(encodings.at(j), feature);
      continue;
    }
    if (is_listed) feature.categories = read_strings(encodings.at(j));
    if (!keeps_utf8 && !std::all_of(feature.categories.begin(), feature.categories.end(), is_ascii)) {
      feature.categories.clear();
      model.note += text(model.note.empty() ? "" : " ", "XGBoost before 3.4 damaged the category names of feature ", j,
                         ", which are not ASCII: give its categories as their codes.");
    }
    set_category_type(feature, feature.categories.empty() ? unknown_category_type : "string");
  }
}

Json categories_json(Model const& model) {
  auto const is_listed = [](Feature const& feature) {
    return feature.categorical && category_type(feature) != unknown_category_type;
  };
  if (std::none_of(model.features.begin(), model.features.end(), is_listed)) return {};
  auto used = codes_in_sets(model);
  Json encodings;
  std::vector<int> segments = {0}, sorted;
  for (std::size_t j = 0; j < model.features.size(); ++j) {
    Feature const& feature = model.features[j];
    // Without a dictionary, XGBoost would take a frame's own codes for the values.
    auto const names = feature.categories.empty() && is_listed(feature) ? own_codes(std::max(used[j], min_own_codes))
                                                                        : feature.categories;
    encodings.push_back(is_listed(feature) ? encoding_json(names, category_type(feature), sorted)
                                           : strings_json({}, sorted));
    segments.push_back(int(sorted.size()));
  }
  return {{"enc", encodings}, {"feature_segments", segments}, {"sorted_idx", sorted}};
}

}  // namespace kermes::detail
