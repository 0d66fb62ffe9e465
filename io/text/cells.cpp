#include "text/cells.hpp"

#include <algorithm>
#include <cmath>
#include <kermes/error.hpp>
#include <kermes/limits.hpp>

#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

constexpr std::string_view typeset_minus = "\u2212";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Such as 1.5kg and 300 K, but not 11th or 4WD.
bool has_unit(std::string_view cell) {
  constexpr std::size_t longest_unit = 8;
  std::size_t const end = std::min(cell.size(), cell.find_first_not_of("0123456789+-."));
  std::string_view const number = cell.substr(0, end);
  std::string_view const unit = trimmed(cell.substr(end));
  bool const apart = number.find('.') != std::string_view::npos || cell.substr(end, 1) == " ";
  return apart && unit.size() <= longest_unit && unit.find(' ') == std::string_view::npos &&
         number_from<double>(number);
}

}  // namespace

Cells const& CellSplitter::split(std::string_view line) {
  cells_.clear();
  unquoted_.clear();
  for (std::size_t at = 0;; ++at) {
    while (at < line.size() && is_padding(line[at])) ++at;
    if (delimiter_ == ' ' && (at >= line.size() || line.substr(at, 2) == "# ")) break;
    if (cells_.size() > std::size_t(limits::features) + limits::outputs)
      fail("there are more columns than the limit of ", limits::features, " features");
    if (at < line.size() && line[at] == '"') {
      cells_.push_back(take_quoted(line, at));
    } else {
      std::size_t const begin = at;
      at = end_of_plain_cell(line, at);
      std::size_t end = at;
      while (end > begin && is_padding(line[end - 1])) --end;
      cells_.emplace_back(line.data() + begin, end - begin);
    }
    if (at >= line.size()) break;
  }
  return cells_;
}

std::size_t CellSplitter::end_of_plain_cell(std::string_view line, std::size_t begin) const {
  if (delimiter_ != ' ') return std::min(line.size(), line.find(delimiter_, begin));
  return std::find_if(line.begin() + begin, line.end(), [](char c) { return c == ' ' || c == '\t'; }) - line.begin();
}

std::string_view CellSplitter::take_quoted(std::string_view line, std::size_t& at) {
  if (unquoted_.capacity() < line.size()) unquoted_.reserve(line.size());  // so that no earlier cell moves
  std::size_t const begin = unquoted_.size();
  for (bool doubled = true; doubled;) {
    std::size_t const quote = line.find('"', at + 1);
    if (quote == std::string_view::npos) fail("the quote in column ", cells_.size(), " is not closed");
    doubled = line.substr(quote, 2) == "\"\"";
    unquoted_ += line.substr(at + 1, quote - at - (doubled ? 0 : 1));
    at = quote + 1;
  }
  while (at < line.size() && is_padding(line[at]) && !ends_cell(line[at])) ++at;
  if (at < line.size() && !ends_cell(line[at]))
    fail("text follows the closing quote in column ", cells_.size(), "; write a quote inside a cell as \"\"");
  return trimmed(std::string_view(unquoted_).substr(begin));
}

std::optional<double> respelt_number(std::string_view cell, char decimal) {
  constexpr std::size_t longest = 400;
  bool const negated = cell.substr(0, typeset_minus.size()) == typeset_minus;
  if (cell.size() > longest || (!negated && cell.find_first_of("0123456789+-.,iI") != 0)) return std::nullopt;
  std::string plain = negated ? "-" + std::string(cell.substr(typeset_minus.size())) : std::string(cell);
  if (decimal != '.' && plain.find('.') != std::string::npos) return std::nullopt;
  std::replace(plain.begin(), plain.end(), decimal, '.');
  // Fortran always writes a point, which keeps names such as 3D4 and 10-100 from being read as numbers.
  std::size_t const point = plain.find('.');
  std::size_t const exponent = plain.find_first_of("dDeE+-", 1);
  if (exponent != std::string::npos) {
    bool const has_sign = plain.find_first_of("+-", exponent) != std::string::npos;
    if ((plain[exponent] == 'd' || plain[exponent] == 'D') && (point < exponent || has_sign)) plain[exponent] = 'e';
    if ((plain[exponent] == '+' || plain[exponent] == '-') && point < exponent && exponent + 4 == plain.size())
      plain.insert(exponent, "e");
  }
  return number_from<double>(plain);
}

bool equals_in_any_case(std::string_view text, std::string_view lower_case) {
  return std::equal(text.begin(), text.end(), lower_case.begin(), lower_case.end(),
                    [](char a, char b) { return a == b || (a >= 'A' && a <= 'Z' && a - 'A' + 'a' == b); });
}

bool is_missing(std::string_view cell, std::vector<std::string> const& more_words) {
  // Na is sodium.
  if (cell.empty() || cell == "?" || cell == "NA" || cell == "na") return true;
  for (std::string_view const word : {"nan", "-nan", "n/a", "#n/a", "<na>", "null"})
    if (equals_in_any_case(cell, word)) return true;
  return std::find(more_words.begin(), more_words.end(), cell) != more_words.end();
}

bool resembles_number(std::string_view cell) {
  static constexpr std::string_view ornaments[] = {",",      ".",      " ",      "'",      "_",      "%",
                                                   "$",      "(",      ")",      "\u20ac", "\u00a3", "\u00a5",
                                                   "\u00a0", "\u202f", "\u2019", "\u2212"};
  if (has_unit(cell)) return true;
  if (!cell.empty() && cell.back() == '-') cell.remove_suffix(1);  // as ledgers write a minus
  bool digits = false;
  while (!cell.empty()) {
    std::size_t length = 1;
    if (is_digit(cell[0])) {
      digits = true;
    } else if (digits || (cell[0] != '-' && cell[0] != '+')) {
      auto const* ornament = std::find_if(std::begin(ornaments), std::end(ornaments),
                                          [&](std::string_view mark) { return cell.substr(0, mark.size()) == mark; });
      if (ornament == std::end(ornaments)) return false;
      length = ornament->size();
    }
    cell.remove_prefix(length);
  }
  return digits;
}

std::optional<std::int64_t> cell_integer(std::string_view cell, char decimal) {
  if (auto const digits = number_from<std::int64_t>(cell)) return digits;
  auto const value = cell_number(cell, decimal);
  if (!value || !(std::abs(*value) < 0x1p53) || *value != std::trunc(*value)) return std::nullopt;
  return std::int64_t(*value);
}

}  // namespace kermes::detail
