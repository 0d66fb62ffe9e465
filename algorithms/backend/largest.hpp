#pragma once

#include "backend/launch.hpp"

namespace kermes::detail {

template <class Value>
struct KeepLargest {
  Value value;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& largest) const {
    largest = max<std::int64_t>(largest, value(i));
  }
};

/// Waits for the largest of 0 and the integers value(i), for i below `count`, on this rank.
template <class Exec, class Value>
std::int64_t largest_of(Exec const& exec, char const* label, std::int64_t count, Value const& value) {
  KeepLargest<Value> const kernel{value};
  std::int64_t largest = 0;
  if constexpr (on_host<Exec>) {
    if (!can_launch_from_this_thread<Exec>()) {
      for (std::int64_t i = 0; i < count; ++i) kernel(i, largest);
      return largest;
    }
  }
  Kokkos::parallel_reduce(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, count), kernel,
                          Kokkos::Max<std::int64_t>(largest));
  return max<std::int64_t>(largest, 0);
}

}  // namespace kermes::detail
