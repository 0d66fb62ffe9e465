#pragma once

#include <kermes/model.hpp>
#include <kermes/validity_check.hpp>

#include "backend/memory.hpp"

namespace kermes::detail {

/// Values beyond this are outside every range, so that differences within one never overflow.
constexpr double widest_range = 1e300;

std::vector<Axis> axes_of(FeatureList const& features, std::vector<double> const& ranges);

/// A Validity on the host, which needs no running Kokkos. Making one checks all that `rarity` trusts.
struct HostValidity {
  HostValidity(Model const& model, Validity const& validity);

  ValidityTables tables() const;

  std::vector<Axis> axes;
  std::vector<Grid> grids;
  std::vector<std::uint8_t> rarities;
  std::vector<std::uint64_t> markers;
  int threshold;
};

/// The same in the memory of Exec.
template <class Exec>
struct StoredValidity {
  StoredValidity(Exec const& exec, HostValidity const& host);

  Array<Axis, Exec> axes;
  Array<Grid, Exec> grids;
  Array<std::uint8_t, Exec> rarities;
  Array<std::uint64_t, Exec> markers;
  ValidityTables tables;
};

}  // namespace kermes::detail
