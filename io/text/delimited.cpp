#include "text/delimited.hpp"

#include <algorithm>
#include <utility>

#include "table/agreement.hpp"
#include "table/categories.hpp"
#include "text/cells.hpp"
#include "text/column_reader.hpp"
#include "text/totals.hpp"

namespace kermes::detail {
namespace {

LineRules line_rules(Layout const& layout, ColumnPlan const& plan) {
  LineRules rules;
  rules.delimiter = layout.delimiter;
  // A line of bare delimiters is a spreadsheet's empty row, except in prediction, where it needs its answer.
  bool const keep_empty_rows = plan.labels.empty() && layout.delimiter != ' ';
  rules.is_row = [=, &layout, delimiter = layout.delimiter,
                  filler = std::string(" \t\"") + layout.delimiter](auto line) {
    if (is_comment(line)) return !layout.hash_lines.is_comment(line);
    if (keep_empty_rows) return !is_blank(line) || line.find(delimiter) != std::string_view::npos;
    return !is_blank(line) && (delimiter == ' ' || line.find_first_not_of(filler) != std::string_view::npos);
  };
  if (!plan.group.empty())
    rules.query = [&layout, column = plan.group[0]](std::string_view line) -> std::string {
      try {
        CellSplitter splitter(layout.delimiter);
        return std::to_string(query_number(splitter.split(line).at(column), layout.decimal));
      } catch (std::exception const&) {
        return {};  // reading the line reports it, with its number
      }
    };
  return rules;
}

Reading reading_of(Feature const& feature, bool known) {
  if (!known) return feature.categorical ? Reading::names : Reading::either;
  if (feature.categories.empty()) return Reading::numbers;
  return has_numbers(feature.categories) ? Reading::names : Reading::either;  // where numbers are taken as codes
}

class DelimitedReader {
 public:
  DelimitedReader(TextFile const& file, TableRequest const& request)
      : file_(file), request_(request), row_ranks_(request.ranks.over_rows()) {}

  DataTable read(QueryFile const& queries) && {
    request_.ranks.together([&] {
      layout_ = find_layout(file_, request_);
      plan_ = plan_columns(layout_.columns, request_);
    });
    rules_ = line_rules(layout_, plan_);
    parts_ = divide(file_, layout_.body, rules_, queries, request_, table_.next);
    if (!plan_.labels.empty() && !table_.next) refuse_totals(file_, parts_, rules_, layout_, request_);
    table_.rows = parts_.back().rows.end;
    table_.schema = std::move(plan_.schema);
    feature_type_ = first_feature_type(table_.schema, request_);
    drop_stray_delimiters();
    choose_targets();
    // Once is enough unless float32 will not do, or a column mixes numbers and text.
    while (!read_parts() || on_any(request_.ranks, revise_targets())) continue;
    recode_names();
    share_categories(table_, request_);
    warn_of_unnamed();
    warn_of_empty_rows();
    return std::move(table_);
  }

 private:
  /// Without a header, last columns that are empty throughout come from a delimiter at the end of each line.
  void drop_stray_delimiters() {
    Columns const& columns = layout_.columns;
    if (request_.known || !request_.columns.features.empty() || columns.blank_at_end == 0) return;
    std::vector<std::int64_t> filled(parts_.size());
    for_each_part(parts_, request_, [&](std::size_t p) {
      CellSplitter splitter(layout_.delimiter);
      for_each_row(file_, parts_[p], rules_, [&](std::string_view line, std::int64_t /*row*/) {
        Cells const& cells = splitter.split(line);
        for (auto j = std::size_t(filled[p]); j < cells.size(); ++j)
          if (!cells[j].empty()) filled[p] = std::int64_t(j) + 1;
      });
    });
    std::int64_t const width = largest_of_all(row_ranks_, *std::max_element(filled.begin(), filled.end()));
    while (plan_.features.size() > 1 && plan_.features.back() >= width) plan_.features.pop_back();
    table_.schema.features.resize(plan_.features.size());
  }

  void choose_targets() {
    Span const own = own_share(request_.ranks.over_columns(), {0, std::int64_t(plan_.features.size())});
    table_.own_features = own;
    for (std::int64_t j = own.begin; j < own.end; ++j) {
      Feature const& feature = std::as_const(table_.schema.features)[j];
      Reading const reading = reading_of(feature, request_.known != nullptr);
      targets_.push_back(
          {plan_.features[j], &table_.x, j - own.begin, reading, Role::feature, reading != Reading::either});
      if (!feature.categories.empty()) targets_.back().known.emplace(feature.categories);
    }
    auto const add = [&](ColumnList const& sources, Block& block, Reading reading, Role role = Role::other) {
      for (std::size_t k = 0; k < sources.size(); ++k)
        targets_.push_back({sources[k], &block, std::int64_t(k), reading, role, reading != Reading::either});
    };
    bool const classes = request_.labels != Labels::numbers && plan_.labels.size() == 1;
    add(plan_.labels, table_.y, classes ? Reading::either : Reading::numbers, Role::label);
    add(plan_.weight, table_.weights, Reading::numbers, Role::weight);
    add(plan_.base_margins, table_.base_margins, Reading::numbers);
    add(plan_.group, table_.groups, Reading::queries);
    add(plan_.row_id, table_.row_ids, Reading::row_ids);
  }

  void allocate() {
    auto const make = [&](Block& block, Number type, ColumnList const& sources) {
      if (!block && !sources.empty()) block = Block(type, table_.rows, std::int64_t(sources.size()));
    };
    request_.ranks.together([&] {
      table_.x = {};
      table_.x = Block(feature_type_, table_.rows, table_.own_features.size());
      make(table_.y, Number::float64, plan_.labels);
      make(table_.weights, Number::float64, plan_.weight);
      make(table_.base_margins, Number::float64, plan_.base_margins);
      make(table_.groups, Number::int64, plan_.group);
      make(table_.row_ids, Number::int64, plan_.row_id);
    });
  }

  /// False if the features must be read again, as doubles.
  bool read_parts() {
    allocate();
    found_.assign(parts_.size(), {});
    std::vector<Rounding> rounding(parts_.size(), Rounding(table_.schema, request_, false));
    std::atomic<bool> too_narrow = false;
    try {
      for_each_part(parts_, request_, [&](std::size_t p) {
        found_[p] = read_columns(file_, parts_[p], rules_, layout_, targets_, request_, rounding[p], too_narrow);
      });
    } catch (Error const&) {
      if (!on_any(request_.ranks, too_narrow)) throw;  // otherwise an earlier fault may have been skipped
    }
    if (!on_any(request_.ranks, too_narrow) && !needs_doubles(table_, rounding, request_.ranks)) return true;
    feature_type_ = Number::float64;
    return false;
  }

  /// Settles how each undecided column is read, from the cells of all ranks. True if that takes another pass.
  bool revise_targets() {
    enum Count { numbers, near_numbers, texts, counts };
    std::vector<std::int64_t> totals(targets_.size() * counts);
    for (auto const& part : found_)
      for (std::size_t t = 0; t < part.size(); ++t) {
        totals[t * counts + numbers] += part[t].numbers;
        totals[t * counts + near_numbers] += part[t].near_numbers;
        totals[t * counts + texts] += part[t].texts;
      }
    sum_on_all(row_ranks_, totals);

    bool again = false;
    names_.assign(targets_.size(), {});
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      ColumnTarget& target = targets_[t];
      std::int64_t const* total = &totals[t * counts];
      if (total[texts] > 0) names_[t] = distinct_names(t);
      if (target.declared || total[texts] + total[near_numbers] == 0) continue;
      std::int64_t const numeric = total[numbers] + total[near_numbers];
      bool const must_be_names = request_.known && (target.role == Role::feature || !request_.known->classes.empty());
      bool const are_names = must_be_names || (total[texts] > numeric && !mostly_numbers(names_[t]));
      again = again || numeric > 0 || !are_names;
      // Reading a column with text as numbers fails, and names the first such cell.
      target.reading = are_names ? Reading::names : Reading::numbers;
    }
    return again;
  }

  /// Such as measurements among a frequent word for "missing".
  static bool mostly_numbers(std::vector<std::string> const& names) {
    auto const numbers = std::count_if(names.begin(), names.end(),
                                       [](std::string const& name) { return cell_number(name, '.').has_value(); });
    return 2 * std::size_t(numbers) > names.size();
  }

  std::vector<std::string> distinct_names(std::size_t t) const {
    std::vector<std::string> names;
    for (auto const& part : found_)
      if (!part.empty())
        for (auto const& [name, place] : part[t].names) names.push_back(name);
    return in_code_order(names_of_all(row_ranks_, std::move(names)));
  }

  /// Replaces each thread's own numbering of names with the codes that all share.
  void recode_names() {
    std::vector<std::optional<NameCodes>> codes(targets_.size());
    request_.ranks.together([&] {
      for (std::size_t t = 0; t < targets_.size(); ++t)
        if (!names_[t].empty()) codes[t].emplace(adopt_names(targets_[t], names_[t]));
    });
    for_each_part(parts_, request_, [&](std::size_t p) {
      for (std::size_t t = 0; t < found_[p].size(); ++t) {
        if (!codes[t]) continue;
        std::vector<double> code_at(found_[p][t].names.size());
        for (auto const& [name, place] : found_[p][t].names) code_at[place] = codes[t]->code(name);
        Block& block = *targets_[t].block;
        for (std::int64_t row = parts_[p].rows.begin; row < parts_[p].rows.end; ++row) {
          std::int64_t const i = row * block.columns() + targets_[t].column;
          if (!std::isnan(block.get(i))) block.set(i, code_at[std::size_t(block.get(i))]);
        }
      }
    });
  }

  /// Notes a column's names in the schema, and returns the name of each code.
  std::vector<std::string> adopt_names(ColumnTarget const& target, std::vector<std::string> const& names) {
    if (names.size() > limits::categories) fail_for_many_names(layout_.columns, target.source);
    if (target.role == Role::label) return table_.schema.classes = names;
    Feature& feature = table_.schema.features[table_.own_features.begin + target.column];
    if (request_.known) {
      warn_of_unknown(table_.warnings, layout_.columns.title(target.source), names, NameCodes(feature.categories));
      return feature.categories;
    }
    feature.categorical = true;
    if (!are_codes(names)) return feature.categories = names;
    std::vector<std::string> own_codes(std::stoi(names.back()) + 1);
    for (std::size_t code = 0; code < own_codes.size(); ++code) own_codes[code] = std::to_string(code);
    return own_codes;
  }

  /// They may be a spreadsheet's spacers, but they shift the predictions below them.
  void warn_of_empty_rows() {
    if (!plan_.labels.empty()) return;
    std::int64_t rows = 0;
    for (Part const& part : parts_) rows += part.empty_rows;
    rows = sum_of_all(row_ranks_, rows);
    if (rows > 0) table_.warnings.push_back(text("lines of bare delimiters (", rows, ") are rows of missing values"));
  }

  /// The first column may be an index, but data in another should not go unnoticed.
  void warn_of_unnamed() {
    if (request_.known || !request_.columns.features.empty() || layout_.columns.names.empty()) return;
    ColumnList taken = layout_.columns.find(request_.columns.ignore, "--ignore");
    for (ColumnList const& list : {plan_.labels, plan_.weight, plan_.group, plan_.row_id, plan_.base_margins})
      taken.insert(taken.end(), list.begin(), list.end());
    for (std::int64_t j = 1; j < layout_.columns.count; ++j)
      if (layout_.columns.names[j].empty() && std::find(taken.begin(), taken.end(), j) == taken.end())
        return table_.warnings.push_back(
            text("columns with no name in the header, such as column ", j, ", are left out"));
  }

  TextFile const& file_;
  TableRequest const& request_;
  Communicator row_ranks_;
  Layout layout_;
  ColumnPlan plan_;
  LineRules rules_;
  std::vector<Part> parts_;
  DataTable table_;
  Number feature_type_ = Number::float32;
  std::vector<ColumnTarget> targets_;
  std::vector<std::vector<ColumnFindings>> found_;  // for each part and target
  std::vector<std::vector<std::string>> names_;     // for each target, those of all parts and ranks
};

}  // namespace

DataTable read_delimited(TextFile const& file, QueryFile const& queries, TableRequest const& request) {
  return DelimitedReader(file, request).read(queries);
}

}  // namespace kermes::detail
