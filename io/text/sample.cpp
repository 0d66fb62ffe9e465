#include "text/sample.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "text/cells.hpp"

namespace kermes::detail {
namespace {

/// From 0 to 2: the share of lines of the usual width, times one more than the share of their cells that are numbers.
double fitness(std::vector<SampleLine> const& sample, char delimiter) {
  auto const lines = sample_cells(sample, delimiter);
  std::size_t const width = usual_width(lines);
  if (width < 2) return 0;
  double score = 0;
  for (auto const& cells : lines) {
    if (cells.size() != width) continue;
    auto const numbers = std::count_if(cells.begin(), cells.end(), [](std::string const& cell) {
      return is_missing(cell) || cell_number(cell, '.') || (cell.back() != ',' && cell_number(cell, ','));
    });
    score += 1 + double(numbers) / double(width);
  }
  return score / double(lines.size());
}

/// Such as 1,234 but not 0,234 or 1234,567.
bool may_have_thousands(std::string_view cell) {
  cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of("+-")));
  std::size_t const comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell[0] != '0' && cell.size() == comma + 4;
}

}  // namespace

std::vector<SampleLine> sample_lines(TextFile const& file, TextOptions const& options, LineTest const& is_a_comment) {
  constexpr std::size_t max_lines = 1000;
  constexpr std::size_t min_lines = 4;
  constexpr std::size_t max_bytes = 1 << 19;
  std::vector<SampleLine> sample;
  Lines skipped(file, file.content());
  for (std::string_view line; skipped.count() < options.skip_lines && skipped.next(line);) continue;
  TextRecords lines(file, {skipped.offset(), file.size()}, options.delimiter);
  auto const place = [&] { return Body{lines.offset(), skipped.count() + lines.count()}; };
  std::string comment;
  std::size_t bytes = 0;
  while (sample.size() < min_lines || (sample.size() < max_lines && bytes < max_bytes)) {
    Body const start = place();
    std::string_view line;
    if (!lines.next(line)) break;
    if (is_a_comment(line)) {
      comment = line.substr(line.find('#') + 1);
    } else if (!is_blank(line) || (options.delimiter == '\t' && line.find('\t') != std::string_view::npos)) {
      sample.push_back({std::string(line), start, place(), std::exchange(comment, {})});
      bytes += line.size();
    }
  }
  return sample;
}

char guess_delimiter(TextFile const& file, TextOptions const& options, LineTest const& is_a_comment) {
  std::vector<SampleLine> const lines = sample_lines(file, options, is_a_comment);
  auto const fitness_of = [&](char delimiter) {
    if (std::none_of(lines.begin(), lines.end(), [&](auto const& line) { return opens_quote(line.text, delimiter); }))
      return fitness(lines, delimiter);
    TextOptions trial = options;
    trial.delimiter = delimiter;
    return std::max(fitness(lines, delimiter), fitness(sample_lines(file, trial, is_a_comment), delimiter));
  };
  constexpr double handicap_of_spaces = 0.85;  // text cells hold them all the time
  char best = ' ';
  double best_fitness = fitness_of(' ') * handicap_of_spaces;
  for (char const delimiter : {'\t', ';', ',', '|'})
    if (double const candidate = fitness_of(delimiter); candidate > best_fitness) {
      best = delimiter;
      best_fitness = candidate;
    }
  return best;
}

char guess_decimal(std::vector<SampleLine> const& sample, char delimiter) {
  auto const lines = sample_cells(sample, delimiter);
  std::int64_t points = 0;
  std::int64_t commas = 0;
  bool sure = delimiter == ';';
  std::string example;
  for (std::size_t i = 0; i < lines.size(); ++i)
    for (std::string const& cell : lines[i]) {
      if (cell.find('.') != std::string::npos && cell_number(cell, '.')) ++points;
      if (cell.find(',') == std::string::npos || cell.back() == ',' || !cell_number(cell, ',')) continue;
      if (commas++ == 0) example = text("line ", sample[i].number(), ": ", shown(cell));
      sure = sure || !may_have_thousands(cell);
    }
  if (commas <= points) return '.';
  if (!sure)
    fail(example, " may have a decimal comma or a thousands separator; give --decimal , or remove the separators");
  return ',';
}

std::vector<std::vector<std::string>> sample_cells(std::vector<SampleLine> const& sample, char delimiter) {
  CellSplitter splitter(delimiter);
  std::vector<std::vector<std::string>> lines(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    try {
      Cells const& cells = splitter.split(sample[i].text);
      lines[i].assign(cells.begin(), cells.end());
    } catch (Error const&) {
      // Another delimiter may fit; if not, reading the line reports it.
    }
  }
  return lines;
}

std::size_t usual_width(std::vector<std::vector<std::string>> const& lines) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = 0;
  for (auto const& cells : lines)
    if (!cells.empty() && ++counts[cells.size()] >= counts[usual]) usual = cells.size();
  return usual;
}

}  // namespace kermes::detail
