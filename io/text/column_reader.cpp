#include "text/column_reader.hpp"

#include <algorithm>

#include "parameters/number_text.hpp"
#include "table/markers.hpp"
#include "text/cells.hpp"

namespace kermes::detail {
namespace {

class RowReader {
 public:
  RowReader(Layout const& layout, std::vector<ColumnTarget> const& targets, TableRequest const& request,
            Rounding rounding)
      : layout_(layout),
        targets_(targets),
        request_(request),
        splitter_(layout.delimiter),
        found_(targets.size()),
        rounding_(std::move(rounding)),
        markers_(request.text),
        label_markers_(Markers::of_labels(request)) {
    for (std::string const& word : request.text.missing_words)
      if (!cell_number(word, '.')) missing_words_.push_back(word);
  }

  void read(std::string_view line, std::int64_t row) {
    layout_.hash_lines.require_plain(line);
    Cells const& cells = splitter_.split(line);
    if (std::int64_t(cells.size()) != layout_.columns.count) require_all_cells(cells);
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      ColumnTarget const& target = targets_[t];
      std::string_view const cell = cells[target.source];
      std::int64_t const place = row * target.block->columns() + target.column;
      if (target.reading == Reading::row_ids || target.reading == Reading::queries) {
        target.block->data<std::int64_t>()[place] = identifier(target, cell);
        continue;
      }
      double const number = value(target, found_[t], cell);
      target.block->set(place, number);
      if (target.block->type() == Number::float32) rounding_.see(target.column, number);
    }
  }

  /// Two stray quotes, such as ditto marks, would make one cell of the rows between them.
  void require_one_row(std::string_view record) const {
    std::int64_t const delimiters = layout_.columns.count - 1;
    if (record.find('\n') == std::string_view::npos || delimiters < 2) return;
    for (std::string const& line : split_list(record, '\n'))
      if (!line.empty() && std::count(line.begin(), line.end(), layout_.delimiter) != delimiters) return;
    fail("a quoted cell runs over lines that each look like a row; write a quote inside a cell as \"\", in quotes");
  }

  Rounding& rounding() { return rounding_; }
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
    if (std::find(missing_words_.begin(), missing_words_.end(), cell) != missing_words_.end())
      return missing(target, cell, true);
    if (target.reading != Reading::names || !request_.text.missing_words.empty())
      if (auto const number = cell_number(cell, layout_.decimal)) {
        if (target.role != Role::other && (target.role == Role::label ? label_markers_ : markers_).match(*number))
          return missing(target, cell, true);
        if (target.reading != Reading::names && !std::isnan(*number)) {
          ++found.numbers;
          return *number;
        }
        if (target.reading != Reading::names) return missing(target, cell, false);
      }
    // Another library's model may have a category such as NA or ?.
    if (is_missing(cell) && (cell.empty() || !target.known || std::isnan(target.known->code(std::string(cell)))))
      return missing(target, cell, false);
    if (target.reading == Reading::numbers) {
      // Other libraries take a column of truth values for numbers.
      if (auto const truth = truth_value(cell); truth && request_.known) return *truth;
      fail_as_no_number(target, cell);
    }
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

  /// A row with no label or weight is left out later.
  double missing(ColumnTarget const& target, std::string_view cell, bool declared) const {
    if (target.role == Role::feature) return std::nan("");
    std::string const column = layout_.columns.title(target.source);
    if (target.role == Role::other)
      fail(column, cell.empty() ? " is empty" : " holds " + shown(cell),
           ", but only features, labels and weights may be missing; fill it in or remove the row");
    if (declared || cell.empty()) return std::nan("");
    if (cell_number(cell, layout_.decimal)) fail_for_nan(column);
    if (target.reading != Reading::numbers)
      fail(column, " holds ", shown(cell),
           ", which may be a class or stand for none; rename the class, or give --missing ", shown(cell),
           " to leave such rows out");
    return std::nan("");
  }

  std::int64_t identifier(ColumnTarget const& target, std::string_view cell) const {
    if (is_missing(cell, missing_words_)) missing(target, cell, false);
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
    else if (target.role != Role::other)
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
  Rounding rounding_;
  Markers markers_, label_markers_;
  std::vector<std::string> missing_words_;  // those that are no numbers
  std::string name_;
};

}  // namespace

std::vector<ColumnFindings> read_columns(TextFile const& file, Part const& part, LineRules const& rules,
                                         Layout const& layout, std::vector<ColumnTarget> const& targets,
                                         TableRequest const& request, Rounding& rounding,
                                         std::atomic<bool>& too_narrow) {
  if (part.rows.size() == 0) return {};
  RowReader reader(layout, targets, request, rounding);
  for_each_row(file, part, rules, [&](std::string_view line, std::int64_t row) {
    if (too_narrow) return;
    if (part.joined_by) reader.require_one_row(line);
    reader.read(line, row);
    if (reader.rounding().has_failed()) too_narrow = true;
  });
  rounding = std::move(reader.rounding());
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
