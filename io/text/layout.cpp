#include "text/layout.hpp"

#include <algorithm>
#include <set>

#include "table/matching.hpp"
#include "text/cells.hpp"
#include "text/sample.hpp"

namespace kermes::detail {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t max_title_lines = 50;

std::size_t width_without_empty_end(Row const& cells) {
  auto const last = std::find_if(cells.rbegin(), cells.rend(), [](std::string const& cell) { return !cell.empty(); });
  return cells.rend() - last;
}

/// The first lines of a file, and what they say about titles and a header.
class Head {
 public:
  Head(std::vector<SampleLine> sample, Layout const& layout, TableRequest const& request)
      : sample_(std::move(sample)),
        rows_(sample_cells(sample_, layout.delimiter)),
        width_(usual_width(rows_)),
        layout_(layout),
        request_(request),
        expected_(expected_names(request)) {
    for (Row const& cells : rows_)
      if (cells.size() == width_) filled_width_ = std::max(filled_width_, width_without_empty_end(cells));
  }

  Layout layout() const {
    std::optional<bool> const given = request_.text.header;
    if (given == false) return with_data_at(0);
    for (std::size_t i = 0; i < std::min(rows_.size(), max_title_lines); ++i) {
      if (holds_expected_names(rows_[i])) return with_header_at(i);
      if (fits(rows_[i]) && !is_padded_title(i) && count_if(rows_[i], &Head::is_number) > 0) break;
    }
    std::size_t first = 0;
    while (first < max_title_lines && first + 1 < rows_.size() && is_title(first)) ++first;
    if (given == true || is_header(first)) return with_header_at(first);
    for (std::size_t i = 0; i < first; ++i) require_plain_title(i);
    return with_data_at(first);
  }

 private:
  bool is_number(std::string const& cell) const {
    return !is_missing(cell, request_.text.missing_words) &&
           (cell_number(cell, layout_.decimal) || resembles_number(cell));
  }
  bool is_text(std::string const& cell) const {
    return !is_missing(cell, request_.text.missing_words) && !is_number(cell);
  }
  std::size_t count_if(Row const& cells, bool (Head::*test)(std::string const&) const) const {
    return std::count_if(cells.begin(), cells.end(), [&](std::string const& cell) { return (this->*test)(cell); });
  }

  /// Delimiters at the end of a line do not count.
  bool fits(Row const& cells) const {
    return !cells.empty() && cells.size() >= filled_width_ && width_without_empty_end(cells) <= width_;
  }

  bool holds_expected_names(Row const& cells) const {
    std::set<std::string> present;
    for (std::string const& cell : cells) present.insert(loose_name(cell));
    std::size_t const found = std::count_if(expected_.begin(), expected_.end(), [&](std::string const& name) {
      return present.count(loose_name(name)) > 0;
    });
    return fits(cells) && 2 * found > expected_.size();
  }

  bool has_numbers_below(std::size_t line, std::size_t column) const {
    std::int64_t lead = 0;
    for (std::size_t i = line + 1; i < rows_.size(); ++i)
      if (column < rows_[i].size()) lead += int(is_number(rows_[i][column])) - int(is_text(rows_[i][column]));
    return lead > 0;
  }

  bool has_text_above_numbers(std::size_t line) const {
    for (std::size_t j = 0; j < rows_[line].size(); ++j)
      if (is_text(rows_[line][j]) && has_numbers_below(line, j)) return true;
    return false;
  }

  bool has_text_that_recurs(std::size_t line) const {
    for (std::size_t i = line + 1; i < rows_.size(); ++i)
      for (std::size_t j = 0; j < std::min(rows_[line].size(), rows_[i].size()); ++j)
        if (rows_[i][j] == rows_[line][j] && is_text(rows_[i][j])) return true;
    return false;
  }

  /// A spreadsheet fills a title's line up with delimiters.
  bool is_padded_title(std::size_t line) const {
    std::size_t const filled = width_without_empty_end(rows_[line]);
    if (filled >= filled_width_ || line + 1 >= rows_.size()) return false;
    if (filled > 0 && !is_text(rows_[line][0])) return false;
    if (filled == 1 && has_numbers_below(line, 0)) return true;
    for (std::size_t i = line + 1; i < std::min(rows_.size(), max_title_lines); ++i)
      if (width_without_empty_end(rows_[i]) >= filled_width_)
        return count_if(rows_[i], &Head::is_number) == 0 && has_text_above_numbers(i);
    return false;
  }

  bool is_title(std::size_t line) const {
    Row const& cells = rows_[line];
    return fits(cells) ? is_padded_title(line) : count_if(cells, &Head::is_text) > 0;
  }

  /// With no header after it, a line that nearly fits is more likely a broken row or header than a title.
  void require_plain_title(std::size_t line) const {
    std::size_t const cells = width_without_empty_end(rows_[line]);
    bool const sentence =
        layout_.delimiter == ' ' && 2 * count_if(rows_[line], &Head::is_number) < cells && has_text_above_numbers(line);
    if (cells <= 1 || sentence) return;
    fail("line ", sample_[line].number(), " has ", cells, " cells, but most lines have ", width_,
         "; correct it or, if it is a title, give --skip ", sample_[line].number());
  }

  /// What pandas writes above columns that have no names.
  bool counts_columns(std::size_t line) const {
    Row const& cells = rows_[line];
    for (std::size_t j = 0; j < cells.size(); ++j)
      if (cells[j] != std::to_string(j)) return false;
    return cells.size() > 2 && line + 1 < rows_.size() &&
           std::any_of(rows_[line + 1].begin(), rows_[line + 1].end(),
                       [&](std::string const& cell) { return cell.find(layout_.decimal) != std::string::npos; });
  }

  bool is_header(std::size_t line) const {
    constexpr std::size_t lines_to_recur_in = 20;
    std::size_t const numbers = count_if(rows_[line], &Head::is_number);
    std::size_t const texts = count_if(rows_[line], &Head::is_text);
    if (has_text_above_numbers(line)) {
      if (numbers == 0) return true;
    } else if (!counts_columns(line)) {
      if (numbers > 0 || texts == 0 || has_text_that_recurs(line)) return false;
      if (request_.known) return !takes_text(*request_.known);
      if (rows_.size() == line + 1 || rows_.size() > line + lines_to_recur_in) return true;
    }
    fail_as_ambiguous(line);
  }

  static bool takes_text(Schema const& known) {
    return std::any_of(known.features.begin(), known.features.end(),
                       [](Feature const& feature) { return !feature.categories.empty(); });
  }

  [[noreturn]] void fail_as_ambiguous(std::size_t line) const {
    std::string cause;
    for (std::size_t j = 0; j < rows_[line].size() && cause.empty(); ++j)
      if (is_text(rows_[line][j]) && has_numbers_below(line, j))
        cause = text(": column ", j, " holds ", shown(rows_[line][j]), " above numbers, but other cells are numbers");
    fail("line ", sample_[line].number(), " may be a header or a row", cause, "; give --header or --no-header");
  }

  Layout with_names(Row names, Body body) const {
    if (names.size() < width_ || width_without_empty_end(names) <= width_) names.resize(width_);
    while (names.size() > std::max<std::size_t>(filled_width_, 1) && names.back().empty()) names.pop_back();
    Layout layout = layout_;
    layout.columns = {std::int64_t(names.size()), std::move(names), 0};
    layout.body = body;
    return layout;
  }

  Layout with_header_at(std::size_t line) const {
    if (std::size_t const next = line + 1; next < rows_.size() && count_if(rows_[next], &Head::is_number) == 0 &&
                                           count_if(rows_[next], &Head::is_text) > 1 && has_text_above_numbers(next) &&
                                           !has_text_that_recurs(next))
      fail("line ", sample_[next].number(),
           " holds no number, and may be a line of units or a second header; delete it");
    return with_names(rows_[line], sample_[line].after);
  }

  Layout with_data_at(std::size_t line) const {
    // Simulations and numpy.savetxt put their header into a comment.
    Row const names = sample_cells({{sample_[line].comment_above, {}, {}, {}}}, layout_.delimiter)[0];
    if (request_.text.header != false && holds_expected_names(names)) return with_names(names, sample_[line].start);
    Layout layout = layout_;
    layout.columns = {std::int64_t(width_), {}, std::int64_t(width_ - filled_width_)};
    layout.body = line > 0 ? sample_[line - 1].after : sample_[line].start;
    return layout;
  }

  std::vector<SampleLine> sample_;
  std::vector<Row> rows_;
  std::size_t width_;
  std::size_t filled_width_ = 0;  // up to the last column that holds anything
  Layout const& layout_;
  TableRequest const& request_;
  std::vector<std::string> expected_;
};

}  // namespace

Layout find_layout(TextFile const& file, TableRequest const& request) {
  TextOptions options = request.text;
  LineTest const is_spaced_comment = [](std::string_view line) { return is_comment(line) && !is_tight_comment(line); };
  LineTest const is_a_comment = sample_lines(file, options).empty() ? is_spaced_comment : LineTest(is_comment);
  if (!options.delimiter) options.delimiter = guess_delimiter(file, options, is_a_comment);
  std::vector<SampleLine> sample = sample_lines(file, options, is_a_comment);
  if (sample.empty()) fail("it has no rows of data");
  Layout layout;
  layout.delimiter = *options.delimiter;
  auto const rows = sample_cells(sample, layout.delimiter);
  if (usual_width(rows) == 0) fail("line ", sample[0].number(), " has a quote that is not closed, or too many columns");

  // Now that the rows' width is known, some lines that start with # may turn out to be rows.
  std::vector<SampleLine> const with_hashes = sample_lines(file, options, is_spaced_comment);
  layout.decimal =
      options.decimal ? *options.decimal : guess_decimal(sample.size() > 1 ? sample : with_hashes, layout.delimiter);
  layout.hash_lines = HashLines(with_hashes, usual_width(rows), layout.delimiter, layout.decimal);
  if (!is_comment(sample[0].text) && layout.hash_lines.are_names(rows[0]))
    options.skip_lines = sample[0].start.lines_before;
  sample = sample_lines(file, options, [&](std::string_view line) { return layout.hash_lines.is_comment(line); });
  if (sample.empty()) fail("it has no rows of data");
  for (SampleLine const& line : sample) {
    try {
      layout.hash_lines.require_plain(line.text);
    } catch (Error const& error) {
      fail("line ", line.number(), ": ", error.what());
    }
  }
  return Head(std::move(sample), layout, request).layout();
}

}  // namespace kermes::detail
