#include "arrays/table_reader.hpp"

#include "arrays/conventions.hpp"
#include "arrays/source_reader.hpp"
#include "table/agreement.hpp"
#include "table/categories.hpp"
#include "table/markers.hpp"
#include "table/rounding.hpp"
#include "table/units.hpp"
#include "text/lines.hpp"

namespace kermes::detail {
namespace {

using Identifier = std::optional<std::int64_t>;

bool never() { return false; }

/// Keeps the file's unit, or checks it against the one that the model or --unit gave.
void take_unit(Field& field, Variable const& variable, bool of_model) {
  std::string const unit = variable.text_of("units");
  if (field.unit.empty() && !of_model) field.unit = unit;
  if (field.unit.empty() || same_unit(field.unit, unit)) return;
  fail(variable.name, " has the units ", shown(unit), ", but ", of_model ? "the model has " : "--unit gives ",
       shown(field.unit), "; convert the values or, if the two are the same, ",
       of_model ? "respell the attribute" : "leave out --unit");
}

template <class Fields>
void take_units(Fields& fields, std::vector<Source> const& sources, bool of_model) {
  std::size_t j = 0;
  for (Source const& source : sources)
    for (std::size_t const end = j + source.columns.size(); j < end; ++j)
      if (source.variable->is_plain() && !source.variable->text_of("units").empty())
        take_unit(fields[j], *source.variable, of_model);
}

class ArrayReader {
 public:
  ArrayReader(ArrayFile& file, QueryFile const& queries, TableRequest const& request)
      : file_(file), queries_(queries), request_(request) {}

  DataTable read() && {
    request_.ranks.together([&] {
      plan();
      read_features(first_feature_type(table_.schema, request_));
    });
    if (needs_doubles(table_, rounding_, request_.ranks))
      request_.ranks.together([&] { read_features(Number::float64); });
    request_.ranks.together([&] {
      read_targets(table_.y, sources_.labels);
      read_targets(table_.weights, sources_.weight);
      read_targets(table_.base_margins, sources_.base_margins);
      read_identifiers(table_.groups, sources_.group);
      read_identifiers(table_.row_ids, sources_.row_id);
    });
    encode_categories(table_, request_);
    return std::move(table_);
  }

 private:
  void plan() {
    Catalogue& catalogue = catalogue_.emplace(file_);
    sources_ =
        has_matrix(catalogue, request_) ? matrix_sources(catalogue, request_) : field_sources(catalogue, request_);
    table_.schema = std::move(sources_.schema);
    table_.warnings = std::move(sources_.warnings);
    take_units(table_.schema.features, sources_.features, request_.known != nullptr);
    take_units(table_.schema.outputs, sources_.labels, request_.known != nullptr);
    Span piece{std::min(request_.start.rows, sources_.rows), sources_.rows};
    if (request_.piece_bytes > 0) {
      auto const row_bytes =
          std::int64_t(sizeof(double) * (table_.schema.features.size() + table_.schema.outputs.size()));
      piece.end = query_border(std::min(piece.end, piece.begin + request_.piece_bytes / row_bytes + 1));
      if (piece.end < sources_.rows) table_.next.emplace();
    }
    Span const own = own_share(request_.ranks.over_rows(), piece);
    piece_ = piece;
    rows_ = {query_border(own.begin), query_border(own.end)};
    checked_columns(rows_.size(), 0);
    table_.rows = rows_.size();
    table_.own_features = own_share(request_.ranks.over_columns(), {0, std::int64_t(table_.schema.features.size())});
  }

  std::vector<Conventions> conventions_of(Variable const& variable) const {
    std::vector<Conventions> conventions;
    conventions.reserve(variable.members.size());
    for (Member const& member : variable.members) conventions.emplace_back(variable, member.type, file_.is_netcdf());
    return conventions;
  }

  /// Calls put(row, column, value, absent) for each cell. It is absent, and NaN, where the file or --missing says so.
  template <class Put, class Stop>
  void read_values(Source const& source, bool are_labels, Put const& put, Stop const& stop) const {
    std::vector<Conventions> const conventions = conventions_of(*source.variable);
    std::vector<Markers> markers;
    markers.reserve(conventions.size());
    for (Conventions const& member : conventions)
      markers.push_back(are_labels ? Markers::of_labels(request_, member.gives_floats())
                                   : Markers(request_.text, member.gives_floats()));
    auto const take = [&](std::int64_t row, std::int64_t column, std::int64_t member, double stored) {
      std::optional<double> const value = conventions[member].value(stored);
      bool const absent = !value || markers[member].match(*value);
      put(row - rows_.begin, column, absent ? NAN : *value, absent);
    };
    auto const take_as_stored = [&](std::int64_t row, std::int64_t column, std::int64_t /*member*/, double stored) {
      put(row - rows_.begin, column, stored, false);
    };
    if (conventions.size() == 1 && conventions[0].change_nothing() && markers[0].empty())
      SourceReader<double>(file_, source).read(rows_, take_as_stored, stop);
    else
      SourceReader<double>(file_, source).read(rows_, take, stop);
  }

  void read_features(Number type) {
    Span const own = table_.own_features;
    Block& x = table_.x = {};
    x = Block(type, table_.rows, own.size());
    rounding_.assign(1, Rounding(table_.schema, request_, true));
    Span columns;
    for (Source source : sources_.features) {
      columns = {columns.end, columns.end + source.columns.size()};
      Span const both{std::max(columns.begin, own.begin), std::min(columns.end, own.end)};
      if (both.size() <= 0) continue;
      source.columns.begin += both.begin - columns.begin;
      source.columns.end = source.columns.begin + both.size();
      bool const may_round = type == Number::float32 &&
                             !(source.variable->is_plain() && conventions_of(*source.variable)[0].gives_floats());
      auto const put = [&x, &rounding = rounding_[0], may_round, first = both.begin - own.begin, width = own.size()](
                           std::int64_t row, std::int64_t column, double value, bool /*absent*/) {
        x.set(row * width + first + column, value);
        if (may_round) rounding.see(first + column, value);
      };
      read_values(source, false, put, [&] { return rounding_[0].has_failed(); });
    }
  }

  void read_targets(Block& block, std::vector<Source> const& sources) {
    std::int64_t width = 0;
    for (Source const& source : sources) width += source.columns.size();
    if (width > 0) block = Block(Number::float64, table_.rows, width);
    std::int64_t first = 0;
    for (Source const& source : sources) {
      auto const put = [&](std::int64_t row, std::int64_t column, double value, bool absent) {
        if (std::isnan(value) && (!absent || request_.labels == Labels::unused)) {
          std::string const place = text(source.variable->name, " in row ", rows_.begin + row);
          if (request_.labels != Labels::unused) fail_for_nan(place);
          fail(place, " is missing, but a prediction needs its base margin");
        }
        block.set(row * width + first + column, value);
      };
      read_values(source, &block == &table_.y, put, never);
      first += source.columns.size();
    }
  }

  /// Calls put(row, identifier) for each row. Stored integers keep all of their 64 bits.
  template <class Put, class Stop>
  void for_each_identifier(Source const& source, Span rows, Put const& put, Stop const& stop) const {
    Variable const& variable = *source.variable;
    NumberType const type = variable.members[source.columns.begin % variable.members.size()].type;
    Conventions const conventions(variable, type, file_.is_netcdf());
    auto const take_integer = [&](std::int64_t row, std::int64_t, std::int64_t, std::int64_t stored) {
      put(row, conventions.value(double(stored)) ? Identifier(stored) : std::nullopt);
    };
    auto const take_number = [&](std::int64_t row, std::int64_t, std::int64_t, double stored) {
      auto const value = conventions.value(stored);
      if (value && (!(std::abs(*value) < 0x1p63) || *value != std::trunc(*value)))
        fail("dataset ", variable.name, " holds ", *value, " in row ", row, ", but needs whole numbers");
      put(row, value ? Identifier(std::int64_t(*value)) : std::nullopt);
    };
    if (type.kind == NumberType::floating || conventions.is_packed())
      SourceReader<double>(file_, source).read(rows, take_number, stop);
    else
      SourceReader<std::int64_t>(file_, source).read(rows, take_integer, stop);
  }

  void read_identifiers(Block& block, std::vector<Source> const& sources) {
    if (sources.empty()) return;
    block = Block(Number::int64, table_.rows);
    auto const put = [&](std::int64_t row, Identifier identifier) {
      if (!identifier && !std::isnan(table_.y.get((row - rows_.begin) * table_.y.columns())))
        fail(sources[0].variable->name, " is missing in row ", row, ", which has a label");
      block.data<std::int64_t>()[row - rows_.begin] = identifier.value_or(0);
    };
    for_each_identifier(sources[0], rows_, put, never);
  }

  /// A border between ranks moves on to the end of the query that it meets.
  std::int64_t query_border(std::int64_t first) const {
    if (first == piece_.begin || first == piece_.end || first == sources_.rows) return first;
    if (sources_.group.empty()) return std::min(queries_.border(first), sources_.rows);
    std::int64_t border = sources_.rows;
    Identifier met;
    auto const put = [&](std::int64_t row, Identifier query) {
      if (met && query && query != met) border = std::min(border, row);
      if (!met) met = query;
    };
    for_each_identifier(sources_.group[0], {first - 1, sources_.rows}, put, [&] { return border < sources_.rows; });
    return border;
  }

  ArrayFile& file_;
  QueryFile const& queries_;
  TableRequest const& request_;
  std::optional<Catalogue> catalogue_;
  Sources sources_;
  Span piece_, rows_;
  DataTable table_;
  std::vector<Rounding> rounding_;
};

}  // namespace

DataTable read_arrays(ArrayFile& file, QueryFile const& queries, TableRequest const& request) {
  return ArrayReader(file, queries, request).read();
}

}  // namespace kermes::detail
