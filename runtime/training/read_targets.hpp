#pragma once

#include <algorithm>
#include <kermes/dataset.hpp>

#include "backend/launch.hpp"
#include "backend/sort.hpp"
#include "numerics/exact_sums.hpp"
#include "objectives/copy_targets.hpp"
#include "training/row_memory.hpp"

namespace kermes::detail {

template <class Exec>
void read_labels(Exec const& exec, DatasetParts const& data, std::vector<Field> const& outputs, RowMemory<Exec>& memory,
                 Targets<Exec>& targets) {
  Matrix const& y = data.y.matrix;
  std::vector<LabelFindings> found(y.columns);
  data.communicator.together([&] {
    std::vector<Scaling> scalings(outputs.size());
    std::transform(outputs.begin(), outputs.end(), scalings.begin(),
                   [](Field const& output) { return output.scaling; });
    auto const device_scalings = to_device(exec, "kermes::label_scalings", scalings);
    auto const findings = to_device(exec, "kermes::label_findings", found);
    targets.labels = memory.template table<float>(exec, "kermes::labels", y.columns, y.rows);
    for_each(exec, "kermes::copy_labels", y.rows,
             CopyLabels{y, targets.weights(), device_scalings, targets.labels, findings});
    found = to_host(exec, findings);
    for (int k = 0; k < y.columns; ++k)
      if (found[k].bad_row)
        fail("the label in row ", targets.first_row + y.rows - found[k].bad_row, ", column ", k,
             scalings[k].transform == Transform::log
                 ? " is not positive, so it has no log; use the asinh transform (--asinh)"
                 : " is beyond the range of a float; give the output a scale or a log transform");
  });
  combine(targets.ranks, Combine::max, &found[0].bad_row, 3 * found.size());
  data.communicator.together([&] {
    for (int k = 0; k < y.columns; ++k)
      if (found[k].underflows && !found[k].has_normal)
        fail("the labels in column ", k, " are too small for a float; give the output a scale or a log transform");
  });
}

/// Gives an offset to each unscaled output whose labels lie too close together for float32 margins.
template <class Exec>
void centre_labels(Exec const& exec, DatasetParts const& data, Targets<Exec> const& targets,
                   std::vector<Field>& outputs) {
  Matrix const& y = data.y.matrix;
  std::vector<LabelRange> ranges(y.columns);
  if (combined(targets.ranks, Combine::max, y.rows > 0 && y.type != Number::float32) == 0) return;
  auto const found = to_device(exec, "kermes::label_ranges", ranges);
  for_each(exec, "kermes::find_label_ranges", y.rows, FindLabelRanges{y, targets.weights(), found});
  ranges = to_host(exec, found);
  // Ranks compare with sign.
  for (LabelRange& range : ranges)
    range = {range.highest ^ INT64_MIN, range.lowest_inverted ^ INT64_MIN, range.is_inexact};
  combine(targets.ranks, Combine::max, &ranges[0].highest, 3 * ranges.size());
  for (int k = 0; k < y.columns; ++k) {
    if (!ranges[k].is_inexact || !outputs[k].scaling.is_identity()) continue;
    double const high = value_of_key(std::uint64_t(ranges[k].highest ^ INT64_MIN));
    double const low = value_of_key(~std::uint64_t(ranges[k].lowest_inverted ^ INT64_MIN));
    if (low < high && high - low < 0x1p-12 * std::abs(low)) outputs[k].scaling.offset = low;
  }
}

/// Returns the mean of the weights above 0.
template <class Exec>
float read_weights(Exec const& exec, DatasetParts const& data, RowMemory<Exec>& memory, Targets<Exec>& targets) {
  data.communicator.together([&] {
    if (!data.weights.matrix.given()) return;
    targets.weight_values = memory.template array<float>(exec, "kermes::weights", targets.rows);
    auto const findings = to_device(exec, "kermes::weight_findings", std::vector<WeightFindings>(1));
    for_each(exec, "kermes::copy_weights", targets.rows,
             CopyWeights{data.weights.matrix, data.groups.matrix, targets.weight_values, findings});
    WeightFindings const found = to_host(exec, findings)[0];
    std::int64_t const end = targets.first_row + targets.rows;
    if (found.bad_row) fail("the weight of row ", end - found.bad_row, " is negative or not finite");
    if (found.row_unlike_its_group)
      fail("row ", end - found.row_unlike_its_group,
           " has another weight than the row before; a query group has one weight");
  });
  targets.weighted_rows = targets.global_rows;
  if (!combined(targets.ranks, Combine::max, data.weights.matrix.given())) return 1;
  std::vector<double> const sums =
      ExactSums<Exec>(exec, targets.ranks, 2)(exec, "kermes::sum_weights", targets.rows, WeightTerm{targets.weights()});
  targets.weighted_rows = std::int64_t(sums[1]);
  return float(sums[0] / std::max(sums[1], 1.0));
}

template <class Exec>
void number_weighted_rows(Exec const& exec, Targets<Exec>& targets) {
  auto const ids = make_array<std::int64_t>(exec, "kermes::row_ids", targets.rows + 1);
  fill(exec, ids, 0);
  for_each(exec, "kermes::flag_weighted", targets.rows, FlagWeighted{targets.weights(), ids});
  Sorter<Exec> sorter;
  sorter.exclusive_sum(exec, ids.data(), targets.rows + 1);
  std::int64_t const first = sum_over_lower_ranks(targets.ranks, to_host(exec, ids.data() + targets.rows, 1))[0];
  for_each(exec, "kermes::number_weighted", targets.rows,
           NumberWeighted{targets.weights(), targets.first_row, first, ids});
  targets.id_values = ids;
}

template <class Exec>
Array<std::int64_t, Exec> read_integers(Exec const& exec, Matrix const& given) {
  auto values = make_array<std::int64_t>(exec, "kermes::integers", given.rows);
  for_each(exec, "kermes::copy_integers", given.rows, CopyIntegers{given, values});
  return values;
}

/// Each query id goes to one rank, which sees whether it came twice.
inline void require_distinct(std::vector<std::int64_t> queries, Communicator const& ranks) {
  auto const require_here = [&](char const* remedy) {
    ranks.together([&] {
      std::sort(queries.begin(), queries.end());
      if (auto const twice = std::adjacent_find(queries.begin(), queries.end()); twice != queries.end())
        fail("query group ", *twice, " is split", remedy);
    });
  };
  require_here(": its rows must be adjacent");
  if (ranks.over_rows().size() == 1) return;
  std::vector<std::string> messages(ranks.size());
  for (std::int64_t const query : queries)
    messages[std::uint64_t(query) % messages.size()].append(reinterpret_cast<char const*>(&query), sizeof query);
  std::string received;
  for (std::string const& message : Access::transport(ranks)->exchange(messages)) received += message;
  queries.resize(received.size() / sizeof(std::int64_t));
  received.copy(reinterpret_cast<char*>(queries.data()), received.size());
  require_here(" over ranks: keep each group on one rank");
}

template <class Exec>
void read_groups(Exec const& exec, DatasetParts const& data, Targets<Exec>& targets) {
  std::vector<std::int64_t> const query_of_row = to_host(exec, read_integers(exec, data.groups.matrix));
  std::vector<std::int64_t> offsets, queries;
  for (std::int64_t row = 0; row < targets.rows; ++row) {
    if (row > 0 && query_of_row[row] == queries.back()) continue;
    offsets.push_back(row);
    queries.push_back(query_of_row[row]);
  }
  offsets.push_back(targets.rows);
  require_distinct(std::move(queries), data.communicator);
  targets.group_offsets = to_device(exec, "kermes::group_offsets", offsets);
}

/// Fills the arrays of `targets`, whose counts and weights are set. Collective.
template <class Exec>
void read_targets(Exec const& exec, DatasetParts const& data, std::vector<Field> const& outputs,
                  RowMemory<Exec>& memory, Targets<Exec>& targets) {
  data.communicator.together([&] {
    if (targets.weighted_rows == 0) fail("the weights of all rows, 0 to ", targets.global_rows - 1, ", are zero");
  });
  read_labels(exec, data, outputs, memory, targets);
  if (targets.weighted_rows < targets.global_rows) number_weighted_rows(exec, targets);
  if (data.row_ids.matrix.given()) targets.id_values = read_integers(exec, data.row_ids.matrix);
  if (data.groups.matrix.given()) read_groups(exec, data, targets);
}

template <class Exec>
void start_margins(Exec const& exec, Matrix const& base, std::vector<float> const& intercepts,
                   Targets<Exec> const& targets, Table<float, Exec> const& margins) {
  auto const count = int(intercepts.size());
  if (base.given() && targets.rows > 0 && base.columns != count)
    fail("base margins have ", base.columns, " columns, but the model has ", count, " margins");
  auto const device_intercepts = to_device(exec, "kermes::intercepts", intercepts);
  auto const bad_row = to_device(exec, "kermes::first_bad_row", std::vector<std::int64_t>{0});
  for_each(exec, "kermes::start_margins", targets.rows,
           StartMargins{base, targets.weights(), device_intercepts, margins, bad_row});
  if (std::int64_t const from_end = to_host(exec, bad_row)[0])
    fail("the base margin of row ", targets.first_row + targets.rows - from_end, " is not finite");
}

}  // namespace kermes::detail
