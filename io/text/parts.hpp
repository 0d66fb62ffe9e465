#pragma once

#include "table/table.hpp"
#include "text/lines.hpp"

// Divides a text file among the ranks, and a rank's share among its threads.
namespace kermes::detail {

/// Whole lines for one thread.
struct Part {
  Span bytes;
  std::int64_t lines_before = 0;
  Span rows;  // counted within this rank's share
};

/// What a format knows of a line.
struct LineRules {
  std::function<bool(std::string_view)> is_row;
  /// The query that a row belongs to. Unset where there are none.
  std::function<std::string(std::string_view)> query;
};

/// Where the rows of a file begin.
struct Body {
  std::int64_t offset = 0;
  std::int64_t lines_before = 0;
};

/// This rank's parts, with their rows counted. No query is cut between ranks. It is collective.
std::vector<Part> divide(TextFile const& file, Body body, LineRules const& rules, TableRequest const& request);

/// Runs work(part number) on the request's workers. It is collective, and throws the earliest part's Error.
void for_each_part(std::vector<Part> const& parts, TableRequest const& request,
                   std::function<void(std::size_t)> const& work);

/// Calls read(line, row) for each row of a part, and puts the line's number before any Error.
template <class Read>
void for_each_row(TextFile const& file, Part const& part, LineRules const& rules, Read const& read) {
  Lines lines(file, part.bytes);
  std::int64_t row = part.rows.begin;
  for (std::string_view line; lines.next(line);) {
    if (!rules.is_row(line)) continue;
    if (row == part.rows.end) fail("it changed while it was being read");
    try {
      read(line, row++);
    } catch (Error const& error) {
      fail("line ", part.lines_before + lines.count(), ": ", error.what());
    }
  }
  if (row != part.rows.end) fail("it changed while it was being read");
}

}  // namespace kermes::detail
