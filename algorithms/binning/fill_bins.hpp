#pragma once

#include "binning/bins.hpp"

namespace kermes::detail {

/// Fills one group's slices of `Rows` adjacent rows. Adjacent items have adjacent rows, and so share their cuts.
/// source(column, row, bins) gives the bins of the rows row(0), row(1), ...
template <int Rows, class Source>
struct FillBins {
  static constexpr int items_per_block = 64 / Rows;
  DenseBins by_row, by_column;
  std::int64_t rows;
  int groups;
  Source source;

  std::int64_t items() const { return divide_up<std::int64_t>(rows, 64) * items_per_block * groups; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const first = item / items_per_block / groups * 64 + item % items_per_block * Rows;
    auto const column = std::uint32_t(item / items_per_block % groups) * features_per_group;
    if (first >= rows) return;
    auto const whole = [&](int i) { return first + i; };
    auto const partial = [&](int i) { return min(first + i, rows - 1); };
    if (column < by_row.wide_columns)
      fill<std::uint16_t>(first, column, partial);
    else if (Rows == 1 || first + Rows <= rows)
      fill<std::uint8_t>(first, column, whole);
    else
      fill<std::uint8_t>(first, column, partial);
  }

  template <class Bin, class Row>
  KOKKOS_FORCEINLINE_FUNCTION void fill(std::int64_t first, std::uint32_t first_column, Row const& row) const {
    Slice<Bin> filled[Rows];
    for (int in_group = 0; in_group < features_per_group; ++in_group) {
      std::uint32_t bins[Rows] = {};
      source(int(first_column) + in_group, row, bins);
      // A missing bin that does not fit is that of a row without weight. The last bin goes the same way.
      for (int i = 0; i < Rows; ++i) filled[i].bin[in_group] = Bin(bins[i] = min<std::uint32_t>(bins[i], Bin(~0U)));
      for (std::size_t byte = 0; by_column.bytes && byte < sizeof(Bin); ++byte) {
        std::uint8_t* const to = by_column.address(0, first_column + in_group) + byte * by_column.byte_stride;
        for (int i = 0; i < Rows; ++i) to[row(i)] = std::uint8_t(bins[i] >> 8 * byte);
      }
    }
    for (int i = 0; i < Rows && first + i < rows; ++i)
      *reinterpret_cast<Slice<Bin>*>(by_row.address(first + i, first_column)) = filled[i];
  }
};

template <class Exec, class Source>
void fill_bins(Exec const& exec, char const* label, Bins const& bins, Source const& source) {
  FillBins<Tuning<Exec>::template vector_width<16>, Source> const kernel{bins.by_row, bins.by_column, bins.rows,
                                                                         bins.group_count, source};
  for_each(exec, label, kernel.items(), kernel);
}

struct BinsOfValues {
  CodedMatrix x;
  std::int64_t first_row;  // of x
  Bins bins;

  template <class Row, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int at, Row const& row, std::uint32_t (&out)[Count]) const {
    Column const column = bins.columns[at];
    if (column.source < 0) return;
    x.with_column(column.source, [&](auto const& raw) {
      bins.find_bins(
          column, [&](int i) { return x.scaled(column.source, raw(first_row + row(i))); }, out);
    });
  }
};

struct BinsOfEntries {
  Bins sparse;
  std::int64_t first_row;

  template <class Row, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int column, Row const& row, std::uint32_t (&out)[Count]) const {
    for (int i = 0; i < Count; ++i) out[i] = sparse.at(first_row + row(i), column);
  }
};

/// Some columns of dense bins.
struct BinsOfColumns {
  DenseBins whole;
  Column const* columns;

  template <class Row, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int at, Row const& row, std::uint32_t (&out)[Count]) const {
    auto const column = std::uint32_t(columns[at].stored);
    std::uint8_t const* const low = whole.address(0, column);
    for (int i = 0; i < Count; ++i) out[i] = low[row(i) * whole.row_stride];
    if (column >= whole.wide_columns) return;
    for (int i = 0; i < Count; ++i) out[i] |= std::uint32_t(low[row(i) * whole.row_stride + whole.byte_stride]) << 8;
  }
};

}  // namespace kermes::detail
