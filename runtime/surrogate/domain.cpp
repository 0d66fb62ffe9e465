#include <kermes/validity.hpp>
#include <mutex>

#include "backend/launch.hpp"
#include "model/reorder.hpp"
#include "prediction/missing_markers.hpp"
#include "surrogate/check_rows.hpp"
#include "surrogate/row_order.hpp"
#include "surrogate/validity_tables.hpp"

namespace kermes {
namespace detail {
namespace {

static_assert(validity_bins == Axis::bins);

void require_whole(bool holds, char const* part) {
  if (!holds) fail("the model's validity check has damaged ", part, "; fit it again with fit_validity");
}

std::vector<Grid> grids_of(Validity const& validity, int features) {
  require_whole(validity.grids.size() % 4 == 0, "grids");
  std::vector<Grid> grids;
  std::size_t cells = std::size_t(features) * Axis::bins;
  for (std::size_t at = 0; at < validity.grids.size(); at += 4) {
    auto const* const numbers = &validity.grids[at];
    for (int axis = 0; axis < 3; ++axis)
      require_whole(numbers[axis] >= (axis < 2 ? 0 : -1) && numbers[axis] < features, "grids");
    require_whole(numbers[3] >= 0 && numbers[3] <= Axis::bits, "grids");
    grids.push_back({{numbers[0], numbers[1], numbers[2]}, numbers[3]});
    cells += grids.back().cells();
  }
  require_whole(validity.rarities.size() == cells, "rarities");
  return grids;
}

}  // namespace

std::vector<Axis> axes_of(FeatureList const& features, std::vector<double> const& ranges) {
  require_whole(ranges.size() == 2 * features.size() && features.size() <= limits::fields, "ranges");
  std::vector<Axis> axes(features.size());
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    double const lowest = ranges[2 * feature];
    double const highest = ranges[2 * feature + 1];
    require_whole(!exceeds(lowest, widest_range) && !exceeds(highest, widest_range) && lowest <= highest, "ranges");
    Axis& axis = axes[feature];
    axis = {features[feature].scaling, wide_key_of(lowest), wide_key_of(highest), 0, 0, int(feature)};
    axis.origin = axis.coordinate(lowest);
    double const width = axis.coordinate(highest) - axis.origin;
    if (exceeds(width, 1 / widest_range)) axis.bins_per_unit = Axis::missing / width;
  }
  return axes;
}

HostValidity::HostValidity(Model const& model, Validity const& validity)
    : axes(axes_of(model.features, validity.ranges)),
      grids(grids_of(validity, int(model.features.size()))),
      rarities(validity.rarities),
      markers(marker_words(model.missing_values, name_counts(model.features))),
      threshold(validity.threshold) {
  require_whole(threshold >= 0 && threshold < unseen_rarity, "limits");
}

ValidityTables HostValidity::tables() const {
  return {int(axes.size()),
          int(grids.size()),
          threshold,
          axes.data(),
          grids.data(),
          rarities.data(),
          {int(markers.size()), markers.data()}};
}

template <class Exec>
StoredValidity<Exec>::StoredValidity(Exec const& exec, HostValidity const& host)
    : axes(to_device(exec, "kermes::validity_axes", host.axes)),
      grids(to_device(exec, "kermes::validity_grids", host.grids)),
      rarities(to_device(exec, "kermes::validity_rarities", host.rarities)),
      markers(to_device(exec, "kermes::missing_markers", host.markers)),
      tables(host.tables()) {
  tables.axes = axes.data();
  tables.grids = grids.data();
  tables.rarities = rarities.data();
  tables.unmarked = {int(markers.size()), markers.data()};
}

template <class Exec>
struct DomainStorage {
  DomainStorage(Exec const& exec, Model const& model)
      : validity(exec, {model, model.validity}),
        axes(axes_of(model.features, model.validity.ranges)),
        features(bindings_of(model)),
        order(model) {}

  StoredValidity<Exec> validity;
  std::vector<Axis> axes;
  std::vector<Binding> features;
  RowOrderGuard order;

  mutable std::mutex binding;
  mutable std::map<std::vector<int>, Array<Axis, Exec>> axes_by_order;
};

template <class Exec>
void check_matrix(Exec const& exec, Domain<Exec> const& domain, Matrix const& x, Output const& out) {
  ValidityTables const& tables = Access::storage(domain).validity.tables;
  if (x.form == Matrix::Form::sparse ? x.columns > tables.features : x.columns != tables.features)
    fail("x has ", x.columns, " columns, but the model has ", tables.features, " features");
  if (out.rows != x.rows || out.columns != 2)
    fail("out is ", out.rows, " by ", out.columns, ", but a check is ", x.rows, " by 2");
  for_each(exec, "kermes::check_rows", x.rows, CheckRows{Access::make<ValidityCheck>(tables), x, out});
}

}  // namespace detail

template <class Exec>
Domain<Exec>::Domain(Exec const& exec, Model const& model) {
  if (model.validity.ranges.empty())
    detail::fail("the model has no validity check; set model.validity from fit_validity");
  validate(model);
  storage_.reset(new detail::DomainStorage<Exec>(exec, model), [](auto const* storage) {
    if (Kokkos::is_initialized()) delete storage;  // a static Domain may outlive Kokkos
  });
}

template <class Exec>
detail::DomainStorage<Exec> const& Domain<Exec>::storage() const {
  if (!storage_) detail::fail("the domain is empty; construct it from a model");
  return *storage_;
}

template <class Exec>
ValidityCheck Domain<Exec>::check() const {
  if (!storage_) return {};
  storage_->order.claim(detail::RowOrderGuard::unbound_check);
  return detail::Access::make<ValidityCheck>(storage_->validity.tables);
}

template <class Exec>
ValidityCheck Domain<Exec>::check(Exec const& exec, std::vector<Binding> const& fields) const {
  if (!storage_) return {};
  std::vector<int> const positions = detail::positions_in(fields, storage_->features);
  std::lock_guard const lock(storage_->binding);
  auto& bound = storage_->axes_by_order[positions];
  if (bound.size() == 0) {
    std::vector<detail::Axis> axes = storage_->axes;
    for (detail::Axis& axis : axes) axis.column = positions[axis.column];
    bound = detail::to_device(exec, "kermes::validity_axes", axes);
  }
  detail::ValidityTables tables = storage_->validity.tables;
  tables.axes = bound.data();
  return detail::Access::make<ValidityCheck>(tables);
}

#define KERMES_INSTANTIATE(Exec)                                                                      \
  template struct detail::StoredValidity<Exec>;                                                       \
  template void detail::check_matrix(Exec const&, Domain<Exec> const&, Matrix const&, Output const&); \
  template class Domain<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
