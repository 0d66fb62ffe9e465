#include "text/records.hpp"

namespace kermes::detail {
namespace {

/// It follows the cells as CellSplitter does.
bool ends_in_quotes(std::string_view line, char delimiter, bool quoted) {
  constexpr auto none = std::string_view::npos;
  if (line.find('"') == none) return quoted;
  for (std::size_t at = 0;; ++at) {
    if (!quoted) {
      at = line.find_first_not_of(delimiter == '\t' ? " " : " \t", at);
      if (at == none || (delimiter == ' ' && line.substr(at, 2) == "# ")) return false;
      quoted = line[at] == '"';
      at += quoted ? 1 : 0;
    }
    while (quoted) {
      at = line.find('"', at);
      if (at == none) return true;
      quoted = line.substr(at, 2) == "\"\"";
      at += quoted ? 2 : 1;
    }
    at = delimiter == ' ' ? line.find_first_of(" \t", at) : line.find(delimiter, at);
    if (at == none) return false;
  }
}

}  // namespace

bool opens_quote(std::string_view line, char delimiter) {
  return ends_in_quotes(line, delimiter, false) && (!is_comment(line) || is_tight_comment(line));
}

bool TextRecords::next(std::string_view& record) {
  if (!lines_->next(record)) return false;
  first_line_ = count();
  if (delimiter_ && opens_quote(record, *delimiter_)) {
    join(record);
    record = joined_;
  }
  return true;
}

void TextRecords::join(std::string_view first) {
  std::int64_t const second = offset();
  joined_ = first;
  for (std::string_view line; std::int64_t(joined_.size()) < longest_line && lines_->next(line);) {
    joined_.append(1, '\n').append(line);
    if (!ends_in_quotes(line, *delimiter_, true)) return;
  }
  // The quote is never closed. Reading its line alone reports that.
  joined_.resize(first.size());
  lines_.emplace(file_, Span{second, end_});
  lines_before_ = first_line_;
}

}  // namespace kermes::detail
