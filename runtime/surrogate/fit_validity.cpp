#include <algorithm>
#include <kermes/validity.hpp>
#include <numeric>

#include "backend/largest.hpp"
#include "collectives/combine.hpp"
#include "numerics/read_matrix.hpp"
#include "prediction/missing_markers.hpp"
#include "surrogate/check_rows.hpp"
#include "surrogate/count_cells.hpp"
#include "surrogate/occupancy.hpp"
#include "surrogate/row_roles.hpp"
#include "surrogate/validity_tables.hpp"
#include "training/batches.hpp"

namespace kermes {
namespace detail {
namespace {

constexpr int max_grids = 8;

void check_arguments(Model const& model, DatasetParts const& data, ValidityOptions const& options) {
  Matrix const& x = data.x.matrix;
  Matrix const& ids = data.row_ids.matrix;
  auto const features = int(model.features.size());
  validate(model);
  if (data.communicator.over_columns().size() > 1) fail("fit_validity needs rows, not columns, split over the ranks");
  if (features < 1 || features > limits::fields)
    fail("a validity check takes 1 to ", limits::fields, " features, but the model has ", features);
  if (x.form == Matrix::Form::sparse ? x.columns > features : x.columns != features)
    fail("x has ", x.columns, " columns, but the model has ", features, " features");
  if (ids.given() && (ids.form != Matrix::Form::strided || ids.rows != x.rows || ids.columns != 1))
    fail("the row ids are ", ids.rows, " by ", ids.columns, ", but must be one array of ", x.rows);
  if (Matrix const& weights = data.weights.matrix;
      weights.given() && (weights.form == Matrix::Form::sparse || weights.rows != x.rows || weights.columns != 1))
    fail("the weights are ", weights.rows, " by ", weights.columns, ", but must be one array of ", x.rows);
  for (auto const& [name, share] :
       {std::pair("false_alarms", options.false_alarms), std::pair("held_out", options.held_out)})
    if (is_nan(share) || share <= 0 || share > 0.5) fail(name, " is ", share, ", but must be above 0 and at most 0.5");
}

/// The greatest of sign * value. Keys lose their last bit, so as to be positive, and are rounded outwards.
template <class Exec>
double extreme(Exec const& exec, Communicator const& ranks, Matrix const& x, RowRole const* roles,
               MissingMarkers unmarked, int feature, double sign) {
  std::int64_t const mine = largest_of(
      exec, "kermes::validity_ranges", x.rows, KOKKOS_LAMBDA(std::int64_t row) {
        double const value = unmarked(feature, MatrixRow{x, row}[feature]);
        return roles[row] == RowRole::weightless || exceeds(value, widest_range / 2)
                   ? 0
                   : std::int64_t((wide_key_of(sign * value) + 1) / 2);
      });
  std::uint64_t const key = 2 * std::uint64_t(combined(ranks, Combine::max, mine));
  if (key == 0) return 0;
  return sign * bits_as<double>(key >= sign_bit<double> ? key - sign_bit<double> : 0 - key);
}

/// Every pair of features and, where they are few, every triple, at the finest grain that memory allows.
std::vector<Grid> candidate_grids(int features) {
  std::vector<Grid> grids;
  for (int a = 0; a < features; ++a) {
    for (int b = a + 1; b < features; ++b) {
      grids.push_back({{a, b, -1}, features <= 24 ? 6 : 4});
      for (int c = b + 1; c < features && features <= 24; ++c) grids.push_back({{a, b, c}, features <= 12 ? 4 : 3});
    }
  }
  return grids;
}

/// Each feature's bin in each row. Rows that are kept aside are outside.
template <class Exec>
Table<std::uint8_t, Exec> bin_rows(Exec const& exec, Matrix const& x, std::vector<Axis> const& host_axes,
                                   RowRole const* roles, MissingMarkers unmarked) {
  auto const axes = to_device(exec, "kermes::validity_axes", host_axes);
  auto const bins = make_table<std::uint8_t>(exec, "kermes::validity_bins", axes.size(), x.rows);
  for_each(
      exec, "kermes::validity_bins", x.rows, KOKKOS_LAMBDA(std::int64_t row) {
        bool const aside = roles[row] != RowRole::counted;
        for (int feature = 0; feature < int(axes.size()); ++feature)
          bins(feature, row) = std::uint8_t(aside ? int(Axis::outside)
                                                  : axes(feature).bin(unmarked(feature, MatrixRow{x, row}[feature])));
      });
  wait_for(exec);
  return bins;
}

template <class Exec>
void add_axes(Exec const& exec, Communicator const& ranks, Table<std::uint8_t, Exec> const& bins,
              double chance_of_a_miss, Validity& validity) {
  auto const features = int(bins.extent(0));
  auto const counts = count_cells(
      exec, ranks, features, Axis::bins, std::int64_t(bins.extent(1)),
      KOKKOS_LAMBDA(int feature, std::int64_t row) { return bins(feature, row); });
  for (int feature = 0; feature < features; ++feature) {
    std::int64_t const* const of_bin = &counts[std::size_t(feature) * Axis::bins];
    Occupancy line({{feature, -1, -1}, Axis::bits}, of_bin);
    line.coarsen(chance_of_a_miss);
    std::vector<std::int64_t> cells = line.counts();
    cells.push_back(of_bin[Axis::missing]);
    auto const rarities = rarities_of(cells);
    for (int bin = 0; bin <= Axis::missing; ++bin)
      validity.rarities.push_back(rarities[bin >> (Axis::bits - line.grid().bits)]);
    validity.rarities.push_back(unseen_rarity);
  }
}

/// Keeps the grids that show the most empty space that no simpler one does.
template <class Exec>
void add_grids(Exec const& exec, Communicator const& ranks, Table<std::uint8_t, Exec> const& bins,
               double chance_of_a_miss, Validity& validity) {
  auto const candidates = candidate_grids(int(bins.extent(0)));
  auto const grids = to_device(exec, "kermes::candidate_grids", candidates);
  int cells = 0;
  for (Grid const& grid : candidates) cells = std::max(cells, grid.cells());
  auto const counts = count_cells(
      exec, ranks, int(candidates.size()), cells, std::int64_t(bins.extent(1)), KOKKOS_LAMBDA(int g, std::int64_t row) {
        return grids(g).cell([&](int feature) { return bins(feature, row); });
      });

  std::vector<std::pair<double, Occupancy>> telling;
  for (std::size_t g = 0; g < candidates.size(); ++g) {
    Occupancy occupancy(candidates[g], &counts[g * cells]);
    occupancy.coarsen(chance_of_a_miss);
    double const emptiness = occupancy.hidden_emptiness();
    if (emptiness > 0.002 + 2 * chance_of_a_miss)
      telling.emplace_back(emptiness, occupancy);  // more than chance leaves
  }
  std::stable_sort(telling.begin(), telling.end(), [](auto const& a, auto const& b) { return a.first > b.first; });
  for (std::size_t g = 0; g < telling.size() && g < max_grids; ++g) {
    Grid const& grid = telling[g].second.grid();
    auto const rarities = rarities_of(telling[g].second.counts());
    validity.grids.insert(validity.grids.end(), {grid.features[0], grid.features[1], grid.features[2], grid.bits});
    validity.rarities.insert(validity.rarities.end(), rarities.begin(), rarities.end());
  }
}

/// The lowest threshold that refuses no more than that share of the rows kept aside. It never accepts an empty cell.
template <class Exec>
int calibrated_threshold(Exec const& exec, Communicator const& ranks, Matrix const& x, ValidityTables tables,
                         RowRole const* roles, double false_alarms) {
  auto const counts = count_cells(
      exec, ranks, 1, unseen_rarity + 1, x.rows, KOKKOS_LAMBDA(int, std::int64_t row) {
        return roles[row] == RowRole::held_out ? tables.rarity(MatrixRow{x, row}) : -1;
      });
  double const allowed = false_alarms * double(std::accumulate(counts.begin(), counts.end(), std::int64_t(0)));
  int threshold = unseen_rarity - 1;
  if (allowed < 1) return threshold;  // too few rows to tell
  for (std::int64_t refused = counts.back(); threshold > 0 && double(refused + counts[threshold]) <= allowed;
       --threshold)
    refused += counts[threshold];
  return threshold;
}

}  // namespace
}  // namespace detail

template <class Exec>
Validity fit_validity(Exec const& exec, Model const& model, Dataset<Exec> const& data, ValidityOptions const& options) {
  using namespace detail;
  Region const region("kermes::fit_validity");
  Communicator const& ranks = Access::parts(data).communicator;
  RowMemory<Exec> memory;
  DatasetParts parts = Access::parts(data);
  ranks.together([&] {
    join_batches(exec, parts, Values::kept, memory);
    check_arguments(model, parts, options);
  });
  Matrix const& x = parts.x.matrix;
  if (combined(ranks, Combine::sum, x.rows) == 0) fail("fit_validity was given no rows");
  auto const roles = make_array<RowRole>(exec, "kermes::row_roles", x.rows);
  for_each(exec, "kermes::row_roles", x.rows,
           AssignRoles{parts.row_ids.matrix, parts.weights.matrix, sum_over_lower_ranks(ranks, {x.rows})[0],
                       Random(options.seed, 0, Purpose::validity), options.held_out, roles});
  auto const markers =
      to_device(exec, "kermes::missing_markers", marker_words(model.missing_values, name_counts(model.features)));
  MissingMarkers const unmarked{int(markers.size()), markers.data()};

  Validity validity;
  for (int feature = 0; feature < int(model.features.size()); ++feature)
    for (double const sign : {-1.0, 1.0})
      validity.ranges.push_back(extreme(exec, ranks, x, roles.data(), unmarked, feature, sign));

  // Empty cells may use up half of the false alarms.
  auto const views =
      model.features.size() + std::min<std::size_t>(candidate_grids(int(model.features.size())).size(), max_grids);
  double const chance_of_a_miss = options.false_alarms / 2 / double(views);
  auto const bins = bin_rows(exec, x, axes_of(model.features, validity.ranges), roles.data(), unmarked);
  add_axes(exec, ranks, bins, chance_of_a_miss, validity);
  add_grids(exec, ranks, bins, chance_of_a_miss, validity);
  StoredValidity<Exec> const stored(exec, {model, validity});
  validity.threshold = calibrated_threshold(exec, ranks, x, stored.tables, roles.data(), options.false_alarms);
  return validity;
}

#define KERMES_INSTANTIATE(Exec) \
  template Validity fit_validity(Exec const&, Model const&, Dataset<Exec> const&, ValidityOptions const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
