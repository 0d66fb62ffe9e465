#pragma once

#include <kermes/detail/numerics/random.hpp>
#include <kermes/detail/smooth/blend.hpp>
#include <kermes/detail/smooth/coding.hpp>

#include "smooth/training_rows.hpp"

// Kernels over all rows: those that ready them for the first round, and those between rounds.
namespace kermes::detail {

/// A row's identity is its content, so the model does not depend on the order of the rows.
struct HashRows {
  SmoothTable table;
  std::uint64_t* hashes;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    std::uint64_t hash = 0;
    for (int column = 0; column <= table.weight_column(); ++column)
      hash = mix(hash ^ bits_as<std::uint64_t>(table[row][column] + 0.0));
    hashes[row] = hash;
  }
};

/// One of a set of equal rows takes the weight of all. Otherwise a row that is left out would still be there.
struct MergeRows {
  SmoothTable table;
  std::int64_t const* copies;
  std::uint64_t seed;
  std::uint32_t* keys;
  std::int32_t* rows;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    double* const values = table[row];
    values[table.weight_column()] = square_root(values[table.weight_column()]) * square_root(double(copies[row]));
    values[table.inflation_column()] = 1;
    std::uint64_t hash = mix(seed);  // of the inputs alone, so that the labels' units do not change a sample
    for (int column = 0; column < table.inputs; ++column)
      hash = mix(hash ^ bits_as<std::uint64_t>(values[column] + 0.0));
    keys[row] = std::uint32_t(hash >> 32);
    rows[row] = std::int32_t(row);
  }
};

/// Each category's count of rows, and its sum of labels, each label as a share of its range.
struct SumByCategory {
  SmoothTable table;
  std::int32_t const* rows;
  int column;
  double const *label_mins, *label_ranges;
  std::int64_t* sums;  // (category, {count, sum})

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    double const* const row = table[rows[at]];
    double total = 0;
    for (int k = 0; k < table.outputs; ++k)
      if (label_ranges[k] > 0) total += (row[table.inputs + k] - label_mins[k]) / label_ranges[k];
    add_atomically(sums + 2 * int(row[column]), 1);
    add_atomically(sums + 2 * int(row[column]) + 1, std::int64_t(total * 0x1p20));
  }
};

struct RankCategories {
  SmoothTable table;
  int column, categories;
  std::int32_t const* ranks;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    table[row][column] = category_rank(ranks, categories, table[row][column]);
  }
};

/// Writes what one tree leaves of each residual, and then the row's inflation.
struct SubtractTree {
  SmoothTable table;
  std::int32_t const* rows;
  PackedSmooth model;
  double* next;  // (place in `rows`, outputs + 1)

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    double const* const row = table[rows[at]];
    double* const mine = next + at * (table.outputs + 1);
    for (int k = 0; k <= table.outputs; ++k) mine[k] = k < table.outputs ? row[table.inputs + k] : 0;
    for_each_blended_leaf(model, model.trees[0], row, [&](int leaf, double weight) {
      leaf_values<Quad>(model, model.trees[0], leaf, row, 0, table.outputs,
                        [&](int k, double value) { mine[k] = fused(-weight, value, mine[k]); });
      mine[table.outputs] = fused(weight, model.leaves[leaf].inflation, mine[table.outputs]);
    });
  }
};

/// The held-out errors that those residuals stand for.
struct RowErrors {
  SmoothTable table;
  std::int32_t const* rows;
  double const* next;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int output, std::int64_t at) const {
    double const* const mine = next + at * (table.outputs + 1);
    return magnitude(mine[output]) * mine[table.outputs];
  }
};

/// For each output the weighted squares, and last the weights.
struct SquaredRowErrors {
  RowErrors errors;
  double const* scales;  // that bring each of them near 1

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int sum, std::int64_t at) const {
    SmoothTable const& table = errors.table;
    double root = table[errors.rows[at]][table.weight_column()] * scales[table.outputs];
    if (sum < table.outputs) root *= errors(sum, at) * scales[sum];
    return root * root;
  }
};

struct RowErrorBits {
  RowErrors errors;
  int output;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::int64_t at) const {
    return bits_as<std::int64_t>(errors(output, at));
  }
};

struct KeepResiduals {
  SmoothTable table;
  std::int32_t const* rows;
  double const* next;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t at) const {
    double* const row = table[rows[at]];
    double const* const mine = next + at * (table.outputs + 1);
    for (int k = 0; k < table.outputs; ++k) row[table.inputs + k] = mine[k];
    row[table.inflation_column()] = mine[table.outputs];
  }
};

}  // namespace kermes::detail
