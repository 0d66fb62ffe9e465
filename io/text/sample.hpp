#pragma once

#include "text/parts.hpp"

namespace kermes::detail {

struct SampleLine {
  std::string text;
  Body start;
  Body after;
  std::string comment_above;  // the last one since the line before

  std::int64_t number() const { return start.lines_before + 1; }
};

using LineTest = std::function<bool(std::string_view)>;

/// The first records that are neither blank, comments nor skipped: the same on every rank.
std::vector<SampleLine> sample_lines(TextFile const& file, TextOptions const& options,
                                     LineTest const& is_a_comment = is_comment);

/// The delimiter that gives most lines one number of cells, and most cells a number.
char guess_delimiter(TextFile const& file, TextOptions const& options, LineTest const& is_a_comment);

/// Throws if the commas in the cells could mark decimals or thousands.
char guess_decimal(std::vector<SampleLine> const& sample, char delimiter);

/// The cells of each line; none for a line with broken quotes.
std::vector<std::vector<std::string>> sample_cells(std::vector<SampleLine> const& sample, char delimiter);

/// The number of cells that most lines have.
std::size_t usual_width(std::vector<std::vector<std::string>> const& lines);

}  // namespace kermes::detail
