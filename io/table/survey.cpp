#include "table/survey.hpp"

#include <algorithm>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "table/categories.hpp"

namespace kermes::detail {
namespace {

constexpr char const* roles[] = {"labels", "weights", "base margins", "queries", "row ids"};

std::vector<std::int64_t> role_columns(DataTable const& table) {
  return {table.y.columns(), table.weights.columns(), table.base_margins.columns(), table.groups.columns(),
          table.row_ids.columns()};
}

template <class Fields>
std::vector<std::string> names_of(Fields const& fields) {
  std::vector<std::string> names;
  for (std::size_t j = 0; j < fields.size() && !fields[j].name.empty(); ++j) names.push_back(fields[j].name);
  return names;
}

/// Calls visit(value) for the column's values, until it returns false.
template <class Visit>
void for_values(DataTable const& table, std::size_t column, Visit const& visit) {
  for (std::int64_t row = 0; row < table.x.rows(); ++row) {
    if (table.x_indices && std::size_t(table.x_indices.data<std::int32_t>()[row]) != column) continue;
    double const value = table.x.get(table.x_indices ? row : row * table.x.columns() + std::int64_t(column));
    if (!std::isnan(value) && !visit(value)) return;
  }
}

}  // namespace

Survey::Survey(std::string path, DataTable const& first, TableRequest request)
    : first_path_(std::move(path)),
      request_(std::move(request)),
      schema_(first.schema),
      is_sparse_(bool(first.x_offsets)),
      role_columns_(role_columns(first)),
      features_(first.schema.features.size()) {}

/// Named columns may come in another order.
std::vector<std::size_t> Survey::places_in_first(std::string const& path, DataTable const& piece) const {
  auto const differs = [&](auto const&... how) { fail(path, " differs from ", first_path_, ": ", how...); };
  if (bool(piece.x_offsets) != is_sparse_) differs("only one of them is sparse");
  std::vector<std::string> const names = names_of(piece.schema.features), first = names_of(schema_.features);
  for (std::string const& name : first)
    if (std::find(names.begin(), names.end(), name) == names.end()) differs("it has no feature '", name, "'");
  std::vector<std::size_t> places;
  for (std::string const& name : names) {
    places.push_back(std::find(first.begin(), first.end(), name) - first.begin());
    if (places.back() == first.size()) differs("it also has the feature '", name, "'");
  }
  if (!is_sparse_ && piece.schema.features.size() != features_)
    differs("it has ", piece.schema.features.size(), " features, not ", features_);
  for (std::size_t role = 0; role < std::size(roles); ++role)
    if (std::int64_t const columns = role_columns(piece)[role]; columns != role_columns_[role])
      differs("it has ", columns, " columns of ", roles[role], ", not ", role_columns_[role]);
  std::vector<std::string> const outputs = names_of(piece.schema.outputs), first_outputs = names_of(schema_.outputs);
  if (!std::is_permutation(outputs.begin(), outputs.end(), first_outputs.begin(), first_outputs.end()))
    differs("its labels are ", listed(outputs), ", not ", listed(first_outputs));
  return places;
}

void Survey::add(std::string const& path, DataTable const& piece) {
  std::vector<std::size_t> const places = places_in_first(path, piece);
  features_ = std::max(features_, piece.schema.features.size());
  schema_.doubles |= piece.schema.doubles;
  if (request_.known) return;
  for (auto const& [column, feature] : piece.schema.features.stored())
    if (feature.categorical) add_categories(piece, column, categories_[places.empty() ? column : places[column]]);
  for (std::size_t column = 0; !is_sparse_ && column < features_; ++column)
    if (!piece.schema.features[column].categorical)
      for_values(piece, column, [&](double) {
        files_with_numbers_.emplace(places.empty() ? column : places[column], path);
        return false;
      });
  add_labels(piece);
}

void Survey::add_categories(DataTable const& piece, std::size_t column, std::set<std::string>& names) const {
  std::vector<std::string> const& named = piece.schema.features[column].categories;
  names.insert(named.begin(), named.end());
  std::set<double> codes;
  if (named.empty()) for_values(piece, column, [&](double code) { return codes.insert(code), true; });
  for (double const code : codes) names.insert(number_name(code));
}

void Survey::add_labels(DataTable const& piece) {
  if (request_.labels == Labels::numbers || piece.y.columns() != 1) return;
  has_text_labels_ |= !piece.schema.classes.empty();
  labels_.insert(piece.schema.classes.begin(), piece.schema.classes.end());
  std::set<double> values;
  for (std::int64_t row = 0; piece.schema.classes.empty() && row < piece.rows; ++row)
    if (std::isfinite(piece.y.get(row)) && labels_.size() + values.size() <= limits::outputs)
      values.insert(piece.y.get(row));
  for (double const value : values) labels_.insert(number_name(value));
}

DataTable Survey::outline() const {
  Communicator const& ranks = request_.ranks;
  DataTable outline;
  Schema& schema = outline.schema = request_.known ? *request_.known : schema_;
  schema.doubles = on_any(ranks, schema_.doubles);
  schema.features.resize(largest_of_all(ranks, std::int64_t(features_)));
  outline.own_features = {0, std::int64_t(schema.features.size())};
  if (request_.known) {
    schema.outputs = schema_.outputs;
    outline.class_count = int(schema.classes.size());
    return outline;
  }
  std::vector<std::string> categorical;
  for (auto const& entry : categories_) categorical.push_back(std::to_string(entry.first));
  for (std::string const& number : names_of_all(ranks, categorical)) {
    std::size_t const column = std::stoul(number);
    Feature& feature = schema.features[column];
    std::string const title = feature.name.empty() ? "feature " + number : feature.name;
    ranks.together([&] {
      if (auto const file = files_with_numbers_.find(column); file != files_with_numbers_.end())
        fail(title, " holds text, but only numbers in a part of ", file->second,
             "; if they are categories, give --categorical");
    });
    std::vector<std::string> names;
    if (categories_.count(column) > 0) names.assign(categories_.at(column).begin(), categories_.at(column).end());
    names = in_code_order(names_of_all(ranks, names));
    if (names.size() > limits::categories) fail_for_many_categories(title);
    feature.categorical = true;
    feature.categories = are_codes(names) ? std::vector<std::string>() : names;
  }
  settle_classes(outline);
  return outline;
}

/// A table with each label once has the same classes.
void Survey::settle_classes(DataTable& outline) const {
  if (request_.labels == Labels::numbers || role_columns_[0] != 1) return;
  std::vector<std::string> const labels = in_code_order(names_of_all(request_.ranks, {labels_.begin(), labels_.end()}));
  bool const are_texts = on_any(request_.ranks, has_text_labels_);
  outline.schema.classes = are_texts ? labels : std::vector<std::string>();
  outline.rows = std::int64_t(labels.size());
  outline.y = Block(Number::float64, outline.rows);
  for (std::int64_t k = 0; k < outline.rows; ++k)
    outline.y.set(k, are_texts ? double(k) : number_from<double>(labels[k]).value());
  assign_classes(outline, request_);
  outline.rows = 0;
  outline.y = {};
}

}  // namespace kermes::detail
