#include <algorithm>
#include <kermes/numerics/random.hpp>
#include <kermes/validity.hpp>
#include <numeric>
#include "numerics/largest.hpp"
#include "read_matrix.hpp"
#include "surrogate/count_cells.hpp"
#include "surrogate/occupancy.hpp"
#include "validity_tables.hpp"

namespace kermes {
namespace detail {
namespace {

constexpr int most_grids = 8;

struct MatrixRow {
  Matrix const& x;
  std::int64_t row;

  KOKKOS_INLINE_FUNCTION double operator[](int feature) const { return value_at(x, row, feature, not_a_number()); }
};

/// Which rows are kept aside: a function of their identities.
struct HeldOut {
  void const* ids;
  Number id_type;
  std::int64_t id_stride;
  std::int64_t first_row;
  Random random;
  double share;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t row) const {
    return random.uniform(ids ? read_as<std::int64_t>(ids, id_type, row * id_stride) : first_row + row) < share;
  }
};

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
  for (auto const& [name, share] :
       {std::pair("false_alarms", options.false_alarms), std::pair("held_out", options.held_out)})
    if (is_nan(share) || share <= 0 || share > 0.5) fail(name, " is ", share, ", but must be above 0 and at most 0.5");
}

/// The greatest of sign * value. Keys lose their last bit, so as to be positive, and are rounded outwards.
template <class Exec>
double extreme(Exec const& exec, Communicator const& ranks, Matrix const& x, int feature, double sign) {
  std::int64_t const mine = largest_of(
      exec, "kermes::validity_ranges", x.rows, KOKKOS_LAMBDA(std::int64_t row) {
        double const value = MatrixRow{x, row}[feature];
        return exceeds(value, widest_range / 2) ? 0 : std::int64_t((wide_key_of(sign * value) + 1) / 2);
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
                                   HeldOut held_out) {
  auto const axes = to_device(exec, "kermes::validity_axes", host_axes);
  auto const bins = make_table<std::uint8_t>(exec, "kermes::validity_bins", axes.size(), x.rows);
  for_each(
      exec, "kermes::validity_bins", x.rows, KOKKOS_LAMBDA(std::int64_t row) {
        bool const aside = held_out(row);
        for (int feature = 0; feature < int(axes.size()); ++feature)
          bins(feature, row) = std::uint8_t(aside ? int(Axis::outside) : axes(feature).bin(MatrixRow{x, row}[feature]));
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
  for (std::size_t g = 0; g < telling.size() && g < most_grids; ++g) {
    Grid const& grid = telling[g].second.grid();
    auto const rarities = rarities_of(telling[g].second.counts());
    validity.grids.insert(validity.grids.end(), {grid.features[0], grid.features[1], grid.features[2], grid.bits});
    validity.rarities.insert(validity.rarities.end(), rarities.begin(), rarities.end());
  }
}

/// The lowest threshold that refuses no more than that share of the rows kept aside. It never accepts an empty cell.
template <class Exec>
int calibrated_threshold(Exec const& exec, Communicator const& ranks, Matrix const& x, ValidityTables tables,
                         HeldOut held_out, double false_alarms) {
  auto const counts = count_cells(
      exec, ranks, 1, unseen_rarity + 1, x.rows, KOKKOS_LAMBDA(int, std::int64_t row) {
        return held_out(row) ? tables.rarity(MatrixRow{x, row}) : -1;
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
  Communicator const& ranks = data.parts().communicator;
  Matrix const& x = data.parts().x.matrix;
  Matrix const& ids = data.parts().row_ids.matrix;
  ranks.together([&] { check_arguments(model, data.parts(), options); });
  if (combined(ranks, Combine::sum, x.rows) == 0) fail("fit_validity was given no rows");
  HeldOut const held_out{ids.values,
                         ids.type,
                         ids.row_stride,
                         sum_over_lower_ranks(ranks, {x.rows})[0],
                         Random(options.seed, 0, Purpose::validity),
                         options.held_out};

  Validity validity;
  for (int feature = 0; feature < int(model.features.size()); ++feature)
    for (double const sign : {-1.0, 1.0}) validity.ranges.push_back(extreme(exec, ranks, x, feature, sign));

  // Empty cells may use up half of the false alarms.
  auto const views =
      model.features.size() + std::min<std::size_t>(candidate_grids(int(model.features.size())).size(), most_grids);
  double const chance_of_a_miss = options.false_alarms / 2 / double(views);
  auto const bins = bin_rows(exec, x, axes_of(model.features, validity.ranges), held_out);
  add_axes(exec, ranks, bins, chance_of_a_miss, validity);
  add_grids(exec, ranks, bins, chance_of_a_miss, validity);
  StoredValidity<Exec> const stored(exec, model.features, validity);
  validity.threshold = calibrated_threshold(exec, ranks, x, stored.tables, held_out, options.false_alarms);
  return validity;
}

#define KERMES_INSTANTIATE(Exec) \
  template Validity fit_validity(Exec const&, Model const&, Dataset<Exec> const&, ValidityOptions const&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
