#pragma once

#include <kermes/backend/launch.hpp>
#include "backend/atomics.hpp"
#include "collectives.hpp"

namespace kermes::detail {

template <class Value>
struct LargestKernel {
  Value value;
  std::int64_t count;
  std::int64_t parts;
  bool interleaved;
  std::int64_t* largest;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t part) const {
    std::int64_t const end = interleaved ? count : count * (part + 1) / parts;
    std::int64_t mine = 0;
    for (std::int64_t i = interleaved ? part : count * part / parts; i < end; i += interleaved ? parts : 1)
      mine = greatest<std::int64_t>(mine, value(i));
    if (mine > 0) raise_to(largest, mine);
  }
};

/// Waits for the largest of 0 and the integers value(i), for i below `count`, on this rank.
template <class Exec, class Value>
std::int64_t largest_of(Exec const& exec, char const* label, std::int64_t count, Value const& value) {
  auto const largest = make_array<std::int64_t>(exec, label, 1);
  std::int64_t const parts = least<std::int64_t>(divide_up<std::int64_t>(count, 64), on_host<Exec> ? 64 : 65536);
  fill(exec, largest, 0);
  for_each(exec, label, parts, LargestKernel<Value>{value, count, parts, !on_host<Exec>, largest.data()});
  return to_host(exec, largest)[0];
}

}  // namespace kermes::detail
