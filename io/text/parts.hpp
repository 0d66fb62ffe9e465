#pragma once

#include "table/query_file.hpp"
#include "text/records.hpp"

// Divides a text file among the ranks, and a rank's share among its threads.
namespace kermes::detail {

/// Where the rows of a file begin.
struct Body {
  std::int64_t offset = 0;
  std::int64_t lines_before = 0;
};

/// Whole records for one thread.
struct Part {
  Span bytes;
  std::int64_t lines_before = 0;
  Span rows;                      // counted within this rank's share
  std::int64_t empty_rows = 0;    // of nothing but delimiters
  Body last_row;                  // with its lines counted within this part
  std::optional<char> joined_by;  // the delimiter, if some quoted cell of the file holds a line break
};

/// What a format knows of a line.
struct LineRules {
  std::function<bool(std::string_view)> is_row;
  /// The query that a row belongs to. Unset where there are none.
  std::function<std::string(std::string_view)> query;
  /// Set where a quoted cell may hold a line break.
  std::optional<char> delimiter;
};

/// This rank's parts, with their rows counted. No query is cut between ranks. It is collective, and sets `next`
/// if the request's piece ends before the file does.
std::vector<Part> divide(TextFile const& file, Body body, LineRules const& rules, QueryFile const& queries,
                         TableRequest const& request, std::optional<PieceStart>& next);

/// Runs work(part number) on the request's workers. It is collective, and throws the earliest part's Error.
void for_each_part(std::vector<Part> const& parts, TableRequest const& request,
                   std::function<void(std::size_t)> const& work);

/// Calls read(line, row) for each row of a part, and puts the line's number before any Error.
template <class Read>
void for_each_row(TextFile const& file, Part const& part, LineRules const& rules, Read const& read) {
  TextRecords lines(file, part.bytes, part.joined_by);
  std::int64_t row = part.rows.begin;
  for (std::string_view line; lines.next(line);) {
    if (!rules.is_row(line)) continue;
    if (row == part.rows.end) fail("it changed while it was being read");
    try {
      read(line, row++);
    } catch (Error const& error) {
      fail("line ", part.lines_before + lines.first_line(), ": ", error.what());
    }
  }
  if (row != part.rows.end) fail("it changed while it was being read");
}

}  // namespace kermes::detail
