#pragma once

#include "backend/launch.hpp"

namespace kermes::detail {

/// Sorts and scans on the caller's instance. The temporary storage is kept from call to call.
/// Keys are std::uint32_t or std::uint64_t; sorts are stable and ascending.
template <class Exec>
class Sorter {
 public:
  /// Sorts `count` keys by their lowest `bits` bits, and `values` with them unless it is null.
  template <class Key>
  void sort(Exec const& exec, Key* keys, std::uint32_t* values, std::int64_t count, int bits = 8 * sizeof(Key));

  /// The same within each segment. `offsets` has segments + 1 entries, from 0 to `count`.
  /// A bound on the `longest` lets short segments take a faster way.
  template <class Key>
  void sort_segments(Exec const& exec, Key* keys, std::uint32_t* values, std::int64_t count,
                     std::int64_t const* offsets, std::int64_t segments, std::int64_t longest = INT64_MAX);

  /// Replaces each value by the sum of those before it. Sums wrap around.
  void exclusive_sum(Exec const& exec, std::int64_t* values, std::int64_t count);

 private:
  Array<char, Exec> storage_;
};

}  // namespace kermes::detail
