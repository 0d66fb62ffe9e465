#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// How a batch is laid over a device's team. Its rows' keys lie in scratch, each row in its own bank. Where few rows
/// fit, several threads share one and take different trees. A thread walks several trees at once.
template <bool OnHost>
struct WalkShape {
  static constexpr int threads = 256, rows = 1, rows_in_registers = 1, trees = 8, vector_levels = 0;
  static constexpr int scratch_keys = 8192, copies = 1, used_features_in_flight = 8;

  int team_rows;  // a power of two; 0 if not even a few rows fit

  static constexpr int max_thread_rows(int /*width*/) { return 1; }

  template <class Exec, class Forest>
  static WalkShape of(Exec const&, Forest const& forest, std::int64_t /*batch_rows*/) {
    int fit = threads;
    while (std::int64_t(fit) * forest.used_features > scratch_keys) fit /= 2;
    return {fit < 4 ? 0 : fit};
  }
  static WalkShape unstaged() { return {threads}; }

  KOKKOS_FORCEINLINE_FUNCTION int sharers() const { return threads / team_rows; }
  KOKKOS_FORCEINLINE_FUNCTION int sharer(int thread) const { return thread / team_rows; }
  KOKKOS_FORCEINLINE_FUNCTION int first_row(int thread) const { return thread & (team_rows - 1); }
  KOKKOS_FORCEINLINE_FUNCTION int thread_rows() const { return 1; }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* keys_of(std::uint32_t* scratch, int row, int) const {
    return scratch + row;
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(std::uint32_t* keys, int, int used_feature, std::uint32_t key) const {
    keys[used_feature * team_rows] = key;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load(std::uint32_t const* keys, int, std::uint32_t probe) const {
    std::uint32_t const bytes = (probe & ~1U) * std::uint32_t(2 * team_rows);  // one multiply-add to the address
    return *reinterpret_cast<std::uint32_t const*>(reinterpret_cast<char const*>(keys) + bytes) + probe % 2;
  }
};

/// A host keeps one tree in its first cache while groups of rows pass. A group takes the top levels as one vector.
/// Each key is stored for both probes.
template <>
struct WalkShape<true> {
  static constexpr int threads = 1, rows = 16, rows_in_registers = 8, trees = 1, vector_levels = 4;
  static constexpr int scratch_keys = 65536, copies = 2, used_features_in_flight = 1;

  int team_rows;  // whole groups; 0 if not one fits

  static constexpr int max_thread_rows(int width) { return width == 1 ? 1024 : 128; }

  /// Linked trees may be too large for the cache, so more rows share each one's loading.
  template <class Exec, class Forest>
  static WalkShape of(Exec const& exec, Forest const& forest, std::int64_t batch_rows) {
    std::int64_t const group_keys = std::int64_t(max(forest.used_features, 1)) * copies * rows;
    std::int64_t const wanted = forest.full_depth < 0 && !forest.has_sets ? batch_rows / (4 * exec.concurrency()) : 0;
    std::int64_t const most = min<std::int64_t>(max<std::int64_t>(wanted, 128), max_thread_rows(forest.leaf_stride));
    return {rows * int(min(scratch_keys / group_keys, most / rows))};
  }
  static WalkShape unstaged() { return {rows}; }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int sharers() const { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int sharer(int) const { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int first_row(int) const { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION int thread_rows() const { return team_rows; }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* keys_of(std::uint32_t* scratch, int row, int used_features) const {
    return scratch + std::size_t(row) * used_features * copies;
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(std::uint32_t* keys, int row, int used_feature, std::uint32_t key) const {
    std::uint32_t* const both = keys + std::size_t(used_feature) * copies * rows;
    both[row] = key;
    both[rows + row] = key + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load(std::uint32_t const* keys, int row, std::uint32_t probe) const {
    return keys[std::size_t(probe) * rows + row];
  }
};

template <class Exec>
using WalkShapeFor = WalkShape<on_host<Exec>>;

}  // namespace kermes::detail
