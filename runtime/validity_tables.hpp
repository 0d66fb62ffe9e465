#pragma once

#include <kermes/backend/memory.hpp>
#include <kermes/inference/validity_check.hpp>
#include <kermes/model.hpp>

namespace kermes::detail {

/// Values beyond this are outside every range, so that differences within one never overflow.
constexpr double widest_range = 1e300;

std::vector<Axis> axes_of(std::vector<Feature> const& features, std::vector<double> const& ranges);

/// A Validity in the memory of Exec. Making one checks all that `rarity` trusts.
template <class Exec>
struct StoredValidity {
  StoredValidity(Exec const& exec, std::vector<Feature> const& features, Validity const& validity);

  Array<Axis, Exec> axes;
  Array<Grid, Exec> grids;
  Array<std::uint8_t, Exec> rarities;
  ValidityTables tables;
};

}  // namespace kermes::detail
