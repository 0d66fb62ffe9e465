#include "hdf5/table_reader.hpp"

#include <algorithm>
#include <filesystem>

#include "hdf5/numeric_dataset.hpp"
#include "nearest_name.hpp"
#include "number_text.hpp"
#include "table/agreement.hpp"
#include "table/description.hpp"

namespace kermes::detail {
namespace {

using h5::NumericDataset;
using Names = std::vector<std::string>;

constexpr std::int64_t piece_size = 1 << 18;

/// The datasets behind each part of a table. Each has the same number of values for every row.
struct Sources {
  std::int64_t rows = 0;
  Names features, labels, weight, group, row_id, base_margins;
  Schema schema;
};

class GroupReader {
 public:
  GroupReader(std::string const& path, std::string const& group, TableRequest const& request)
      : request_(request),
        file_(h5::open_file(path)),
        group_(H5Gopen2(file_, group.empty() ? "/" : group.c_str(), H5P_DEFAULT), "open the group " + group) {
    sources_ = has_matrix() ? matrix_sources() : field_sources();
  }

  DataTable read() && {
    Span const own = own_share(request_.ranks.over_rows(), {0, sources_.rows});
    rows_ = {query_border(own.begin), query_border(own.end)};
    checked_columns(rows_.size(), 0);
    DataTable table;
    table.rows = rows_.size();
    table.schema = std::move(sources_.schema);
    table.own_features = own_share(request_.ranks.over_columns(), {0, std::int64_t(table.schema.features.size())});
    if (!fill(table.x, narrowest_feature_type(table.schema), sources_.features, table.own_features))
      fill(table.x, Number::float64, sources_.features, table.own_features);
    for (auto [block, names] : {std::pair(&table.y, &sources_.labels), std::pair(&table.weights, &sources_.weight),
                                std::pair(&table.base_margins, &sources_.base_margins)})
      if (!names->empty()) fill(*block, Number::float64, *names, {0, width(*names, sources_.rows)});
    if (!sources_.group.empty()) table.groups = integers(sources_.group[0]);
    if (!sources_.row_id.empty()) table.row_ids = integers(sources_.row_id[0]);
    return table;
  }

 private:
  bool has(std::string const& name) const { return h5::has_dataset(group_, name); }

  NumericDataset open(std::string const& name) const {
    if (has(name)) return {group_, name};
    Names const present = h5::dataset_names(group_);
    fail("the group has no dataset '", name, "'; ",
         suggestion(name, present, present.empty() ? "choose a group with FILE:/group" : "it has " + listed(present)));
  }

  /// A field may be called x too: then it has the shape of the label, or the model knows it by that name.
  bool has_matrix() const {
    ColumnChoices const& choices = request_.columns;
    if (!has("x") || !choices.features.empty()) return false;
    if (request_.known) {
      auto const& features = request_.known->features;
      return !std::all_of(features.begin(), features.end(), [&](Feature const& feature) { return has(feature.name); });
    }
    Names const labels = split_list(choices.label);
    return labels.empty() || labels[0] == "y" || open(labels[0]).shape() != open("x").shape();
  }

  Sources matrix_sources() const {
    NumericDataset const x = open("x");
    auto const features = std::int64_t(x.shape().size() > 1 ? x.shape().back() : 1);
    if (features == 0 || x.shape().empty()) fail(x.title(), " has no features");
    if (request_.known && std::int64_t(request_.known->features.size()) != features)
      fail(x.title(), " has ", features, " features, but the model has ", request_.known->features.size(),
           "; x is rows by features");
    Sources sources;
    sources.rows = x.size() / features;
    sources.features = {"x"};
    auto const choose = [&](std::string const& given, std::string const& usual, bool one_column) {
      Names names = given.empty() && (usual == "y" || has(usual)) ? Names{usual} : split_list(given);
      for (std::string const& name : names) {
        NumericDataset const part = open(name);
        bool const has_columns = !one_column && part.shape().size() > 1 && part.shape().back() > 0 &&
                                 part.size() / std::int64_t(part.shape().back()) == sources.rows;
        if (part.size() != sources.rows && !has_columns)
          fail(part.title(), " does not go with the ", sources.rows, " rows of ", x.title(), "; x is rows by features");
      }
      if (one_column && names.size() > 1) fail("'", given, "' should be one dataset");
      return names;
    };
    ColumnChoices const& choices = request_.columns;
    sources.base_margins = choose(choices.base_margin, "", false);
    if (request_.labels != Labels::unused) {
      sources.labels = choose(choices.label, "y", false);
      sources.weight = choose(choices.weight, "weight", true);
      sources.group = choose(choices.group, "qid", true);
      sources.row_id = choose(choices.row_id, "", true);
    }
    sources.schema = describe_matrix(features, width(sources.labels, sources.rows), request_);
    return sources;
  }

  /// The fields to choose from: those that the user or the model names and, unless that settles the features, all
  /// others of their size.
  Names field_names() const {
    ColumnChoices const& choices = request_.columns;
    Names named;
    for (std::string const& name : expected_names(request_))
      if (has(name)) named.push_back(name);
    if (request_.known)
      for (Field const& output : request_.known->outputs)
        if (has(output.name)) named.push_back(output.name);
    for (std::string const& list : {choices.row_id, choices.base_margin})
      for (std::string const& name : split_list(list)) named.push_back(open(name).name());
    Names names;
    for (std::string const& name : h5::dataset_names(group_)) {
      NumericDataset const field = open(name);
      if (field.is_numeric() && field.size() > 0 && (named.empty() || field.size() == open(named[0]).size()))
        names.push_back(name);
    }
    for (std::string const& name : named)
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    if (names.empty()) fail("the group has no numeric datasets; choose a group with FILE:/group");
    return names;
  }

  Sources field_sources() const {
    Names const names = field_names();
    ColumnPlan plan = plan_columns({std::int64_t(names.size()), names, 0}, request_);
    NumericDataset const first = open(names[plan.features[0]]);
    auto const choose = [&](ColumnList const& columns) {
      Names chosen;
      for (std::int64_t const j : columns) {
        NumericDataset const field = open(names[j]);
        bool const same_order = field.shape() == first.shape() || field.shape().size() != first.shape().size();
        if (field.size() != first.size() || !same_order)
          fail(field.title(), " and ", first.title(), " differ in shape; choose fields of one shape with --features");
        chosen.push_back(names[j]);
      }
      return chosen;
    };
    return {first.size(),       choose(plan.features), choose(plan.labels),       choose(plan.weight),
            choose(plan.group), choose(plan.row_id),   choose(plan.base_margins), std::move(plan.schema)};
  }

  static std::int64_t width(NumericDataset const& dataset, std::int64_t rows) {
    if (rows > 0) return dataset.size() / rows;
    return dataset.shape().size() > 1 ? std::int64_t(dataset.shape().back()) : 1;
  }

  std::int64_t width(Names const& names, std::int64_t rows) const {
    std::int64_t sum = 0;
    for (std::string const& name : names) sum += width(open(name), rows);
    return sum;
  }

  /// A border between ranks moves on to the end of the query that it meets.
  std::int64_t query_border(std::int64_t row) const {
    if (sources_.group.empty() || row == 0 || row == sources_.rows) return row;
    NumericDataset const queries = open(sources_.group[0]);
    std::int64_t const met = queries.integers({row - 1, row})[0];
    while (row < sources_.rows)
      for (std::int64_t const query : queries.integers({row, std::min(row + piece_size, sources_.rows)})) {
        if (query != met) return row;
        ++row;
      }
    return row;
  }

  /// Reads the `wanted` columns of the datasets set side by side. False if a value is beyond the range of `type`.
  bool fill(Block& block, Number type, Names const& names, Span wanted) const {
    block = {};
    block = Block(type, rows_.size(), wanted.size());
    Span columns;
    for (std::string const& name : names) {
      NumericDataset const dataset = open(name);
      columns = {columns.end, columns.end + width(dataset, sources_.rows)};
      Span const both{std::max(columns.begin, wanted.begin), std::min(columns.end, wanted.end)};
      if (both.size() <= 0) continue;
      std::int64_t const step = std::max<std::int64_t>(1, piece_size / columns.size());
      for (std::int64_t first = rows_.begin; first < rows_.end; first += step) {
        std::int64_t const count = std::min(step, rows_.end - first);
        auto const values = dataset.numbers({first * columns.size(), (first + count) * columns.size()});
        for (std::int64_t i = 0; i < count; ++i)
          for (std::int64_t j = both.begin; j < both.end; ++j)
            if (!block.set((first - rows_.begin + i) * wanted.size() + j - wanted.begin,
                           values[i * columns.size() + j - columns.begin]))
              return false;
      }
    }
    return true;
  }

  Block integers(std::string const& name) const {
    Block block(Number::int64, rows_.size());
    std::vector<std::int64_t> const values = open(name).integers(rows_);
    std::copy(values.begin(), values.end(), block.data<std::int64_t>());
    return block;
  }

  TableRequest const& request_;
  h5::Session session_;
  h5::Handle file_;
  h5::Handle group_;
  Sources sources_;
  Span rows_;
};

}  // namespace

bool is_hdf5(std::string const& path) {
  std::error_code unused;
  if (!std::filesystem::is_regular_file(path, unused)) return false;  // a look would consume a pipe
  h5::Session const session;
  return H5Fis_hdf5(path.c_str()) > 0;
}

DataTable read_hdf5_table(std::string const& path, std::string const& group, TableRequest const& request) {
  DataTable table;
  request.ranks.together([&] { table = GroupReader(path, group, request).read(); });
  return table;
}

}  // namespace kermes::detail
