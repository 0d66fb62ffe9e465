#pragma once

#include <kermes/validity_check.hpp>

#include "backend/atomics.hpp"
#include "backend/launch.hpp"
#include "collectives/combine.hpp"

namespace kermes::detail {

template <class CellOf>
struct CountCells {
  static constexpr int threads = 256;
  static constexpr int max_cells = 4096;
  static constexpr std::int64_t rows_per_team = 65536;
  struct Scratch {
    std::uint32_t counts[max_cells];
  };

  CellOf cell_of;
  int tables;
  int cells;
  std::int64_t rows;
  ArrayView<std::int64_t> counts;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const table = team.index() % tables;
    std::int64_t const begin = team.index() / tables * rows_per_team;
    team_for(team, 0, cells, [&](int cell) { scratch.counts[cell] = 0; });
    team.barrier();
    team_for(team, begin, min(begin + rows_per_team, rows), [&](std::int64_t row) {
      int const cell = cell_of(table, row);
      KOKKOS_ASSERT(cell < cells && cells <= max_cells);
      if (cell >= 0) team_add(team, scratch.counts + cell, 1U);
    });
    team.barrier();
    team_for(team, 0, cells, [&](int cell) {
      if (scratch.counts[cell] > 0) add_atomically(&counts(std::int64_t(table) * cells + cell), scratch.counts[cell]);
    });
  }
};

/// For each table in turn, how many rows of all ranks have each cell_of(table, row). Rows in cell -1 do not count.
template <class Exec, class CellOf>
std::vector<std::int64_t> count_cells(Exec const& exec, Communicator const& ranks, int tables, int cells,
                                      std::int64_t rows, CellOf const& cell_of) {
  using Kernel = CountCells<CellOf>;
  auto const counts = make_array<std::int64_t>(exec, "kermes::cell_counts", std::size_t(tables) * cells);
  fill(exec, counts, 0);
  for_each_team(exec, "kermes::count_cells", tables * divide_up(rows, Kernel::rows_per_team),
                Kernel{cell_of, tables, cells, rows, counts});
  auto totals = to_host(exec, counts);
  combine(ranks, Combine::sum, totals.data(), totals.size());
  return totals;
}

}  // namespace kermes::detail
