#include "table/query_file.hpp"

#include <algorithm>
#include <filesystem>

#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "text/cells.hpp"
#include "text/lines.hpp"

namespace kermes::detail {

QueryFile::QueryFile(std::string const& data_path, TableRequest const& request) {
  if (request.labels == Labels::unused || !request.columns.group.empty()) return;
  std::error_code unused;
  for (char const* ending : {".group", ".query"})
    if (std::filesystem::is_regular_file(data_path + ending, unused)) path_ = data_path + ending;
  if (!on_any(request.ranks, !path_.empty())) return;
  request.ranks.together([&] {
    if (path_.empty()) fail("only some ranks see the file of its queries; put it where all can read it");
    try {
      read();
    } catch (Error const& error) {
      fail(path_, ": ", error.what());
    }
  });
}

void QueryFile::read() {
  TextFile const file(path_);
  Lines lines(file, file.content());
  for (std::string_view line; lines.next(line);) {
    if (is_blank(line) || is_comment(line)) continue;
    auto const rows = cell_integer(trimmed(line), '.');
    if (!rows || *rows < 0 || *rows > limits::rows_per_rank)
      fail("line ", lines.count(), " holds ", shown(line), ", but should give the number of rows of one query");
    starts_.push_back(starts_.back() + *rows);
  }
}

std::int64_t QueryFile::border(std::int64_t row) const {
  auto const start = std::lower_bound(starts_.begin(), starts_.end(), row);
  return start == starts_.end() ? row : *start;
}

void QueryFile::assign(DataTable& table, TableRequest const& request) const {
  std::int64_t const first = sum_of_lower(request.ranks.over_rows(), table.rows);
  std::int64_t const all = sum_of_all(request.ranks.over_rows(), table.rows);
  if (all != starts_.back()) fail("it has ", all, " rows, but the queries in ", path_, " have ", starts_.back());
  request.ranks.together([&] { table.groups = Block(Number::int64, table.rows); });
  auto next = starts_.begin();
  for (std::int64_t row = 0; row < table.rows; ++row) {
    while (*next <= first + row) ++next;
    table.groups.data<std::int64_t>()[row] = next - starts_.begin() - 1;
  }
}

}  // namespace kermes::detail
