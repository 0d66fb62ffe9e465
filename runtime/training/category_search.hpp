#pragma once

#include <algorithm>
#include <kermes/parameters.hpp>

#include "tree/scan_categories.hpp"

namespace kermes::detail {

/// Owns the arrays of SortedCategories.
template <class Exec>
class CategorySearch {
 public:
  CategorySearch() = default;
  /// For batches of up to `nodes` nodes.
  CategorySearch(Exec const& exec, std::vector<Column> const& columns, Parameters const& parameters, std::int64_t nodes,
                 int leaf_outputs) {
    std::vector<std::int32_t> categorical;
    std::vector<std::int64_t> offsets{0};
    int const max_run = std::max(parameters.max_cat_threshold - 1, 1);
    int room = 0;
    for (Column const& column : columns) {
      if (!column.categorical) continue;
      categorical.push_back(column.stored);
      offsets.push_back(offsets.back() + column.bins);
      room = std::max(room, column.bins < parameters.max_cat_to_onehot ? column.bins : std::min(column.bins, max_run));
    }
    if (categorical.empty()) return;
    auto const count = int(categorical.size());
    columns_ = to_device(exec, "kermes::category_columns", categorical);
    offsets_ = to_device(exec, "kermes::category_offsets", offsets);
    order_ = make_array<std::uint64_t>(exec, "kermes::category_order", nodes * offsets.back());
    present_ = make_array<std::int32_t>(exec, "kermes::present_categories", nodes * count);
    runs_ = make_array<Sums>(exec, "kermes::category_runs", nodes * count * 2 * room * leaf_outputs);
    sorted = {count,         columns_.data(), offsets_.data(), parameters.max_cat_to_onehot, max_run, room,
              order_.data(), present_.data(), runs_.data()};
  }

  SortedCategories sorted{};

 private:
  Array<std::int32_t, Exec> columns_, present_;
  Array<std::int64_t, Exec> offsets_;
  Array<std::uint64_t, Exec> order_;
  Array<Sums, Exec> runs_;
};

}  // namespace kermes::detail
