#include "table/markers.hpp"

#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "text/cells.hpp"

namespace kermes::detail {
namespace {

bool has_nan(Block const& block, std::int64_t row) {
  for (std::int64_t k = 0; k < block.columns(); ++k)
    if (std::isnan(block.get(row * block.columns() + k))) return true;
  return false;
}

void move_features(DataTable& table, std::int64_t from, std::int64_t to) {
  if (!table.x_offsets) return table.x.move_rows({from, from + 1}, to);
  auto* const offsets = table.x_offsets.data<std::int64_t>();
  Span const entries{offsets[from], offsets[from + 1]};
  table.x.move_rows(entries, offsets[to]);
  table.x_indices.move_rows(entries, offsets[to]);
  offsets[to + 1] = offsets[to] + entries.size();
}

bool has_one_label(DataTable const& table, Communicator const& ranks) {
  std::vector<std::string> seen;
  for (std::int64_t row = 0; row < table.rows && seen.size() < 2; ++row)
    if (row == 0 || table.y.get(row) != table.y.get(0)) seen.push_back(shortest_text(table.y.get(row)));
  return names_of_all(ranks, seen).size() == 1;
}

}  // namespace

Markers::Markers(TextOptions const& options, bool of_floats) {
  for (std::string const& word : options.missing_words) {
    auto const value = cell_number(word, options.decimal == ',' && word.find(',') != std::string::npos ? ',' : '.');
    if (!value) continue;
    has_nan_ = has_nan_ || std::isnan(*value);
    values_.push_back(*value);
    // Doubles and text often hold what was float32 once. But the rounding of a whole number is a value of its own.
    bool const whole = *value == std::trunc(*value) && std::abs(*value) < 0x1p53;
    if ((of_floats || !whole) && std::isnormal(float(*value))) values_.push_back(float(*value));
  }
}

Markers Markers::of_labels(TableRequest const& request, bool of_floats) {
  Markers markers(request.text, of_floats);
  auto& values = markers.values_;
  if (request.labels != Labels::numbers || request.ranking)
    values.erase(std::remove(values.begin(), values.end(), 0), values.end());
  return markers;
}

void fail_for_nan(std::string const& place) { fail(place, " is NaN; to leave such rows out, give --missing nan"); }

void leave_out_unlabelled(DataTable& table, TableRequest const& request) {
  if (request.labels == Labels::unused) return;
  auto const blocks = {&table.y, &table.weights, &table.base_margins, &table.groups, &table.row_ids};
  std::int64_t kept = 0;
  for (std::int64_t row = 0; row < table.rows; ++row) {
    if (has_nan(table.y, row) || has_nan(table.weights, row) || has_nan(table.base_margins, row)) continue;
    if (kept < row) {
      move_features(table, row, kept);
      for (Block* block : blocks)
        if (*block) block->move_rows({row, row + 1}, kept);
    }
    ++kept;
  }
  Communicator const ranks = request.ranks.over_rows();
  std::int64_t const all = sum_of_all(ranks, table.rows);
  std::int64_t const left_out = all - sum_of_all(ranks, kept);
  if (left_out == 0) return;

  table.rows = kept;
  for (Block* block : blocks)
    if (*block) block->keep_first_rows(kept);
  table.x.keep_first_rows(table.x_offsets ? table.x_offsets.data<std::int64_t>()[kept] : kept);
  if (table.x_offsets) {
    table.x_indices.keep_first_rows(table.x.rows());
    table.x_offsets.keep_first_rows(kept + 1);
  }
  std::string const what = table.weights ? "label or weight" : "label";
  if (left_out == all && !request.is_one_of_many) fail("every row has a missing ", what);
  std::string const count = text(left_out, " of ", all, " rows have no ", what);
  if (!request.known && !request.is_one_of_many && request.labels != Labels::numbers && has_one_label(table, ranks))
    fail(count, ", and the rest are of one class; --missing applies to labels too");
  table.warnings.push_back(count + ", and are left out");
}

}  // namespace kermes::detail
