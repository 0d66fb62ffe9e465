#include "table/categories.hpp"

#include <algorithm>
#include <map>

#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "text/lines.hpp"

namespace kermes::detail {
namespace {

/// For some of this rank's columns, the code of each value that occurs.
using Codes = std::map<std::int64_t, std::map<double, double>>;

template <class Visit>
void for_each_cell(DataTable const& table, Codes& codes, Visit const& visit) {
  auto const visit_present = [&](std::int64_t i, std::map<double, double>& column) {
    if (!std::isnan(table.x.get(i))) visit(i, column);
  };
  for (std::int64_t row = 0; row < table.x.rows(); ++row) {
    if (!table.x_indices)
      for (auto& [j, column] : codes) visit_present(row * table.x.columns() + j, column);
    else if (auto const found = codes.find(table.x_indices.data<std::int32_t>()[row]); found != codes.end())
      visit_present(row, found->second);
  }
}

}  // namespace

void fail_for_many_categories(std::string const& column) {
  fail(column, " has more than ", limits::categories, " distinct values, the limit for categories");
}

std::vector<double> codes_of(std::vector<std::string> const& names, Feature& feature, std::string const& column,
                             TableRequest const& request, std::vector<std::string>& warnings) {
  std::vector<std::string> const all = in_code_order(names_of_all(request.ranks.over_rows(), names));
  if (!request.known && !are_codes(all)) feature.categories = all;
  NameCodes const known(feature.categories);
  if (request.known && !feature.categories.empty()) warn_of_unknown(warnings, column, all, known);
  for (std::string const& name : all)
    if (feature.categories.empty() && !number_from<double>(name))
      fail(column, " holds ", shown(name), ", but the model ",
           feature.categorical ? "has no names for its categories; give their codes" : "takes numbers there");
  std::vector<double> codes;
  codes.reserve(names.size());
  for (std::string const& name : names)
    codes.push_back(feature.categories.empty() ? number_from<double>(name).value() : known.code(name));
  return codes;
}

void encode_categories(DataTable& table, TableRequest const& request) {
  Codes codes;
  for (auto const& [j, feature] : table.schema.features.stored())
    if (table.own_features.holds(std::int64_t(j)) &&
        (request.known ? has_numbers(feature.categories) : feature.categorical))
      codes[std::int64_t(j) - table.own_features.begin];
  if (!codes.empty())
    for_each_cell(table, codes, [&](std::int64_t i, auto& column) {
      if (request.known || column.size() <= limits::categories) column[table.x.get(i)];
    });

  std::string too_many;
  for (auto& [j, column] : codes) {
    Feature& feature = table.schema.features[table.own_features.begin + j];
    std::string const title = feature.name.empty() ? text("feature ", table.own_features.begin + j) : feature.name;
    std::vector<std::string> names;
    for (auto const& [value, code] : column) names.push_back(number_name(value));
    std::vector<double> const found = codes_of(names, feature, title, request, table.warnings);
    if (!request.known && feature.categories.size() > limits::categories) too_many = title;
    std::size_t next = 0;
    for (auto& [value, code] : column) code = found[next++];
  }
  request.ranks.together([&] {
    if (!too_many.empty()) fail_for_many_categories(too_many);
  });
  if (!codes.empty())
    for_each_cell(table, codes, [&](std::int64_t i, auto& column) { table.x.set(i, column[table.x.get(i)]); });
  share_categories(table, request);
}

void warn_of_unknown(std::vector<std::string>& warnings, std::string const& column,
                     std::vector<std::string> const& names, NameCodes const& known) {
  auto const unknown = [&](std::string const& name) { return std::isnan(known.code(name)); };
  auto const first = std::find_if(names.begin(), names.end(), unknown);
  if (first == names.end()) return;
  warnings.push_back(text(column, ": categories that training did not see (",
                          std::count_if(first, names.end(), unknown), ", such as ", shown(*first),
                          ") count as missing"));
}

void share_categories(DataTable& table, TableRequest const& request) {
  Communicator const ranks = request.ranks.over_columns();
  if (ranks.size() == 1 || request.known) return;
  std::vector<std::string> categorical;
  for (auto const& [j, feature] : table.schema.features.stored())
    if (feature.categorical) categorical.push_back(std::to_string(j));
  for (std::string const& j : names_of_all(ranks, categorical)) {
    Feature& feature = table.schema.features[std::stoul(j)];
    feature.categorical = true;
    feature.categories = in_code_order(names_of_all(ranks, feature.categories));
  }
}

}  // namespace kermes::detail
