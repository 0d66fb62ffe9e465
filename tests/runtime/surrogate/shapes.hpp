#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <kermes/sample_buffer.hpp>
#include <kermes/validity.hpp>

#include "backend/launch.hpp"

namespace kermes::test {

using Exec = Kokkos::DefaultExecutionSpace;
using Point = std::array<double, 6>;

/// A point whose first `round_axes` odd inputs lie between two radii. The others fill a box.
inline Point on_shell(std::int64_t id, int round_axes, double inner, double outer) {
  detail::Random const random = detail::Random(1, 0, detail::Purpose::rows).of(id);
  Point point{};
  for (std::uint64_t draw = 0;;) {
    for (double& x : point) x = outer * (2 * random.uniform(draw++) - 1);
    double const radius = std::hypot(point[1], point[3], round_axes == 3 ? point[5] : 0);
    if (radius >= inner && radius <= outer) return point;
  }
}

/// The points of the ids from `first`, in steps of `step`, up to `end`.
template <class Make>
Samples<Exec> points(std::int64_t first, std::int64_t step, std::int64_t end, Make const& make) {
  std::vector<Point> rows;
  std::vector<std::int64_t> ids;
  for (std::int64_t id = first; id < end; id += step) {
    ids.push_back(id);
    rows.push_back(make(id));
  }
  auto const x = detail::make_table<double>(Exec(), "kermes::x", rows.size(), 6);
  detail::copy<Exec::memory_space, Kokkos::HostSpace>(Exec(), reinterpret_cast<Point*>(x.data()), rows.data(),
                                                      rows.size());
  return {x, x, detail::to_device(Exec(), "kermes::ids", ids), {}};
}

inline Point on_ring(std::int64_t id) { return on_shell(id, 2, 0.7, 1); }

inline Model six_inputs() {
  Model model;
  model.features.resize(6);
  model.outputs.resize(1);
  model.intercepts = {0};
  model.objective = "reg:squarederror";
  return model;
}

/// Offers the ids from `first`, in steps of `step`, `count` of them.
inline void offer(SampleBuffer<Exec> const& buffer, std::int64_t first, std::int64_t step, std::int64_t count) {
  Sampler const sampler = buffer.sampler();
  detail::for_each(
      Exec(), "kermes::offer", count, KOKKOS_LAMBDA(std::int64_t i) {
        std::int64_t const id = first + i * step;
        double const row[] = {1e-49 * double(id), -double(id)};
        float const label[] = {float(id)};
        sampler.offer(id, row, label);
      });
}

}  // namespace kermes::test
