#include "text/parts.hpp"

#include "table/agreement.hpp"

namespace kermes::detail {
namespace {

/// The first start of a line at or after `offset`.
std::int64_t line_border(TextFile const& file, Span whole, std::int64_t offset) {
  if (offset == whole.begin || offset == whole.end) return offset;
  Lines lines(file, {offset - 1, whole.end});
  std::string_view cut_line;
  lines.next(cut_line);
  return lines.offset();
}

/// A border between ranks moves on to the end of the query that it meets. Both neighbours find the same.
std::int64_t rank_border(TextFile const& file, Span whole, std::int64_t offset, LineRules const& rules) {
  std::int64_t border = line_border(file, whole, offset);
  if (!rules.query || offset == whole.begin) return border;
  Lines lines(file, {border, whole.end});
  std::optional<std::string> met;
  for (std::string_view line; lines.next(line); border = lines.offset()) {
    if (!rules.is_row(line)) continue;
    std::string query = rules.query(line);
    if (met && query != *met) break;
    met = std::move(query);
  }
  return border;
}

}  // namespace

std::vector<Part> divide(TextFile const& file, Body body, LineRules const& rules, TableRequest const& request) {
  Communicator const row_ranks = request.ranks.over_rows();
  std::vector<Part> parts(request.workers.count);
  request.ranks.together([&] {
    Span const whole{body.offset, file.size()};
    Span own = own_share(row_ranks, whole);
    own = {rank_border(file, whole, own.begin, rules), rank_border(file, whole, own.end, rules)};
    for (int p = 0; p < request.workers.count; ++p) {
      Span const bytes = own.share(p, request.workers.count);
      parts[p].bytes = {line_border(file, own, bytes.begin), line_border(file, own, bytes.end)};
    }
  });

  std::vector<std::int64_t> line_counts(parts.size());
  for_each_part(parts, request, [&](std::size_t p) {
    Lines lines(file, parts[p].bytes);
    std::int64_t rows = 0;
    for (std::string_view line; lines.next(line);) rows += rules.is_row(line) ? 1 : 0;
    parts[p].rows = {0, rows};
    line_counts[p] = lines.count();
  });

  std::int64_t rows = 0;
  std::int64_t lines = 0;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    parts[p].rows = {rows, rows + parts[p].rows.size()};
    parts[p].lines_before = lines;
    rows = parts[p].rows.end;
    lines += line_counts[p];
  }
  std::int64_t const lines_before = body.lines_before + sum_of_lower(row_ranks, lines);
  for (Part& part : parts) part.lines_before += lines_before;
  request.ranks.together([&] { checked_columns(rows, 0); });
  return parts;
}

void for_each_part(std::vector<Part> const& parts, TableRequest const& request,
                   std::function<void(std::size_t)> const& work) {
  std::vector<std::exception_ptr> failures(parts.size());
  request.workers.run(int(parts.size()), [&](int p) {
    try {
      work(p);
    } catch (...) {
      failures[p] = std::current_exception();
    }
  });
  request.ranks.together([&] {
    for (std::exception_ptr const& failure : failures)
      if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace kermes::detail
