#pragma once

#include <algorithm>
#include "ranks.hpp"
#include "saha.hpp"

// Euler's equations in a closed tube 1 cm long, by first-order finite volumes with Rusanov's flux.
namespace saha {

using Exec = Kokkos::DefaultExecutionSpace;
using Table = Kokkos::View<double**, Kokkos::LayoutRight>;

enum Field { density, momentum, energy, pressure, log_temperature, log_electrons, fields };

inline std::vector<double> to_vector(Table const& table) {
  auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), table);
  return {host.data(), host.data() + host.size()};
}

inline Table to_table(double const* values, std::size_t rows, std::size_t columns) {
  Table table("saha::table", rows, columns);
  Kokkos::deep_copy(table, Kokkos::View<double const**, Kokkos::LayoutRight, Kokkos::HostSpace>(values, rows, columns));
  return table;
}

/// Hot, dense air at the left end, about to burst into thin air. One row of fields a cell.
inline std::vector<double> initial_state(int cells) {
  std::vector<double> state(std::size_t(cells) * fields);
  for (int i = 0; i < cells; ++i) {
    bool const driver = i < cells / 4;
    double* const cell = &state[std::size_t(i) * fields];
    cell[density] = driver ? 4e-4 : 5e-5;
    cell[energy] = cell[density] * (driver ? 2e13 : 3e11);
  }
  return state;
}

KOKKOS_INLINE_FUNCTION double specific_energy(double const* cell) {
  double const volume = 1 / cell[density];
  return (cell[energy] - 0.5 * cell[momentum] * cell[momentum] * volume) * volume;
}

/// This rank's stretch of the tube, with a ghost cell at each end.
struct Flow {
  Flow(Ranks const& all_ranks, std::vector<double> const& whole)
      : ranks(all_ranks),
        all_cells(int(whole.size() / fields)),
        first(all_cells * ranks.all.rank() / ranks.all.size()),
        cells(all_cells * (ranks.all.rank() + 1) / ranks.all.size() - first),
        state("saha::state", cells + 2, fields),
        waves("saha::waves", cells + 2, 4) {
    Kokkos::deep_copy(interior(), to_table(&whole[std::size_t(first) * fields], cells, fields));
  }

  Table interior() const { return Kokkos::subview(state, std::make_pair(1, cells + 1), Kokkos::ALL); }
  std::vector<double> whole() const { return ranks.joined(to_vector(interior())); }

  /// Takes one step, no further than `end_time`, with the pressures that a closure has filled in.
  void advance(double end_time) {
    fill_ghosts();
    Table const u = state;
    Table const w = waves;  // the three fluxes, then the fastest wave's speed
    double fastest = 0;
    Kokkos::parallel_reduce(
        "saha::waves", cells + 2,
        KOKKOS_LAMBDA(int i, double& most) {
          double const volume = 1 / u(i, density);
          double const velocity = u(i, momentum) * volume;
          w(i, density) = u(i, momentum);
          w(i, momentum) = u(i, momentum) * velocity + u(i, pressure);
          w(i, energy) = (u(i, energy) + u(i, pressure)) * velocity;
          w(i, 3) = fabs(velocity) + sqrt(5.0 / 3 * u(i, pressure) * volume);  // ionisation only slows sound
          if (w(i, 3) > most) most = w(i, 3);
        },
        Kokkos::Max<double>(fastest));
    double const duration = std::min(0.9 / all_cells / Ranks::largest(fastest), end_time - time);
    double const ratio = 0.5 * duration * all_cells;
    if (next.size() == 0) next = Table("saha::next", cells + 2, fields);
    Table const v = next;
    Kokkos::parallel_for(
        "saha::advance", Kokkos::RangePolicy<>(1, cells + 1), KOKKOS_LAMBDA(int i) {
          double const left = w(i - 1, 3) > w(i, 3) ? w(i - 1, 3) : w(i, 3);
          double const right = w(i + 1, 3) > w(i, 3) ? w(i + 1, 3) : w(i, 3);
          for (int f = density; f <= energy; ++f)
            v(i, f) = u(i, f) - ratio * (w(i + 1, f) - w(i - 1, f) - right * (u(i + 1, f) - u(i, f)) +
                                         left * (u(i, f) - u(i - 1, f)));
          for (int f = pressure; f < fields; ++f) v(i, f) = u(i, f);
        });
    std::swap(state, next);
    time += duration;
    ++steps;
  }

  void fill_ghosts() const {
    for (int const direction : {1, -1}) {
      bool const at_wall = direction == 1 ? first == 0 : first + cells == all_cells;
      int const ghost = direction == 1 ? 0 : cells + 1;
      double values[fields];
      Kokkos::View<double*, Kokkos::HostSpace> const host(values, fields);
      auto const cell = [&](int i) { return Kokkos::View<double*>(state.data() + std::size_t(i) * fields, fields); };
      Kokkos::deep_copy(host, cell(ghost + direction * cells));
      ranks.shift(values, fields, direction);
      if (at_wall) {
        Kokkos::deep_copy(host, cell(ghost + direction));
        values[momentum] = -values[momentum];
      }
      Kokkos::deep_copy(cell(ghost), host);
    }
  }

  Ranks const& ranks;
  int all_cells;
  int first;
  int cells;
  Table state;
  Table waves;
  Table next;
  double time = 0;
  std::int64_t steps = 0;
};

inline Kokkos::View<Air> air_on_device() {
  Kokkos::View<Air> gas("saha::air");
  Kokkos::deep_copy(gas, air());
  return gas;
}

/// The closure without a surrogate: a solve in every cell.
inline void solve_pressures(Flow const& flow, Kokkos::View<Air> const& gas) {
  Table const cells = flow.interior();
  Kokkos::parallel_for(
      "saha::solve", Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(0, flow.cells), KOKKOS_LAMBDA(int i) {
        double* const cell = &cells(i, 0);
        double const heat = specific_energy(cell);
        cell[pressure] = cell[density] * heat *
                         pressure_ratio(gas(), cell[density], heat, cell[log_temperature], cell[log_electrons]);
      });
}

}  // namespace saha
