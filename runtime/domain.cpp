#include <kermes/validity.hpp>
#include "validity_tables.hpp"

namespace kermes {
namespace detail {
namespace {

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

std::vector<Axis> axes_of(std::vector<Feature> const& features, std::vector<double> const& ranges) {
  require_whole(ranges.size() == 2 * features.size() && features.size() <= limits::fields, "ranges");
  std::vector<Axis> axes(features.size());
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    double const lowest = ranges[2 * feature];
    double const highest = ranges[2 * feature + 1];
    require_whole(!exceeds(lowest, widest_range) && !exceeds(highest, widest_range) && lowest <= highest, "ranges");
    Axis& axis = axes[feature];
    axis = {features[feature].scaling, wide_key_of(lowest), wide_key_of(highest), 0, 0};
    axis.origin = axis.coordinate(lowest);
    double const width = axis.coordinate(highest) - axis.origin;
    if (exceeds(width, 1 / widest_range)) axis.bins_per_unit = Axis::missing / width;
  }
  return axes;
}

template <class Exec>
StoredValidity<Exec>::StoredValidity(Exec const& exec, std::vector<Feature> const& features, Validity const& validity)
    : axes(to_device(exec, "kermes::validity_axes", axes_of(features, validity.ranges))),
      grids(to_device(exec, "kermes::validity_grids", grids_of(validity, int(features.size())))),
      rarities(to_device(exec, "kermes::validity_rarities", validity.rarities)),
      tables{int(axes.size()), int(grids.size()), validity.threshold, axes.data(), grids.data(), rarities.data()} {
  require_whole(validity.threshold >= 0 && validity.threshold < unseen_rarity, "limits");
}

}  // namespace detail

template <class Exec>
Domain<Exec>::Domain(Exec const& exec, Model const& model) {
  if (model.validity.ranges.empty())
    detail::fail("the model has no validity check; set model.validity from fit_validity");
  validate(model);
  auto const* const stored = new detail::StoredValidity<Exec>(exec, model.features, model.validity);
  storage_.reset(stored, [](auto const* storage) {
    if (Kokkos::is_initialized()) delete storage;  // a static Domain may outlive Kokkos
  });
  check_ = ValidityCheck(stored->tables);
}

#define KERMES_INSTANTIATE(Exec)                \
  template struct detail::StoredValidity<Exec>; \
  template class Domain<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
