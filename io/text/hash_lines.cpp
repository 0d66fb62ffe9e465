#include "text/hash_lines.hpp"

#include <algorithm>

#include "parameters/number_text.hpp"
#include "text/cells.hpp"

namespace kermes::detail {

HashLines::HashLines(std::vector<SampleLine> const& sample, std::size_t width, char delimiter, char decimal)
    : delimiter_(delimiter), decimal_(decimal) {
  auto const rows = sample_cells(sample, delimiter);
  std::vector<std::int64_t> leads(width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto const& cells = rows[i];
    if (cells.size() != width || width == 0) continue;
    bool const hashed = detail::is_comment(sample[i].text);
    if (!hashed) first_cells_.insert(cells[0]);
    if (std::none_of(cells.begin(), cells.end(), [&](std::string const& cell) { return is_number(cell); })) continue;
    for (std::size_t j = hashed ? 1 : 0; j < width; ++j)
      if (!is_missing(cells[j])) leads[j] += is_number(cells[j]) ? 1 : -1;
  }
  for (std::int64_t const lead : leads) numeric_.push_back(lead > 0);
}

bool HashLines::is_number(std::string_view cell) const { return cell_number(cell, decimal_).has_value(); }

bool HashLines::are_names(std::vector<std::string> const& cells) const {
  bool texts = false, numbers = false;
  for (std::size_t j = 1; j < std::min(cells.size(), numeric_.size()); ++j)
    if (numeric_[j] && !is_missing(cells[j])) (is_number(cells[j]) ? numbers : texts) = true;
  return texts && (delimiter_ == ' ' || !numbers);
}

HashLines::Kind HashLines::kind_of(std::string_view line) const {
  if (!detail::is_comment(line)) return Kind::row;
  std::vector<std::string> cells = sample_cells({{std::string(line), {}, {}, {}}}, delimiter_)[0];
  while (cells.size() > numeric_.size() && cells.back().empty()) cells.pop_back();
  if (cells.size() != numeric_.size() || cells.size() < 2 || are_names(cells))
    return line.find('\n') == std::string_view::npos ? Kind::comment : Kind::either;

  std::string_view const rest = trimmed(std::string_view(cells[0]).substr(1));
  bool const has_numbers = std::find(numeric_.begin() + 1, numeric_.end(), true) != numeric_.end();
  bool const recurs = first_cells_.count(rest) > 0;  // as in a row that was commented out
  if (!is_tight_comment(line)) return has_numbers && !numeric_[0] && !recurs ? Kind::either : Kind::comment;
  if (!numeric_[0]) return recurs ? Kind::either : Kind::row;
  if (is_number(rest)) return number_from<std::uint64_t>(rest) ? Kind::either : Kind::comment;
  return has_numbers && delimiter_ != ' ' ? Kind::either : Kind::comment;
}

void HashLines::require_plain(std::string_view line) const {
  if (kind_of(line) == Kind::either)
    fail(shown(line), " may be a comment or a row; delete it if it is a comment, or put its first cell in quotes");
}

}  // namespace kermes::detail
