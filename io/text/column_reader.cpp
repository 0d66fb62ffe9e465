#include "text/column_reader.hpp"

#include <algorithm>

#include "text/cells.hpp"

namespace kermes::detail {
namespace {

class RowReader {
 public:
  RowReader(Layout const& layout, std::vector<ColumnTarget> const& targets, TableRequest const& request)
      : layout_(layout), targets_(targets), request_(request), splitter_(layout.delimiter), found_(targets.size()) {}

  void read(std::string_view line, std::int64_t row) {
    Cells const& cells = splitter_.split(line);
    if (std::int64_t(cells.size()) != layout_.columns.count) require_all_cells(cells);
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      ColumnTarget const& target = targets_[t];
      std::string_view const cell = cells[target.source];
      std::int64_t const place = row * target.block->columns() + target.column;
      if (target.reading == Reading::row_ids || target.reading == Reading::queries)
        target.block->data<std::int64_t>()[place] = identifier(target, cell);
      else if (!target.block->set(place, value(target, found_[t], cell)))
        found_[t].beyond_float = true;
    }
  }

  std::vector<ColumnFindings> findings() && { return std::move(found_); }

 private:
  void require_all_cells(Cells const& cells) const {
    std::int64_t const width = layout_.columns.count;
    if (std::int64_t(cells.size()) > width &&
        std::all_of(cells.begin() + width, cells.end(), [](std::string_view cell) { return cell.empty(); }))
      return;
    fail("there ", cells.size() == 1 ? "is 1 cell" : text("are ", cells.size(), " cells"), ", but the table has ",
         width, " columns; correct the line or, if the columns were misread, give --delimiter");
  }

  double value(ColumnTarget const& target, ColumnFindings& found, std::string_view cell) {
    auto const& missing_words = request_.text.missing_words;
    if (!missing_words.empty() && is_missing(cell, missing_words)) return missing(target, cell);
    if (target.reading != Reading::names)
      if (auto const number = cell_number(cell, layout_.decimal)) {
        if (std::isnan(*number)) return missing(target, cell);
        ++found.numbers;
        return *number;
      }
    if (is_missing(cell)) return missing(target, cell);
    if (target.reading == Reading::numbers) fail_as_no_number(target, cell);
    if (target.reading == Reading::either && resembles_number(cell)) {
      ++found.near_numbers;
      return 0;  // the column is read again, as numbers or as names
    }
    ++found.texts;
    name_.assign(cell);
    use_plain_spaces(name_);
    if (layout_.decimal != '.' && cell_number(cell, layout_.decimal))
      std::replace(name_.begin(), name_.end(), layout_.decimal, '.');
    int const code = found.names.try_emplace(name_, int(found.names.size())).first->second;
    if (code >= limits::categories) fail_for_many_names(layout_.columns, target.source);
    return code;
  }

  double missing(ColumnTarget const& target, std::string_view cell) const {
    if (target.role == Role::feature) return std::nan("");
    fail(layout_.columns.title(target.source), cell.empty() ? " is empty" : " holds " + shown(cell),
         ", but only features may be missing; fill it in or remove the row");
  }

  std::int64_t identifier(ColumnTarget const& target, std::string_view cell) const {
    if (is_missing(cell, request_.text.missing_words)) missing(target, cell);
    if (target.reading == Reading::queries) return query_number(cell, layout_.decimal);
    if (auto const id = cell_integer(cell, layout_.decimal)) return *id;
    fail(layout_.columns.title(target.source), " holds ", shown(cell), ", but a row id is a whole number");
  }

  [[noreturn]] void fail_as_no_number(ColumnTarget const& target, std::string_view cell) const {
    char const other_decimal = layout_.decimal == '.' ? ',' : '.';
    std::string remedy = "correct it";
    if (cell_number(cell, other_decimal))
      remedy = text("use one decimal mark and no thousands separator, or give --decimal ", other_decimal);
    else if (resembles_number(cell))
      remedy = "remove separators, units and other signs";
    else if (target.role == Role::feature)
      remedy += ", or give --missing " + shown(cell) + " if it marks a missing value";
    if (target.role == Role::feature && !request_.known)
      remedy += text("; if the column holds categories, give --categorical ", target.source);
    if (target.role == Role::label && request_.labels == Labels::numbers)
      remedy += "; labels that name classes need objective=binary:logistic or multi:softprob";
    fail(layout_.columns.title(target.source), " holds ", shown(cell), ", which is not a number; ", remedy);
  }

  Layout const& layout_;
  std::vector<ColumnTarget> const& targets_;
  TableRequest const& request_;
  CellSplitter splitter_;
  std::vector<ColumnFindings> found_;
  std::string name_;
};

}  // namespace

std::vector<ColumnFindings> read_columns(TextFile const& file, Part const& part, LineRules const& rules,
                                         Layout const& layout, std::vector<ColumnTarget> const& targets,
                                         TableRequest const& request) {
  if (part.rows.size() == 0) return {};
  RowReader reader(layout, targets, request);
  for_each_row(file, part, rules, [&](std::string_view line, std::int64_t row) { reader.read(line, row); });
  return std::move(reader).findings();
}

std::int64_t query_number(std::string_view cell, char decimal) {
  auto const number = cell_integer(cell, decimal);
  return number ? *number : std::int64_t(std::hash<std::string_view>()(cell) >> 1);
}

void fail_for_many_names(Columns const& columns, std::int64_t column) {
  fail(columns.title(column), " has more than ", limits::categories,
       " distinct texts, the limit for categories; leave it out with --ignore ", column);
}

}  // namespace kermes::detail
