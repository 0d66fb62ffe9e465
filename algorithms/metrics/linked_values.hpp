#pragma once

#include <kermes/detail/inference/link.hpp>

#include "backend/launch.hpp"

namespace kermes::detail {

struct LinkKernel {
  Link link;
  int count;
  std::int64_t rows;
  float const* margins;
  float* values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row) const {
    KOKKOS_ASSERT(row < rows);
    for (int k = 0; k < count; ++k) values[k * rows + row] = margins[k * rows + row];
    apply_link(
        link, [&](int k) -> float& { return values[k * rows + row]; }, count);
  }
};

/// Queues the values of a table of margins and returns where they will be, laid out alike. They may use `room`.
template <class Exec>
float const* linked_values(Exec const& exec, Link link, Table<float const, Exec> const& margins,
                           Array<float, Exec>& room) {
  if (link == Link::identity) return margins.data();
  make_room(exec, "kermes::linked_values", room, margins.size());
  auto const rows = std::int64_t(margins.extent(1));
  for_each<true>(exec, "kermes::apply_link", rows,
                 LinkKernel{link, int(margins.extent(0)), rows, margins.data(), room.data()});
  return room.data();
}

}  // namespace kermes::detail
