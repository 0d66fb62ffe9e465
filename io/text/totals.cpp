#include "text/totals.hpp"

#include <algorithm>
#include <numeric>

#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "text/cells.hpp"

namespace kermes::detail {
namespace {

std::string first_filled_cell(std::string_view line, char delimiter) {
  std::vector<std::string> const cells = sample_cells({{std::string(line), {}, {}, {}}}, delimiter)[0];
  auto const found = std::find_if(cells.begin(), cells.end(), [](std::string const& cell) { return !cell.empty(); });
  return found == cells.end() ? "" : *found;
}

bool names_totals(std::string_view cell) {
  cell = trimmed(cell.substr(0, cell.find_first_of(":(")), " *.");
  for (std::string_view const word :
       {"total", "totals", "grand total", "subtotal", "sum", "sums", "mean", "average", "avg", "summe", "gesamt",
        "totale", "totaal", "\u03a3", "\u5408\u8ba1", "\u5408\u8a08"})
    if (equals_in_any_case(cell, word)) return true;
  return false;
}

bool is_known_name(std::string const& cell, Schema const* known) {
  if (!known) return false;
  auto const holds = [&](auto const& names) { return std::find(names.begin(), names.end(), cell) != names.end(); };
  auto const& features = known->features.stored();
  return holds(known->classes) || std::any_of(features.begin(), features.end(),
                                              [&](auto const& entry) { return holds(entry.second.categories); });
}

}  // namespace

void refuse_totals(TextFile const& file, std::vector<Part> const& parts, LineRules const& rules, Layout const& layout,
                   TableRequest const& request) {
  Communicator const ranks = request.ranks.over_rows();
  auto const last = std::find_if(parts.rbegin(), parts.rend(), [](Part const& part) { return part.rows.size() > 0; });
  std::int64_t const own_line = last == parts.rend() ? 0 : last->lines_before + last->last_row.lines_before + 1;
  std::int64_t const line = largest_of_all(ranks, own_line);
  std::vector<std::string> words;
  request.ranks.together([&] {
    if (own_line == 0 || own_line != line) return;
    TextRecords records(file, {last->last_row.offset, last->bytes.end}, last->joined_by);
    std::string_view row;
    records.next(row);
    std::string const cell = first_filled_cell(row, layout.delimiter);
    if (names_totals(cell) && !is_known_name(cell, request.known)) words = {cell};
  });
  words = names_of_all(ranks, words);
  if (words.empty()) return;

  std::vector<std::int64_t> uses(parts.size());
  for_each_part(parts, request, [&](std::size_t p) {
    for_each_row(file, parts[p], rules, [&](std::string_view row, std::int64_t /*number*/) {
      if (row.find(words[0]) != std::string_view::npos && first_filled_cell(row, layout.delimiter) == words[0])
        ++uses[p];
    });
  });
  if (sum_of_all(ranks, std::accumulate(uses.begin(), uses.end(), std::int64_t(0))) <= 1)
    fail("line ", line, ", the last row, starts with ", shown(words[0]),
         ", and so seems to sum up the others; delete it or, if it is a row like them, move it up");
}

}  // namespace kermes::detail
