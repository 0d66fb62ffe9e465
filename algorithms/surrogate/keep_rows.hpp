#pragma once

#include <kermes/detail/surrogate/guard_calls.hpp>

#include "smooth/read_rows.hpp"

// The kernels that add offered rows to those that a surrogate keeps.
namespace kermes::detail {

struct OfferAgain {
  SampleSlots slots;
  ArrayView<std::int64_t const> ids;
  ArrayView<double const> rows;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    double const* const row = &rows(at * (slots.features + slots.outputs));
    slots.offer(ids(at), row, row + slots.features);
  }
};

/// Scales offered rows into a table, from row `first` on. One that a model cannot take gets no weight.
struct ScaleOffers {
  TableView<double const> x, y;
  ArrayView<SourceColumn const> sources;
  SmoothTable table;
  std::int64_t first;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t offer) const {
    double* const row = table[first + offer];
    row[table.weight_column()] = row[table.inflation_column()] = 1;
    for (int at = 0; at < table.weight_column(); ++at) {
      double const raw = at < table.inputs ? x(offer, at) : y(offer, at - table.inputs);
      bool const is_usable = flaw_of(sources(at), raw, true) == Flaw::none;
      row[at] = is_usable ? encode(sources(at).scaling, raw) + 0.0 : 0;
      if (!is_usable) row[table.weight_column()] = 0;
    }
  }
};

/// Each row's leaf, or -1 if it has no weight.
struct LocateRows {
  SmoothTable table;
  PackedSmooth model;
  ArrayView<std::int32_t> leaves;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    leaves(row) = table[row][table.weight_column()] == 0 ? -1 : model.tree_count ? leaf_at(model, table[row]) : 0;
  }
};

/// Copies some rows, and numbers them as a list.
struct GatherRows {
  SmoothTable from, to;
  ArrayView<std::uint64_t const> hashes;
  ArrayView<std::int32_t> rows;
  ArrayView<std::uint32_t> keys;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    for (int column = 0; column < to.width(); ++column) to[at][column] = from[rows(at)][column];
    keys(at) = std::uint32_t(hashes(rows(at)));
    rows(at) = std::int32_t(at);
  }
};

}  // namespace kermes::detail
